package extract

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

const (
	copilot      = "GitHub Copilot"
	claudePlugin = "Claude Code plugin"
	skillFile    = "skill.md"
)

// instructed lists where each client finds its instructions. The first row that matches a path wins.
var instructed = []client{
	{name: anyClient, paths: "SKILL.md AGENTS.md AGENT.md"},
	{name: "Claude Code", paths: `CLAUDE.md CLAUDE.local.md .claude/rules/**/*.md .claude/commands/**/*.md .claude/agents/**/*.md
		.claude/output-styles/**/*.md .claude/agent-memory/**/*.md`},
	{name: "Cursor", paths: `.cursorrules .cursor/rules/**/*.mdc .cursor/rules/**/*.md .cursor/commands/**/*.md .cursor/agents/**/*.md
		.cursor/BUGBOT.md`},
	{name: copilot, paths: `.github/copilot-instructions.md .github/instructions/**/*.md .github/prompts/**/*.md .github/agents/**/*.md
		*.instructions.md *.prompt.md *.agent.md *.chatmode.md`},
	{name: "Codex", paths: "AGENTS.override.md .codex/agents/*.toml .codex/prompts/*.md"},
	{name: "Gemini CLI", paths: "GEMINI.md .gemini/commands/**/*.toml .gemini/agents/**/*.md .gemini/system.md .gemini/styleguide.md"},
	{name: "Qwen Code", paths: "QWEN.md .qwen/commands/**/*.toml .qwen/commands/**/*.md .qwen/agents/**/*.md"},
	{name: "OpenCode", paths: `.opencode/agents/**/*.md .opencode/agent/**/*.md .opencode/commands/**/*.md .opencode/command/**/*.md
		.opencode/modes/*.md .opencode/mode/*.md`},
	{name: "Windsurf", paths: ".windsurfrules .windsurf/rules/**/*.md .windsurf/workflows/**/*.md"},
	{name: "Devin", paths: ".devin/rules/**/*.md .devin/agents/**/*.md"},
	{name: "Cline", paths: ".clinerules .clinerules/* .clinerules/**/*.md .clinerules/**/*.txt .cline/agents/**/*"},
	{name: "Roo Code", paths: ".roomodes .roorules* .roo/**/*.md .roo/**/*.txt .roo/**/*.xml .roo/rules/**/* .roo/system-prompt-*"},
	{name: "Kilo Code", paths: ".kilocode/rules/**/*.md .kilocode/workflows/**/*.md"},
	{name: "Kiro", paths: ".kiro/steering/**/*.md .kiro/prompts/**/*"},
	{name: "Amazon Q", paths: ".amazonq/rules/**/*.md"},
	{name: "Continue", paths: ".continue/rules/**/*.md .continue/prompts/**/*"},
	{name: "JetBrains", paths: ".junie/guidelines.md .aiassistant/rules/**/*.md"},
	{name: "Antigravity", paths: ".agents/rules/**/*.md .agents/workflows/**/*.md .agent/rules/**/*.md .agent/workflows/**/*.md"},
	{name: "Goose", paths: ".goosehints"},
	{name: "Trae", paths: ".trae/rules/**/*.md"},
	// These count only in a plugin or an extension.
	{name: claudePlugin, paths: "commands/**/*.md commands/**/*.toml agents/**/*.md output-styles/**/*.md"},
}

var instructionPatterns = sync.OnceValue(func() []pattern { return patternsOf(instructed) })

// startAt returns a file as a main file, if a client would load it from the path as.
func (s *survey) startAt(file scan.File, as, via string) []start {
	folded := fold(as)
	name := path.Base(folded)
	ext := path.Ext(strings.TrimSuffix(name, ".tmpl"))
	mayBeMain := ext == ".md" || ext == ".mdc" || ext == ".toml" && containsAny(folded, "commands/", "agents/")
	if !mayBeMain && !strings.HasPrefix(folded, ".") && !strings.Contains(folded, "/.") {
		return nil
	}
	for _, segments := range [][]string{strings.Split(folded, "/"), asInstalled(folded)} {
		if segments == nil {
			break
		}
		dirs, name := segments[:len(segments)-1], segments[len(segments)-1]
		for _, p := range instructionPatterns() {
			if !p.matchesName(name) {
				continue
			}
			root := p.rootIn(dirs)
			if root >= 0 && (p.client.name != claudePlugin || s.isPlugin(leadingDirs(as, root))) {
				return []start{{file: file, as: as, via: via, client: p.client, fixture: isFixture(dirs[:root], true)}}
			}
		}
	}
	return nil
}

// asInstalled returns the segments that a folded path of a dotfiles repository has in the home
// directory, such as .claude/agents/a.md for dot_claude/agents/a.md or claude/agents/a.md. It is nil for other paths.
func asInstalled(name string) []string {
	bare := func(dir string) bool { return dir == "opencode" || slices.Contains(undotted, dir) }
	if !containsAny(name, "dot_", "dot-", "opencode") && !containsAny(name, undotted...) {
		return nil
	}
	segments, marked := installedPath(name)
	dirs := segments[:len(segments)-1]
	i := slices.IndexFunc(dirs, bare)
	if i >= 0 && !slices.ContainsFunc(dirs[:i], holdsSamples) {
		dirs[i] = "." + dirs[i]
	} else if !marked {
		return nil
	}
	return segments
}

const marketplaceFile = ".claude-plugin/marketplace.json"

var pluginManifests = []string{".claude-plugin/plugin.json", marketplaceFile, ".cursor-plugin/plugin.json", "gemini-extension.json"}

func (s *survey) hasManifest(dir string) bool {
	return slices.ContainsFunc(pluginManifests, func(manifest string) bool { return scan.Lookup(s.files, path.Join(dir, manifest)).Exists() })
}

// pagesOfNewPlugins returns the files that may only now be instructions, since a manifest or a marketplace has made a plugin of their folder.
func (s *survey) pagesOfNewPlugins() (pages []string) {
	var plugins []string
	for _, name := range s.Added {
		for _, manifest := range pluginManifests {
			if root, found := strings.CutSuffix("/"+name, "/"+manifest); found {
				plugins = append(plugins, root)
			}
		}
	}
	for _, name := range slices.Compact(slices.Clone(s.Paths)) {
		if root, found := strings.CutSuffix("/"+name, "/"+marketplaceFile); found {
			plugins = append(plugins, slices.DeleteFunc(slices.Sorted(maps.Keys(s.listedAt(strings.TrimPrefix(root, "/")))), s.hasManifest)...)
		}
	}
	for _, root := range plugins {
		for _, dir := range []string{"commands", "agents", "output-styles"} {
			for _, entry := range s.under(path.Join(".", root, dir)) {
				pages = append(pages, entry.Path)
			}
		}
	}
	return pages
}

func (s *survey) isPlugin(dir string) bool {
	installed, _ := path.Match(".*/plugins/cache/*/*/*", dir) // it needs no manifest
	if installed || s.hasManifest(dir) {
		return true
	}
	for root := dir; root != ""; { // most repositories have no marketplace, and are spared the index
		if root = dirOf(root); scan.Lookup(s.files, path.Join(root, marketplaceFile)).Exists() {
			return s.isListedPlugin(dir)
		}
	}
	return false
}

// isInstructionDir reports whether a client looks for instructions in, or below, such a directory.
func isInstructionDir(name string) bool {
	segments := strings.Split(fold(name), "/")
	last := len(segments) - 1
	if i := slices.Index(segments, "skills"); i > 0 && i >= last-1 && strings.HasPrefix(segments[i-1], ".") {
		return true
	}
	return slices.ContainsFunc(instructionPatterns(), func(p pattern) bool {
		return len(p.dirs) > 0 && p.dirs[0][0] == '.' && (segments[last] == p.dirs[0] || path.Ext(segments[last]) == "" && p.deep && p.rootIn(segments) >= 0)
	})
}

// below returns the part of a path under a directory, which may be spelled in another case.
func below(dir, name string) string {
	if dir == "" {
		return name
	}
	depth := strings.Count(dir, "/") + 1
	return strings.SplitN(name, "/", depth+1)[depth]
}

// dirOf is like [path.Dir], but the root is "".
func dirOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// isSkillFile runs on every path of a repository, so it looks at one letter first.
func isSkillFile(name string) bool {
	from := len(name) - len(skillFile)
	return from >= 0 && name[from]|0x20 == 's' && (from == 0 || name[from-1] == '/') && strings.EqualFold(name[from:], skillFile)
}

// skillFolders maps each folded directory that is a skill to its main files: several if they differ only in case.
type skillFolders map[string][]scan.File

func skillsIn(files []scan.File) skillFolders {
	skills := skillFolders{}
	for _, file := range files {
		if isSkillFile(file.Path) {
			dir := fold(dirOf(file.Path))
			skills[dir] = append(skills[dir], file)
		}
	}
	return skills
}

// owners returns the main files of the nearest skill above a path.
func (f skillFolders) owners(name string) []scan.File {
	for dir := name; len(f) > 0 && dir != ""; {
		if dir = dirOf(dir); f[fold(dir)] != nil {
			return f[fold(dir)]
		}
	}
	return nil
}

// linksTo returns the symlinks in skills that are named like one of the paths or its
// directories. That is how skills share a script, and it takes no read to see.
func (f skillFolders) linksTo(files []scan.File, paths []string) (links []string) {
	if len(f) == 0 {
		return nil
	}
	names := map[string]bool{}
	for _, name := range paths {
		for segment := range strings.SplitSeq(name, "/") {
			names[segment] = true
		}
	}
	for _, file := range files {
		if file.Mode == scan.Symlink && names[path.Base(file.Path)] && f.owners(file.Path) != nil {
			links = append(links, file.Path)
		}
	}
	return links
}

// SkillsOf returns the SKILL.md of each skill that the edits touch.
func SkillsOf(files []scan.File, edits []scan.Edit) (mains []scan.File) {
	skills := skillsIn(files)
	for _, edit := range edits {
		mains = append(append(mains, skills.owners(edit.Before.Path)...), skills.owners(edit.After.Path)...)
	}
	return mains
}

// MayBeImported reports whether a path is of a sort that instructions import: a document or data, not source code.
func MayBeImported(name string) bool {
	f := formatOf(fold(path.Base(name)))
	return f == proseFormat || f == unnamedFormat || f.isData() && !isPackageLock(name)
}
