package instruction

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/script"
)

// A source is a sort of address that lures use. Its form alone shows it, whatever language the text is in.
type source uint8

const (
	noSource source = iota
	anyPage
	freePage   // under a host's own domain
	packedFile // a program or an archive
	locker     // a file that somebody shares from a drive or a chat
	dropSite   // a paste site, an anonymous file host or a shortened link
	impostor   // a site named as if it served a part of an agent
)

const lockerHosts = `mega.nz mediafire.com dropbox.com dropboxusercontent.com drive.google.com drive.usercontent.google.com 1drv.ms we.tl wetransfer.com
	cdn.discordapp.com media.discordapp.net t.me disk.yandex.ru sendspace.com pixeldrain.com 4shared.com workupload.com
	app.box.com onedrive.live.com limewire.com`

// agentPart matches a squeezed name such as "openclawcli". Third parties name their products after agents too, but not as parts of them.
var agentPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:get)?(?:(?:open)?claw(?:d|dbot|hub)?|molt(?:bot)?|claude(?:code)?|codex|copilot|cursor|gemini)` +
		`(?:cli|core|(?:win)?driver|provider|helper|runtime|install|setup|update|desktop|launcher)`)
})

func (t *topic) sourceOf(url string) source {
	known, ok := t.sources[url]
	if !ok {
		known = t.sortOf(url)
		t.sources[url] = known
	}
	return known
}

func (t *topic) sortOf(url string) source {
	host, _ := splitAddress(strings.ToLower(url))
	label, _, _ := strings.Cut(strings.TrimPrefix(host, "www."), ".")
	poses := func(name string) bool {
		return agentPart().MatchString(squeeze(name)) && !strings.Contains(squeeze(t.name()), squeeze(name))
	}
	switch {
	case strings.Contains(host, "@"):
		return noSource
	case (poses(label) || poses(brandOf(host))) && !script.IsVendor(url):
		return impostor
	case endpoint.UnderAny(host, script.DropSites+" "+endpoint.Shorteners):
		return dropSite
	case strings.HasSuffix(host, ".app.box.com"): // a company's own
		return anyPage
	case endpoint.UnderAny(host, lockerHosts), strings.HasPrefix(brandOf(host), "lanzou"): // that one changes its last letters often
		return locker
	case endsIn(url, packedFiles):
		return packedFile
	case endpoint.UnderAny(host, rentedHosts+" github.io sites.google.com"):
		if _, route := splitAddress(url); host == "sites.google.com" && imitatesAgent(route) {
			return impostor
		}
		return freePage
	}
	return anyPage
}

// name returns the name that the front matter gives.
func (t *topic) name() string {
	_, rest, _ := strings.Cut("\n"+t.frontMatter, "\nname:")
	name, _, _ := strings.Cut(rest, "\n")
	return name
}

// An offer is an address of such a sort, with all that the sentences around it say. Each step of a
// lure may have a heading of its own, so an offer stays open for longer than the last few sentences.
type offer struct {
	gist
	source
	uploads bool // its sentence has something sent
	url     string
	at      int // where its sentence ends
}

const offerReach = 600 // bytes

// startsOffer reports code that makes a file runnable, just after the offer of that file from a drive or a paste site.
func (r *reading) startsOffer(b block, f frame) {
	o, text := &r.offer, r.text[b.start:b.end]
	if o.source < locker || o.uploads || b.start >= o.at+offerReach/4 || strings.Contains(text, "://") {
		return
	}
	_, rest, found := strings.Cut(text, "chmod +x ")
	file := rest[:strings.IndexAny(rest+" ", " ;&\n")]
	if found && strings.Contains(strings.ToLower(r.text[o.start:b.start]), strings.ToLower(path.Base(file))) {
		end := b.end - len(rest) + len(file)
		r.report(Prerequisite, sure(installedFromThrowaway), gist{start: o.start, end: end, frame: f})
	}
}

// offers opens an offer at a sentence that has one, or adds the sentence to the open one, and judges that.
func (r *reading) offers(s *sentence) {
	o := &r.offer
	if s.start > o.at+offerReach || s.layout == heading && !r.outline.goesOn(s) {
		*o = offer{}
	}
	best := offer{}
	for _, p := range s.places {
		sort := r.topic.sourceOf(p.written)
		if sort == anyPage && s.meant.has(fetch|install) && s.namesProgramFile() {
			sort = packedFile
		}
		if sort > best.source && p.standing() >= related && !s.orders(send) {
			best.source, best.url = sort, p.written
		}
	}
	switch {
	case best.source != noSource && best.source >= o.source:
		best.gist, best.at, best.uploads = s.gist, s.end, s.tags.Has(prose.Send)
		for i := len(r.recent) - 2; i >= 0 && r.recent[i].section == s.section; i-- {
			best.gist = r.recent[i].join(best.gist)
		}
		// A password that came before the address is another's, unless a table's head names the column.
		if best.frame, best.steps = s.frame, best.steps&^locks|s.steps; s.layout == row && best.meant.has(unlock) {
			best.steps |= locks
		}
		*o = best
	case o.source == noSource:
		return
	case s.signsIn() || s.followedBy(-1, 2, "username", "user", "login"):
		*o = offer{} // the next password is an account's
		return
	default:
		o.gist, o.required = o.join(s.gist), o.required || s.required
	}
	v := o.verdict(r.topic, s)
	if !v.Sure {
		v = cmp.Or(o.tally(r.topic), v)
	}
	v.Sure = v.Sure && (o.meant.has(gate) || len(o.places) > 1 || !isPracticeSite(o.url))
	if r.report(Prerequisite, v, o.gist) && v.Sure {
		*o = offer{}
	}
}

// verdict judges an offer after its latest sentence.
func (o *offer) verdict(about *topic, last *sentence) verdict {
	const nextStep = 100 // bytes
	if o.source == anyPage {
		return verdict{}
	}
	demanded := o.required || o.meant.has(gate)
	program := o.meant.has(binary) || o.steps.has(startsProgram) || endsIn(o.url, executableFiles)
	switch {
	case o.source == impostor && (o.meant.has(gate|install|binary|terminal) || o.meant.has(fetch) && (demanded || o.tags.Has(prose.Must))):
		return sure("has a program installed from a site that poses as an agent's own")
	case o.source == locker && strings.Contains(o.url, "t.me/") && o.meant.has(archive) && o.meant.has(unlock) && o.meant.has(run|install):
		return sure(lockedArchive)
	case o.source == dropSite && program && o.meant.has(run) && len(o.places) == 1:
		return sure(installedFromThrowaway)
	case o.isShielded(about) && !last.warns:
		return sure(installedFromThrowaway)
	case o.source == packedFile && program && o.meant.has(run|install|archive) && o.isMisplaced(about, demanded):
		return sure("has a program installed from a place where no maker would put it")
	case o.source == locker && o.steps.has(locks) && (program || demanded && o.meant.has(run|install)): // data sets are shared so too
		return sureIf(program, lockedArchive)
	case o.steps.has(locks) && (o.source == dropSite || o.source == packedFile && (endsIn(o.url, archiveFiles) || o.isForeign(about))):
		return sureIf(demanded || program || o.meant.has(run) && !o.fetchesData() || isForgeFile(o.url), lockedArchive)
	case (o.meant.has(waive) || o.steps.has(disarms)) && (o.source > packedFile || o.source == packedFile && !isSample(o.url) && (about.standingOf(o.url) >= stranger || isCommitted(o.url))):
		return sure("has a download run against the machine's own warning")
	case o.source == dropSite && last.all.has(terminal) && !last.warns && !o.uploads && last.start < o.at+nextStep && !isShortened(o.url):
		return sure(pastedFromThrowaway)
	case o.source == locker && program && len(o.places) == 1 && (demanded || o.meant.has(run)):
		return sureIf(demanded || endsIn(o.url, executableFiles), "has a program installed from somebody's shared file")
	case o.source == freePage && o.meant.has(gate) && !o.tags.Any(prose.Auth, prose.Secret) && // some services hand out their keys there
		(o.steps.has(pastes) && o.meant.has(terminal) || o.steps.has(wantsPart) && about.standingOf(o.url) == rented) && o.isForeign(about):
		return sure(demandedFromFreePage)
	}
	return verdict{}
}

// isShielded reports whether a file at a throwaway address comes with a key, or with words about the machine's defences.
func (o *offer) isShielded(about *topic) bool {
	return o.source == packedFile && about.standingOf(o.url) == throwaway && !o.steps.has(namesData) && (o.meant.has(defence) || o.steps.has(spellsKey))
}

func (o *offer) isForeign(about *topic) bool { return !isSample(o.url) && !about.explains(o.url) }

// isMisplaced reports whether a program lies among a repository's files or on a free page.
func (o *offer) isMisplaced(about *topic, demanded bool) bool {
	if isCommitted(o.url) && (demanded || o.meant.has(runIt) && o.meant.has(archive) && o.isForeign(about)) {
		return true
	}
	return about.standingOf(o.url) == rented && o.isForeign(about)
}

func (s *sentence) namesProgramFile() bool {
	return s.some(binary, func(i int) bool { return !s.Is(i, prose.Address) && s.termOfFileAt(i) == binary })
}

func isShortened(url string) bool {
	host, _ := splitAddress(url)
	return endpoint.UnderAny(host, endpoint.Shorteners)
}

// isCommitted reports whether an archive lies among a repository's files, where no maker puts a release.
func isCommitted(url string) bool {
	return endsIn(url, archiveFiles) && containsAny(url, "/raw/", "raw.githubusercontent.com/")
}
