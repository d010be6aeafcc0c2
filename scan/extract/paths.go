package extract

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// format is how a file's text is read.
type format uint8

const (
	unreadFormat format = iota
	jsonFormat
	yamlFormat
	tomlFormat
	propertiesFormat
	proseFormat
	scriptFormat
	batchFormat
	codeFormat
	unnamedFormat // no extension: the first bytes decide
)

func (f format) isData() bool {
	return f == jsonFormat || f == yamlFormat || f == tomlFormat || f == propertiesFormat
}

// A form is what a path says about a file.
type form struct {
	format   format
	client   *client // nil if no client is known to read the path
	root     string  // the directory that the file's relative paths start from
	template bool    // such as .mcp.json.example: a person copies it first
	fixture  bool
	example  bool // a fixture that is there for people to try
	mcpNamed bool // data with "mcp" in its name
}

// fold gives the spelling that a file system blind to letter case compares.
func fold(name string) string {
	upper := false
	for _, c := range []byte(name) {
		if c > 0x7f {
			return strings.ToLower(strings.ToUpper(name))
		}
		upper = upper || 'A' <= c && c <= 'Z'
	}
	if upper {
		return strings.ToLower(name)
	}
	return name
}

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// classify runs on most paths of a repository for every change, so it seldom allocates.
func classify(name string) form {
	folded := fold(name)
	f := form{}
	base := path.Base(folded)
	f.format = formatOf(base)
	plain, template := withoutTemplateMark(base)
	if template {
		f.format = formatOf(plain)
	}
	if f.format == unreadFormat {
		return f
	}
	f.mcpNamed = f.format.isData() && strings.Contains(base, "mcp")
	segments := make([]string, 0, 16)
	for segment := range strings.SplitSeq(folded, "/") {
		segments = append(segments, segment)
	}
	rootLength := len(segments) - 1
	if f.format != codeFormat {
		f.client, rootLength = clientOf(segments)
	}
	if f.client == nil && template {
		f.template = true
		segments[len(segments)-1] = plain
		f.client, rootLength = clientOf(segments)
	}
	f.root = leadingDirs(name, rootLength)
	f.fixture = isFixture(segments[:rootLength], f.client != nil) || f.format == codeFormat && isTestCode(base) ||
		f.client != nil && f.format.isData() && isVendored(segments[:rootLength])
	// A package among the samples may be part of the workspace, whose install hooks all run.
	if !f.fixture && base != "package.json" && (f.client == nil || !f.client.is(steering) && rootLength == len(segments)-1 && base[0] != '.') {
		f.example = isExample(segments[:rootLength], base, f.format)
		f.fixture = f.example
	}
	return f
}

// leadingDirs returns the first n directories of a path.
func leadingDirs(name string, n int) string {
	end := 0
	for range n {
		end += strings.IndexByte(name[end:], '/') + 1
	}
	return name[:max(end-1, 0)]
}

func withoutTemplateMark(base string) (string, bool) {
	for _, mark := range []string{".example", ".sample", ".template", ".tmpl", ".dist", "-example", "_example", "-sample", "-template", ".bak"} {
		if before, after, found := strings.Cut(base, mark); found && (after == "" && strings.Contains(before, ".") || formatOf(after).isData() && after[0] == '.') {
			return before + after, true
		}
	}
	return base, false
}

func formatOf(base string) format {
	switch ext := path.Ext(base); ext {
	case ".json", ".jsonc", ".json5", ".code-workspace", ".hook":
		return jsonFormat
	case ".yaml", ".yml":
		return yamlFormat
	case ".toml":
		return tomlFormat
	case ".properties":
		return propertiesFormat
	case ".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".html", ".htm", ".cursorrules", ".clinerules", ".windsurfrules":
		return proseFormat
	case ".sh", ".bash", ".zsh", ".fish", ".command", ".mk", ".just", ".dockerfile", ".envrc", ".crushrc", ".bashrc", ".zshrc", ".profile", ".nix":
		return scriptFormat
	case ".ps1", ".psm1", ".bat", ".cmd":
		return batchFormat
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py", ".go":
		if strings.HasSuffix(strings.TrimSuffix(base, ext), ".d") && strings.HasSuffix(ext, "ts") {
			return unreadFormat // declarations of types never run
		}
		return codeFormat
	default:
		switch stem := strings.TrimSuffix(base, ext); {
		case oneOf(stem, "makefile", "gnumakefile", "dockerfile", "containerfile", "justfile", "crushrc", "procfile") || ext == ".justfile":
			return scriptFormat
		case ext == "":
			return unnamedFormat
		}
	}
	return unreadFormat
}

func isPackageLock(name string) bool {
	return oneOf(fold(path.Base(name)), "package-lock.json", "npm-shrinkwrap.json", ".package-lock.json", "pnpm-lock.yaml", "packages.lock.json", scan.LockPath)
}

// A pattern is one of a client's paths, split at its slashes and around **.
type pattern struct {
	client *client
	dirs   []string
	deep   bool
	name   string
	rank   int // the lowest that matches wins
}

var patterns = sync.OnceValue(func() []pattern { return patternsOf(clients) })

func patternsOf(table []client) (all []pattern) {
	for i := range table {
		for text := range strings.FieldsSeq(fold(table[i].paths)) {
			segments := strings.Split(strings.Replace(text, "**/", "", 1), "/")
			last := len(segments) - 1
			all = append(all, pattern{&table[i], segments[:last], strings.Contains(text, "**"), segments[last], len(all)})
		}
	}
	return all
}

// rootIn returns how many of dirs lie above the pattern's own, or -1.
func (p pattern) rootIn(dirs []string) int {
	for start := len(dirs) - len(p.dirs); start >= 0; start-- {
		if slices.Equal(dirs[start:start+len(p.dirs)], p.dirs) {
			return start
		}
		if !p.deep {
			break
		}
	}
	return -1
}

// patternsBySegment files each pattern under a segment that a matching path
// must have, or under "" if there is none. A path is then tried against a few
// patterns, however many the table holds.
var patternsBySegment = sync.OnceValue(func() map[string][]pattern {
	index := map[string][]pattern{}
	for _, p := range patterns() {
		segment := ""
		if len(p.dirs) > 0 {
			segment = p.dirs[0]
		} else if !strings.Contains(p.name, "*") {
			segment = p.name
		}
		index[segment] = append(index[segment], p)
	}
	return index
})

func (p pattern) matchesName(name string) bool {
	if !strings.HasSuffix(name, p.name[strings.LastIndexByte(p.name, '*')+1:]) {
		return false // far cheaper than Match
	}
	matched, _ := path.Match(p.name, name)
	return matched
}

func clientOf(segments []string) (c *client, rootLength int) {
	dirs, name := segments[:len(segments)-1], segments[len(segments)-1]
	index, best := patternsBySegment(), len(patterns())
	rootLength = len(dirs)
	try := func(segment string) {
		for _, p := range index[segment] {
			if p.rank >= best || !p.matchesName(name) {
				continue
			}
			if root := p.rootIn(dirs); root >= 0 {
				c, rootLength, best = p.client, root, p.rank
			}
		}
	}
	try("")
	for _, segment := range segments {
		try(segment)
	}
	return c, rootLength
}

// isClientDir reports whether a client looks for configs in such a directory.
func isClientDir(name string) bool {
	segments := strings.Split(fold(name), "/")
	return isRunDir(segments) || slices.ContainsFunc(patterns(), func(p pattern) bool {
		if len(p.dirs) == 0 || p.dirs[0][0] != '.' {
			return false
		}
		for n := 1; n < len(p.dirs) && n <= len(segments); n++ {
			if slices.Equal(segments[len(segments)-n:], p.dirs[:n]) {
				return true
			}
		}
		return p.rootIn(segments) >= 0 && (!p.deep || formatOf(segments[len(segments)-1]) == unnamedFormat || segments[len(segments)-1] == p.dirs[len(p.dirs)-1])
	})
}
