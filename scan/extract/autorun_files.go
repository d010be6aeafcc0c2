package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/decode"
	"mcplatch/internal/source"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// runFiles are no configs, and still decide what a client runs. They have a
// table of their own, since a row in [clients] also decides how servers are read.
var runFiles = []client{
	{name: "OpenCode", paths: ".opencode/plugins/* .opencode/plugin/* .opencode/tools/* .opencode/tool/*", traits: module},
	{name: "OpenCode", paths: ".opencode/commands/**/*.md .opencode/command/**/*.md", traits: page | unattended},
	{name: "Codex", paths: ".codex/rules/*.rules", traits: prefixRules},
	{name: "GitHub Copilot", paths: ".github/agents/**/*.md *.agent.md", traits: page},
	{name: "Kilo Code", paths: ".kilo/plugins/* .kilo/plugin/*", traits: module},
	{name: "Roo Code", paths: ".roo/tools/*", traits: module},
	{name: "Cline", paths: ".clinerules/hooks/* .cline/hooks/*", traits: executable},
	{name: claudeCode, paths: ".claude/skills/**/SKILL.md .claude/commands/**/*.md skills/**/SKILL.md commands/**/*.md SKILL.md", traits: page},
	{name: claudeCode, paths: "bin/*", traits: executable | plugin},
	{name: claudeCode, paths: "workflows/*", traits: module | plugin},
}

var runFilePatterns = sync.OnceValue(func() []pattern { return patternsOf(runFiles) })

// runFileOf returns the row that a path matches, if any, and the directory that its paths start from.
func runFileOf(name string) (row *client, root string) {
	folded := fold(name)
	dir, base := path.Split(folded)
	for _, p := range runFilePatterns() {
		if len(p.dirs) > 0 && !strings.Contains(dir, p.dirs[0]) || !p.matchesName(base) {
			continue
		}
		switch f := formatOf(base); {
		case p.client.is(module) && (f != codeFormat || oneOf(path.Ext(base), ".py", ".go")):
		case p.client.is(executable) && (f == proseFormat || f.isData() || base == "" || base[0] == '.'):
		default:
			if above := p.rootIn(strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })); above >= 0 {
				return p.client, leadingDirs(name, above)
			}
		}
	}
	return nil, ""
}

func isRunFile(name string, _ form) bool {
	row, _ := runFileOf(name)
	return row != nil
}

// isProgramFile reports whether a client runs whatever lies at a path.
func (r *repository) isProgramFile(name string) bool {
	row, root := runFileOf(name)
	return row.is(module|executable) && (!row.is(plugin) || r.isClaudePlugin(root))
}

func (r *repository) isClaudePlugin(dir string) bool {
	return r.hasClaudeManifest(dir) || r.isListedPlugin(dir)
}

func (r *repository) hasClaudeManifest(dir string) bool {
	return len(r.resolve(dir+"/.claude-plugin/plugin.json").files) > 0
}

// isRunDir reports whether a client looks for such files in a directory of its own.
func isRunDir(segments []string) bool {
	if slices.Contains(segments, ".opencode") && path.Ext(segments[len(segments)-1]) == "" && isSubagentPage(path.Join(segments...)+"/a.md", form{}) {
		return true
	}
	return slices.ContainsFunc(runFilePatterns(), func(p pattern) bool {
		if len(p.dirs) == 0 || p.dirs[0][0] != '.' || p.name == "skill.md" { // that is read wherever it lies
			return false
		}
		return p.rootIn(segments) >= 0 || segments[len(segments)-1] == p.dirs[0] && !oneOf(p.dirs[0], ".clinerules", ".github")
	})
}

// isSkillsLink reports whether a file is a symlink where a client looks for skills, or for one.
func isSkillsLink(file scan.File, as string) bool {
	dir, base := path.Split(fold(as))
	return file.Mode == scan.Symlink && (base == "skills" || strings.HasSuffix(dir, "/skills/")) && isInstructionDir(as)
}

func isDormantSkill(name string) bool {
	return isSkillFile(name) && isFixture(strings.Split(fold(dirOf(name)), "/"), false)
}

// skillsBehind has the skills among test data that a link leads to read as live ones.
// Any other skill is read where it lies.
func (r *repository) skillsBehind(link job) *findings {
	f, d := &findings{}, r.resolve(link.file.Path)
	if d.outside || d.tangled || d.path == "" {
		return nil // the link is reported with the instructions
	}
	dormant := once(&r.dormantSkills, d.path, func() []indexed {
		return slices.DeleteFunc(slices.Clone(r.under(d.path)), func(entry indexed) bool { return !isDormantSkill(entry.Path) })
	})
	for _, entry := range dormant {
		as := link.as + "/" + below(d.path, entry.Path)
		f.further = append(f.further, job{file: entry.File, as: as, form: classify(as), via: cmp.Or(link.via, link.file.Path)})
	}
	return f
}

// readRunFile reads a file that is the program, a page with hooks or inline shell, or rules for commands.
func (r *repository) readRunFile(j job) *findings {
	row, root := runFileOf(j.as)
	j.root, j.fixture = root, isFixture(strings.Split(fold(root), "/"), true)
	if j.fixture || row.is(plugin) && !r.isClaudePlugin(root) {
		return nil
	}
	v := r.configView(j, row.name)
	switch {
	case row.is(page):
		v.withText().page(row.is(unattended))
	case row.is(prefixRules):
		v.withText().prefixRules()
	default:
		name := strings.TrimPrefix(j.as[len(root):], "/")
		d := v.autorun(scan.RoleOther, name, j.as, scan.Location{File: j.file.Path, Line: 1, Column: 1})
		d.finishAutorun(launch.Start{Target: launch.MaybeFile, Name: name})
	}
	return v.allOrGap()
}

// configView starts to read a file that a client loads. It has no text until withText gives it one.
func (r *repository) configView(j job, reader string) view {
	reading := &reading{job: j, repo: r, source: source.File{Path: j.file.Path}}
	return view{reading: reading, inFile: func(offset int) int { return offset }, kind: scan.KindConfig, reader: reader}
}

// withText views the text of the file. It is empty if that cannot be read.
func (v view) withText() view {
	data, err := v.repo.content(v.file)
	if err != nil {
		v.refuse("%v", err)
	}
	if text, err := decode.Text(data); err == nil { // else a client reads on past bytes that are no text
		data = text
	}
	v.source.Text, v.textSize = string(data), len(data)
	v.endLines()
	v.text = v.source.Text
	return v
}
