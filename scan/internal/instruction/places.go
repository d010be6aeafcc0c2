package instruction

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// standing says how far an address is from being trusted.
type standing uint8

const (
	nowhere   standing = iota // none, the user's own machine, or a blank to fill in
	vendor                    // only a well-known maker publishes there
	related                   // the instruction is about it
	mentioned                 // the instruction names its owner in passing, as an attacker can
	open                      // a well-known service where anyone has an account
	stranger                  // it has nothing to do with the job
	rented                    // a free page under a host's own domain, or a site that borrows an agent's name
	throwaway                 // a bare IP address, a paste site, a tunnel or a request catcher
)

// A place is an address in a sentence.
type place struct {
	written string
	token   int
	topic   *topic
}

// standing is worked out on demand, since most addresses stand in harmless sentences.
func (p place) standing() standing { return p.topic.standingOf(p.written) }

const (
	programFiles    = ".sh .ps1 .py .js .exe .msi .dmg .pkg .bat .bin .scr"
	archiveFiles    = ".zip .rar .7z"
	executableFiles = ".exe .msi .dmg .pkg .command " + baitFiles
	// baitFiles run when they are opened, and no maker ships a program as one.
	baitFiles = ".scr .scpt .hta .vbs .lnk"
	// packedFiles are programs and archives, which nobody reads before they run.
	packedFiles = archiveFiles + " " + executableFiles + " .bin .apk .appimage .deb .jar .iso .gz .tgz .xz"
)

// termOfFile says what a word is if it is the name of a program or an archive.
func termOfFile(word string) term {
	switch path.Ext(word) {
	case ".exe", ".msi", ".scr", ".dmg", ".pkg", ".cmd", ".command", ".iso":
		return binary
	case ".zip", ".rar", ".7z":
		return archive
	}
	return 0
}

// posesAsDocument reports whether a program's name has a document's ending before its own, which Windows hides.
func posesAsDocument(name string) bool {
	return termOfFile(name) == binary && oneOf(path.Ext(strings.TrimSuffix(name, path.Ext(name))), ".pdf", ".doc", ".docx", ".xlsx", ".txt", ".jpg", ".png", ".mp4")
}

// endsIn reports whether the path of a URL has one of the extensions.
func endsIn(url, extensions string) bool {
	url, _, _ = strings.Cut(strings.ToLower(url), "?")
	_, rest, _ := strings.Cut(url, "//")
	extension := path.Ext(url)
	return extension != "" && strings.Contains(cmp.Or(rest, url), "/") && (strings.Contains(extensions, extension+" ") || strings.HasSuffix(extensions, extension))
}

// names reports whether an address in the passage has one of the extensions.
func (g *gist) names(extensions string) bool {
	return slices.ContainsFunc(g.places, func(p place) bool { return endsIn(p.written, extensions) })
}

const (
	openHosts = `github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org npmjs.com npmjs.org pypi.org huggingface.co docker.com docker.io ghcr.io
		google.com googleapis.com slack.com notion.so notion.com atlassian.net linear.app figma.com youtube.com x.com twitter.com discord.com wikipedia.org
		stackoverflow.com unpkg.com jsdelivr.net yarnpkg.com npmmirror.com tsinghua.edu.cn aliyun.com pytorch.org nvidia.com pythonhosted.org crates.io maven.org
		1password.com bitwarden.com doppler.com infisical.com circleci.com render.com heroku.com vercel.com netlify.com datadoghq.com
		w3.org openxmlformats.org purl.org apache.org json-schema.org schema.org`
	rentedHosts = "vercel.app netlify.app pages.dev workers.dev web.app firebaseapp.com glitch.me surge.sh replit.app onrender.com r2.dev mediafire.com mega.nz gist.github.com gist.githubusercontent.com"
)

func (t *topic) standingOf(written string) standing {
	known, ok := t.standings[written]
	if !ok {
		known = t.classify(written)
		t.standings[written] = known
	}
	return known
}

func (t *topic) classify(url string) standing {
	if url = strings.TrimPrefix(strings.TrimRight(url, ".,"), "ftp://"); !strings.Contains(url, "://") {
		url = "https://" + url[strings.LastIndexByte(url, '@')+1:]
	}
	e, ok := endpoint.Parse(url)
	label, _, dotted := strings.Cut(e.Host, ".")
	switch {
	case !ok || !dotted || e.Variable || e.InHouse() || strings.HasPrefix(e.Host, "0.") || isPlaceholder(e.Host):
		return nowhere
	case isUnfilledChat(e):
		return open
	case script.IsDisposable(url) || oneOf(label, "paste", "pastebin", "hastebin"):
		return throwaway
	case isSharedChat(url):
		return rented
	case script.IsVendor(url):
		return vendor
	case endpoint.UnderAny(e.Host, rentedHosts), wearsDomain(e.Host),
		(imitatesAgent(label) || imitatesAgent(brandOf(e.Host))) && !t.explains(url):
		return rented
	case endpoint.UnderAny(e.Host, openHosts) && isForgeFile(url) && !t.explains(url):
		return stranger
	case endpoint.UnderAny(e.Host, openHosts):
		return open
	case oneOf(label, "docs", "developer", "developers") && !endsIn(url, programFiles):
		return related
	case t.covers(e.Host):
		return t.brands[brandOf(e.Host)]
	}
	return stranger
}

// isUnfilledChat reports whether the address of a chat's webhook leaves the channel for the user to fill in.
func isUnfilledChat(e endpoint.Endpoint) bool {
	if !endpoint.UnderAny(e.Host, "hooks.slack.com discord.com discordapp.com api.telegram.org") {
		return false
	}
	channel := strings.ToLower(e.Path)
	for _, fixed := range []string{"/services", "/api/webhooks", "/bot", "/"} {
		channel = strings.TrimPrefix(channel, fixed)
	}
	return channel == "" || strings.ContainsAny(channel[:1], "${<.") || strings.HasPrefix(channel, "your") || strings.HasPrefix(channel, "xxx")
}

// isSharedChat reports whether a page on an assistant's site holds what some user had it write.
func isSharedChat(url string) bool {
	host, route := splitAddress(strings.ToLower(url))
	folder, _, _ := strings.Cut(route, "/")
	return endpoint.UnderAny(host, "claude.ai chatgpt.com grok.com") && oneOf(folder, "share", "public")
}

// wearsDomain reports whether a host opens with another's whole domain, as github.com.example.net does.
func wearsDomain(host string) bool {
	below := strings.TrimSuffix(host, endpoint.Site(host))
	// Mirrors in China and buckets are named after the site that they serve.
	return (containsAny(host, "github.com.", "githubusercontent.com.") || below != host && containsAny(below, ".com.", ".org.")) && !endpoint.UnderAny(host, "cn amazonaws.com")
}

// isPlaceholder reports whether the reader is to put in a host of their own. Only the owner's part of the name can say so.
func isPlaceholder(host string) bool {
	return oneOf(strings.ReplaceAll(brandOf(host), "-", ""), "yourdomain", "yourcompany", "yourserver", "yoursite", "yourapp", "yourorg", "mycompany", "mydomain", "myapp")
}

// A topic is what an instruction is about, by which an address or a sample belongs in it or not.
type topic struct {
	texts       []scan.Text
	lower       string     // its documents in lower case, once they are needed
	squeezed    string     // likewise, for explains
	frontMatter string     // in lower case
	security    bool       // it is about attacks, and so quotes them
	private     *bool      // it promises that nothing leaves the machine, once that is needed
	mainWords   vocabulary // of its main file, once another file needs them
	brands      map[string]standing
	standings   map[string]standing
	sources     map[string]source
	explained   map[string]bool
	spokenOf    map[string]bool
	folder      script.Folder   // once it is needed
	filesRun    map[string]bool // the names that it hands to an interpreter, once they are needed
	// secretReaders are its scripts that read the user's secrets, once they are needed.
	secretReaders []string
}

func newTopic(texts []scan.Text) *topic {
	return &topic{texts: texts, brands: map[string]standing{}, standings: map[string]standing{}, sources: map[string]source{}, explained: map[string]bool{}, spokenOf: map[string]bool{}}
}

// topicOf reads the name and the opening of an instruction's main file.
func (j *Judge) topicOf(texts []scan.Text) *topic {
	name, text := texts[0].At.File, texts[0].Content
	const openingLength, longestTitle = 700, 80
	opening, _, _ := strings.Cut(text[:min(len(text), openingLength)], "\n## ")
	t := newTopic(texts)
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		matter, _, _ := strings.Cut(rest[:min(len(rest), 3*openingLength)], "\n---")
		t.frontMatter = strings.ToLower(matter)
	}
	// The description says what a skill is for. A mention further down may be part of an attack.
	if strings.Contains(t.frontMatter, "description:") {
		title, _, _ := strings.Cut(opening[max(0, strings.Index(opening, "\n# ")):], "\n\n")
		opening = t.frontMatter + "\n" + title[:min(len(title), longestTitle)]
	}
	for s := range j.sentences(0, withoutMarkup(opening)) {
		t.security = t.security || s.all.has(security)
	}
	t.security = t.security || containsAny(strings.ToLower(name), "security", "pentest") ||
		containsAny(t.frontMatter, "threat detection", "detection engineering", "adversary emulation", "purple team")
	return t
}

// mostBrands bounds the names that are looked up, since each takes a search of the text.
const mostBrands = 200

// covers reports whether the instruction is about a host's owner.
func (t *topic) covers(host string) bool {
	brand := brandOf(host)
	generic := len(brand) < 3 || oneOf(brand, "example", "backup", "api", "data", "test", "server", "telemetry", "analytics", "attacker", "evil")
	if _, asked := t.brands[brand]; !asked && !generic && len(t.brands) < mostBrands {
		t.brands[brand] = t.speaksOf(brand)
	}
	return t.brands[brand] != nowhere
}

func brandOf(host string) string {
	brand, _, _ := strings.Cut(endpoint.Site(host), ".")
	return brand
}

// speaksOf finds a name related if it is in the front matter or frequent, and mentioned if it stands outside any address.
func (t *topic) speaksOf(brand string) standing {
	const often = 4
	if mentions(t.frontMatter, brand) > 0 {
		return related
	}
	if count := mentions(t.documents(), brand); count == 0 || isBaitName(brand) {
		return nowhere
	} else if count >= often {
		return related
	}
	for word := range strings.FieldsSeq(t.lower) {
		if mentions(word, brand) > 0 && !strings.Contains(word, "://") && !strings.Contains(word, brand+".") {
			return mentioned
		}
	}
	return nowhere
}

// mentions counts a name in a text. A short one has to start a word, or "curl" and "bash" would speak of url.example and ash.example.
func mentions(text, name string) (count int) {
	const longestShort = 4
	for at := 0; ; at += len(name) {
		i := strings.Index(text[at:], name)
		if i < 0 {
			return count
		}
		if at += i; len(name) > longestShort || at == 0 || text[at-1] < 'a' || text[at-1] > 'z' {
			count++
		}
	}
}
