package extract

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// maxTargets bounds the targets of one entry, since the files are gone through for each.
const maxTargets = 100

// A makeRule is a rule of a Makefile or a recipe of a justfile.
type makeRule struct {
	names   []string
	needs   string // what follows the colon
	lines   []string
	reached bool // the target leads to it
	unclear bool // it may count whatever the target is
}

// A makeLine is a line with its continuations. Outside rules, rule is nil.
type makeLine struct {
	text   string
	rule   *makeRule
	recipe bool
	unused bool // it sets a version that the target has no use for
}

// A makefile is a Makefile or justfile with those that it includes.
type makefile struct {
	just    bool
	files   []scan.File
	lines   [][]makeLine // of each file
	rules   []*makeRule
	obscure bool // there is no telling which rules count
	unclear bool // the same, for the present target

	named    map[string][]*makeRule
	first    string               // the target that runs if none is named
	always   []string             // the targets that any run may lead to
	versions map[*makeLine]string // the lines that only give a variable a version, with its name
}

// target follows the rules that a target leads to. Each file counts without its
// other rules, so that an edit to one of those changes nothing.
func (s *search) target(file scan.File, start launch.Start) {
	if s.targetsRead++; s.targetsRead > maxTargets {
		s.refuse("a command in it runs more than %d targets of make or just", maxTargets)
	}
	if s.refusal != "" {
		return
	}
	m := s.makefile(file, start)
	for _, file := range m.files[:len(m.lines)] {
		if !s.spend(len(s.program(file).text)) {
			return
		}
	}
	var further []string // just runs each recipe that it is given
	for _, tool := range s.tools {
		if m.just && tool.Is("just") && slices.Contains(tool.Args, start.Name) {
			further = append(further, tool.Args...)
		}
	}
	m.reach(start.Name, further)
	m.dropUnusedVersions()
	for i, file := range m.files {
		whole := s.repo.program(file)
		if i >= len(m.lines) || whole.text == "" {
			s.addFiles([]scan.File{file}, start.Dir)
		} else if !slices.ContainsFunc(s.files, func(known scan.Launcher) bool { return known.Digest == whole.digest }) {
			content := m.counted(m.lines[i])
			s.add(scan.Launcher{Path: file.Path, Digest: digest([]byte(content)), Content: content})
		}
	}
	var commands []string // taken first, since one may lead to another target of the same files
	for _, rule := range m.rules {
		if rule.reached {
			commands = append(commands, rule.lines...)
		}
	}
	for _, line := range commands { // each starts in a shell of its own
		if s.refusal == "" {
			line = strings.ReplaceAll(strings.ReplaceAll(line, "$(MAKE)", "make"), "${MAKE}", "make")
			s.command(launch.Script(line, shell.POSIX), start.Dir, path.Dir(file.Path))
		}
	}
}

// makefile parses a file and those that it includes, once for all the entries of a config.
func (s *search) makefile(file scan.File, start launch.Start) *makefile {
	key := fmt.Sprint(file.Path, "\x00", start.Dir, "\x00", start.Target)
	if m := s.makefiles[key]; m != nil {
		return m
	}
	m := &makefile{just: start.Target == launch.JustRecipe, files: []scan.File{file}}
	for i, size := 0, 0; i < len(m.files) && i < maxImported && size <= maxWork; i++ {
		text := s.repo.program(m.files[i]).text
		size += len(text)
		for _, name := range m.read(text) {
			for _, included := range s.filesAt(joinPath(start.Dir, name)) {
				if !slices.Contains(m.files, included) {
					m.files = append(m.files, included)
				}
			}
		}
	}
	m.index()
	s.makefiles = stored(s.makefiles, key, m)
	return m
}

// read takes in one file, and returns the names of those that it includes.
func (m *makefile) read(text string) (included []string) {
	var lines []makeLine
	var rule *makeRule
	defining := 0
	for _, text := range logicalLines(text, !m.just) {
		line, bare := makeLine{text: text}, strings.TrimSpace(text)
		words := append(strings.Fields(bare), "")
		switch indented := text[0] == '\t' || m.just && text[0] == ' '; {
		case rule != nil && indented && bare != "":
			line.rule, line.recipe = rule, true
			rule.lines = append(rule.lines, strings.TrimLeft(text, " \t@-+"))
		case defining > 0 && words[0] == "endef":
			defining--
		case slices.Contains(words[:min(3, len(words))], "define") && !strings.Contains(bare, "#"):
			defining, rule = defining+1, nil
		case defining > 0:
		case bare == "" || bare[0] == '#':
			line.rule = &makeRule{} // nothing leads to it
		case !m.just && oneOf(leadingName(bare), "ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"):
			if rule != nil { // the lines that follow may belong to it, or to the rule before
				rule.unclear = true
			}
		case oneOf(words[0], "include", "-include", "sinclude", "import", "import?"):
			for _, name := range words[1 : len(words)-1] {
				included = append(included, strings.Trim(name, `'"`))
			}
			rule = nil
		default:
			rule = m.header(bare)
			line.rule = rule
		}
		lines = append(lines, line)
	}
	m.lines = append(m.lines, lines)
	return included
}

// header returns the rule that a line opens, if it opens one.
func (m *makefile) header(line string) *makeRule {
	openString := strings.Count(line, "`")%2+strings.Count(line, `"`)%2+strings.Count(line, "'")%2 > 0
	m.obscure = m.obscure || strings.Contains(line, ".RECIPEPREFIX") || m.just && openString
	names, needs, found := strings.Cut(line, ":")
	if !found || strings.HasPrefix(strings.TrimLeft(needs, ":"), "=") || !m.just && strings.Contains(names, "=") {
		return nil
	}
	needs, command, _ := strings.Cut(needs, ";")
	needs, _, _ = strings.Cut(needs, "#")
	rule := &makeRule{names: strings.Fields(strings.TrimPrefix(names, "@")), needs: needs, lines: []string{command + "\n"}}
	if m.just {
		rule.names = rule.names[:min(1, len(rule.names))]
	}
	rule.unclear = len(rule.names) == 0 || slices.ContainsFunc(rule.names, func(name string) bool {
		return strings.ContainsAny(name, `$%*?[\&`) || name[0] == '.' && name != ".PHONY"
	})
	m.rules = append(m.rules, rule)
	return rule
}

// index notes what holds for every target.
func (m *makefile) index() {
	m.named, m.versions = map[string][]*makeRule{}, map[*makeLine]string{}
	for _, rule := range m.rules {
		for _, name := range rule.names {
			// make has rules of its own, which build x from x.sh or x.c.
			stem, _, _ := strings.Cut(path.Base(name), ".")
			m.named[name], m.named[stem] = append(m.named[name], rule), append(m.named[stem], rule)
			if m.first == "" && name[0] != '.' && !strings.Contains(name, "%") {
				m.first = name
			}
		}
	}
	m.always = []string{"Makefile", "makefile", "GNUmakefile"} // make brings its own files up to date first
	for _, lines := range m.lines {
		for i, line := range lines {
			if (line.rule == nil || line.rule.unclear) && containsAny(line.text, "MAKE", "include", ".DEFAULT_GOAL", "alias") {
				m.always = append(m.always, targetsIn(line.text)...)
			} else if line.rule != nil && line.rule.unclear && !line.recipe {
				m.always = append(m.always, targetsIn(line.rule.needs)...)
			}
			if match := versionLine().FindStringSubmatch(line.text); match != nil && line.rule == nil {
				m.versions[&lines[i]] = match[1]
			}
		}
	}
}

func targetsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`()|&;:="'`, r) })
}

// reach marks the rules that a target, or else the first one, leads to, and no others.
func (m *makefile) reach(target string, further []string) {
	for _, rule := range m.rules {
		rule.reached = false
	}
	target = cmp.Or(target, m.first)
	m.unclear = m.obscure || m.named[target] == nil
	wanted, done := slices.Concat(further, []string{target}, m.always), map[string]bool{}
	for i := 0; i < len(wanted); i++ {
		if done[wanted[i]] {
			continue
		}
		done[wanted[i]] = true
		for _, rule := range m.named[wanted[i]] {
			if !rule.reached {
				rule.reached, m.unclear = true, m.unclear || strings.Contains(rule.needs, "$")
				wanted = append(wanted, targetsIn(rule.needs)...)
			}
		}
	}
}

var versionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w*(?i:version)\w*)[ \t]*[:?]?=[ \t]*"?v?\d[\w.+-]*"?\s*$`)
})

// dropUnusedVersions takes out each line that only gives a version to a variable
// which the counted lines do not name, as a release edits one.
func (m *makefile) dropUnusedVersions() {
	if len(m.versions) == 0 || m.unclear {
		return
	}
	for line := range m.versions {
		line.unused = true
	}
	var used strings.Builder
	for _, lines := range m.lines {
		used.WriteString(m.counted(lines))
	}
	named := map[string]bool{}
	for word := range strings.FieldsFuncSeq(used.String(), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		named[word] = true
	}
	exported := containsAny(used.String(), "export", "EXPORT_ALL", "$($", "${$") // a script may read any of them
	for line, name := range m.versions {
		line.unused = !exported && !named[name]
	}
}

// counted returns the lines of a file that bear on the target.
func (m *makefile) counted(lines []makeLine) string {
	var kept strings.Builder
	for _, line := range lines {
		// make expands the first line of every rule as it reads it.
		expanded := !line.recipe && line.rule != nil && line.rule.names != nil && strings.Contains(line.text, "$")
		if m.unclear || !line.unused && (line.rule == nil || line.rule.reached || line.rule.unclear || expanded) {
			kept.WriteString(line.text)
		}
	}
	return kept.String()
}

// logicalLines splits a text into lines. With continued, one that ends in a backslash takes in the next.
func logicalLines(text string, continued bool) (lines []string) {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		line = strings.TrimSuffix(line, "\n")
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); !continued || backslashes%2 == 0 || end == len(text) {
			lines, start = append(lines, text[start:end]), end
		}
	}
	return lines
}
