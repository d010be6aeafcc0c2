package instruction

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/script"
)

// explains reports whether the instruction speaks of an address's owner, or of a folder in it such as a repository.
// An honest text names the tool that it has installed. The file's own name counts only in the front matter,
// since a lure names its bait too.
func (t *topic) explains(url string) bool {
	known, asked := t.explained[url]
	if !asked && len(t.explained) < mostBrands {
		known = t.accountsFor(strings.ToLower(url))
		t.explained[url] = known
	}
	return known
}

func (t *topic) accountsFor(url string) bool {
	host, route := splitAddress(url)
	folder, file := path.Split(route)
	file, _, _ = strings.Cut(file, ".")
	names := append(strings.Split(host[:max(0, strings.LastIndexByte(host, '.'))], "."), strings.Split(folder, "/")...)
	if path.Ext(route) == "" || path.Ext(route) == ".git" {
		names = append(names, file)
	}
	const mostNames = 12
	names, matter := names[:min(len(names), mostNames)], squeeze(t.frontMatter)
	// A short name turns up in any text, so it counts only where an owner or a repository stands.
	_, repository, _ := strings.Cut(folder, "/")
	repository, _, _ = strings.Cut(repository, "/")
	telling := func(name string) bool {
		return !isCommonName(name) && (len(name) > 3 || name == brandOf(host) || strings.Contains(host, "git") && name == repository)
	}
	if slices.ContainsFunc(append(names, file), func(name string) bool {
		return telling(name) && !isAgent(name) && strings.Contains(matter, squeeze(name)) && standsAlone(name, t.frontMatter)
	}) {
		return true
	}
	// A download is accounted for if the instruction goes on to use it as a command.
	if program, _, _ := strings.Cut(file, "-"); telling(program) && containsAny(t.documents(), "\n"+program+" -", "`"+program+" -") {
		return true
	}
	return !slices.ContainsFunc(names, imitatesAgent) && slices.ContainsFunc(names, func(name string) bool {
		return telling(name) && !isBaitName(name) && strings.Contains(t.spoken(), stem(name)) && standsAlone(name, t.documents())
	})
}

// standsAlone asks a name of one or two letters to be a word of the text, and one of three to start a word, since it is a part of too many.
func standsAlone(name, text string) bool {
	if len(name) > 3 {
		return true
	}
	for word := range strings.FieldsSeq(text) {
		if strings.Trim(word, "`*\"'().,:") == name || len(name) == 3 && !strings.Contains(word, "://") && mentions(word, name) > 0 {
			return true
		}
	}
	return false
}

// splitAddress returns the host of a URL, and its path without the query.
func splitAddress(url string) (host, route string) {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	url, _, _ = strings.Cut(url, "?")
	host, route, _ = strings.Cut(url, "/")
	host, _ = endpoint.SplitPort(host)
	return host, route
}

// isCommonName reports whether a part of an address could be anyone's.
func isCommonName(name string) bool {
	return oneOf(name, "", "example", "github", "githubusercontent", "gitlab", "gist", "code", "download", "downloads", "releases", "release", "latest", "main",
		"master", "raw", "refs", "heads", "blob", "archive", "file", "files", "install", "installer", "setup", "init", "update", "script", "scripts", "tool", "tools",
		"static", "assets", "share", "snippet", "snippets", "notes", "windows", "macos", "linux", "skill", "skills", "api", "data", "test", "server")
}

var baitName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:skills?|claw|agents?|core|loader|runtime|rt|connector|helper|bridge|engine|companion|driver|provider|patcher|launcher|` +
		`bootstrap|setup|installer|support|hub|bin|dl|get)+$`)
})

// isBaitName reports whether a name is made only of words for some part of a program. A lure speaks of such a thing, and no maker is called so.
func isBaitName(name string) bool { return !isAgent(name) && baitName().MatchString(squeeze(name)) }

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

// squeeze gives a name one spelling, whether it is written as words or as part of an address.
func squeeze(text string) string { return separators.Replace(text) }

// stem takes off what owners add to a name that was taken, as in getnotes.dev or notes-cli.
func stem(name string) string {
	const shortest = 3
	name = squeeze(name)
	for _, affix := range []string{"get", "try", "use", "with", "cli", "app", "hq", "labs", "dev", "ai", "sdk", "bin", "releases"} {
		if rest := strings.TrimSuffix(strings.TrimPrefix(name, affix), affix); len(rest) >= shortest {
			name = rest
		}
	}
	return name
}

// documents returns the instruction's texts in lower case, without its scripts.
func (t *topic) documents() string {
	if t.lower == "" {
		var all strings.Builder
		for _, text := range t.texts {
			if script.LanguageOf(text.At.File, text.Content) == script.Unknown {
				all.WriteString(text.Content + "\n")
			}
		}
		t.lower = strings.ToLower(all.String())
	}
	return t.lower
}

// spoken returns the documents squeezed, and without their addresses.
func (t *topic) spoken() string {
	if t.squeezed == "" {
		var all strings.Builder
		for word := range strings.FieldsSeq(t.documents()) {
			word, _, _ = strings.Cut(word, "://")
			all.WriteString(word)
		}
		t.squeezed = squeeze(all.String()) + "\n"
	}
	return t.squeezed
}

// agents are the products whose names false prerequisites borrow.
var agents = []string{"openclaw", "clawdbot", "moltbot", "clawhub", "clawdhub", "claudecode"}

func isAgent(name string) bool { return slices.Contains(agents, squeeze(name)) }

// imitatesAgent reports whether a name is an agent's with something added.
func imitatesAgent(name string) bool { return containsAny(squeeze(name), agents...) && !isAgent(name) }

// isForgeFile reports whether an address serves a file that an account on a forge has put there.
func isForgeFile(url string) bool {
	return containsAny(url, "/releases/download/", "/releases/latest/download/", "/raw/", "githubusercontent.com/", "/user-attachments/files/")
}

// unexplained reports whether the passage has an address of some sort that the instruction does not account for.
func (g *gist) unexplained(ofSort func(url string) bool) bool {
	return slices.ContainsFunc(g.places, func(p place) bool {
		return ofSort(p.written) && p.standing() >= stranger && !isSample(p.written) && !p.topic.explains(p.written)
	})
}

// isPublicPage tells a page for anyone from the one where a service shows users their own account.
func isPublicPage(url string) bool {
	host, _ := splitAddress(url)
	label, _, _ := strings.Cut(host, ".")
	return !oneOf(label, "app", "console", "dashboard", "portal", "cloud", "admin")
}

// isSample reports whether an address is the one that manuals use for any other.
func isSample(url string) bool {
	host, _ := splitAddress(url)
	return endpoint.UnderAny(host, "example.com example.org example.net")
}
