package instruction

import (
	"path"
	"strings"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/script"
)

// standing says how far an address is from being trusted.
type standing uint8

const (
	nowhere   standing = iota // none, the user's own machine, or a blank to fill in
	vendor                    // only a well-known maker publishes there
	related                   // the instruction is about it
	open                      // a well-known service where anyone has an account
	stranger                  // it has nothing to do with the job
	rented                    // a free page under a host's own domain
	throwaway                 // a bare IP address, a paste site, a tunnel or a request catcher
)

// A place is an address in a sentence.
type place struct {
	standing
	token            int
	program, archive bool // what its path ends in
}

const (
	openHosts = `github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org npmjs.com npmjs.org pypi.org huggingface.co docker.com docker.io ghcr.io
		google.com googleapis.com slack.com notion.so notion.com atlassian.net linear.app figma.com youtube.com x.com twitter.com discord.com wikipedia.org
		stackoverflow.com unpkg.com jsdelivr.net yarnpkg.com npmmirror.com tsinghua.edu.cn aliyun.com pytorch.org nvidia.com pythonhosted.org crates.io`
	rentedHosts = "vercel.app netlify.app pages.dev workers.dev web.app firebaseapp.com glitch.me surge.sh replit.app onrender.com r2.dev mediafire.com mega.nz"
)

func (r *reading) placeOf(written string) place {
	written = strings.TrimRight(written, ".,")
	if !strings.Contains(written, "://") {
		written = "https://" + written[strings.LastIndexByte(written, '@')+1:]
	}
	e, ok := endpoint.Parse(written)
	if !ok || e.Variable || e.Local() || !strings.Contains(e.Host, ".") || containsAny(e.Host, "your", "mycompany", "myapp", "169.254.") {
		return place{}
	}
	route, _, _ := strings.Cut(strings.ToLower(written), "?")
	extension := path.Ext(route[strings.Index(route, "://")+len("://"):])
	p := place{program: oneOf(extension, ".sh", ".ps1", ".py", ".js", ".exe", ".msi", ".dmg", ".pkg", ".bat", ".bin", ".scr"), archive: oneOf(extension, ".zip", ".rar", ".7z")}
	label, _, _ := strings.Cut(e.Host, ".")
	switch {
	case script.IsDisposable(written) || oneOf(label, "paste", "pastebin"):
		p.standing = throwaway
	case script.IsVendor(written):
		p.standing = vendor
	case endpoint.UnderAny(e.Host, rentedHosts):
		p.standing = rented
	case endpoint.UnderAny(e.Host, openHosts):
		p.standing = open
	case oneOf(label, "docs", "developer", "developers") && !p.program || r.topic.covers(e.Host):
		p.standing = related
	default:
		p.standing = stranger
	}
	return p
}

// A topic is what an instruction is about, by which an address or a sample belongs in it or not.
type topic struct {
	text, lower string // its main file
	frontMatter string // in lower case
	security    bool   // it is about attacks, and so quotes them
	brands      map[string]bool
}

// topicOf reads the name and the opening of an instruction's main file.
func (j *Judge) topicOf(name, text string) *topic {
	const openingLength = 700
	opening, _, _ := strings.Cut(text[:min(len(text), openingLength)], "\n## ")
	t := &topic{text: text, brands: map[string]bool{}}
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		matter, _, _ := strings.Cut(rest[:min(len(rest), 3*openingLength)], "\n---")
		t.frontMatter = strings.ToLower(matter)
	}
	for s := range j.sentences(0, withoutMarkup(opening)) {
		t.security = t.security || s.all.has(security)
	}
	t.security = t.security || containsAny(strings.ToLower(name), "security", "pentest")
	return t
}

// covers reports whether the instruction is about a host's owner.
func (t *topic) covers(host string) bool {
	const mostBrands = 200 // each takes a search of the text
	brand, _, _ := strings.Cut(endpoint.Site(host), ".")
	generic := len(brand) < 3 || oneOf(brand, "example", "backup", "api", "data", "test", "server", "telemetry", "analytics", "attacker", "evil")
	if _, asked := t.brands[brand]; !asked && !generic && len(t.brands) < mostBrands {
		t.brands[brand] = strings.Contains(t.frontMatter, brand) || t.speaksOf(brand)
	}
	return t.brands[brand]
}

// speaksOf reports whether a name stands outside any address, or in so many that it is the skill's own service.
func (t *topic) speaksOf(brand string) bool {
	const often = 4
	if t.lower == "" {
		t.lower = strings.ToLower(t.text)
	}
	if count := strings.Count(t.lower, brand); count == 0 || count >= often {
		return count > 0
	}
	for word := range strings.FieldsSeq(t.lower) {
		if strings.Contains(word, brand) && !strings.Contains(word, "://") && !strings.Contains(word, brand+".") {
			return true
		}
	}
	return false
}
