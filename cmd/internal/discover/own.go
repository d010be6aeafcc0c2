package discover

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mcplatch/cmd/internal/loose"
	"mcplatch/scan"
)

// A clientHome is a directory in which a client keeps what it loads for every project.
type clientHome struct {
	as, dir string
	// These are space-separated patterns: of the user's files and folders, and of folders that are each installed whole.
	own, installed string
}

const (
	// What hooks start and instructions name usually lies here.
	usualParts = " *.md *.sh *.py *.js *.mjs *.ps1 hooks scripts"
	skills     = "skills/*"
	plugins    = " plugins/cache/*/*/*"
)

func clientHomes(system, home string, getenv func(string) string) []clientHome {
	in := func(name string) string { return filepath.Join(home, name) }
	settings := settingsDir(system, home, getenv)
	return []clientHome{
		{".claude", cmp.Or(getenv("CLAUDE_CONFIG_DIR"), in(".claude")), "settings.json settings.local.json rules commands agents output-styles agent-memory" + usualParts, skills + plugins},
		{".claude", home, "CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md", ""}, // clients also look in the folders above a project
		{".agents", in(".agents"), "", skills},
		{".codex", cmp.Or(getenv("CODEX_HOME"), in(".codex")), "hooks.json config.toml prompts agents" + usualParts, skills + plugins},
		{".cursor", in(".cursor"), "hooks.json rules commands agents" + usualParts, skills},
		{".gemini", in(".gemini"), "settings.json commands agents" + usualParts, skills + " extensions/*"},
		{".qwen", in(".qwen"), "settings.json commands agents" + usualParts, skills + " extensions/*"},
		{".github", in(".copilot"), "instructions agents" + usualParts, skills},
		{".github/prompts", filepath.Join(settings, "Code", "User", "prompts"), "*", ""},
		{".github/prompts", filepath.Join(settings, "Code - Insiders", "User", "prompts"), "*", ""},
		{".opencode", filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), in(".config")), "opencode"),
			"opencode.json opencode.jsonc plugin plugins tool tools command commands agent agents" + usualParts, skills + " skill/*"},
		{".windsurf", in(".codeium/windsurf"), "hooks.json" + usualParts, skills},
		{".windsurf/rules", in(".codeium/windsurf/memories"), "*.md", ""},
		{".windsurf/workflows", in(".codeium/windsurf/global_workflows"), "*.md", ""},
		{".kiro", in(".kiro"), "steering prompts agents" + usualParts, skills},
		{".roo", in(".roo"), "rules rules-* commands tools", skills},
		{".kilocode", in(".kilocode"), "rules workflows", skills},
		{".cline", in(".cline"), "agents hooks", skills},
		{".clinerules", in("Documents/Cline/Rules"), "*", ""},
		{".clinerules/workflows", in("Documents/Cline/Workflows"), "*", ""},
		{".clinerules/hooks", in("Documents/Cline/Hooks"), "*", ""},
		{".continue", in(".continue"), "rules prompts", ""},
		{".factory", in(".factory"), "settings.json settings.local.json hooks.json" + usualParts, skills},
		{".openclaw", in(".openclaw"), "", skills},
	}
}

// Own reads the hooks, plugins, skills and instruction files that the user's clients load in every
// project, with the scripts that they name. Locations are absolute paths.
func Own(ctx context.Context) (scan.Inventory, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return scan.Inventory{}, err
	}
	return readOwn(ctx, home, clientHomes(runtime.GOOS, home, os.Getenv))
}

func readOwn(ctx context.Context, home string, homes []clientHome) (found scan.Inventory, err error) {
	seen := map[string]bool{} // a skill is read once, however many clients link to it
	for _, h := range homes {
		groups := [][]string{h.matches(h.own)}
		for _, name := range h.matches(h.installed) {
			if target, err := filepath.EvalSymlinks(filepath.Join(h.dir, name)); err == nil && !seen[target] {
				seen[target], groups = true, append(groups, []string{name})
			}
		}
		for i, parts := range groups {
			one, err := loose.ClientDir{Home: home, Dir: h.dir, As: h.as}.Read(ctx, parts, i > 0)
			if err != nil {
				return scan.Inventory{}, err
			}
			found.Subjects, found.Gaps = append(found.Subjects, one.Subjects...), append(found.Gaps, one.Gaps...)
		}
	}
	return found, nil
}

// matches returns the names below the directory that match any of the patterns.
func (h clientHome) matches(patterns string) (names []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		more, _ := fs.Glob(os.DirFS(h.dir), pattern) // the patterns are valid, and most clients are not installed
		names = append(names, more...)
	}
	return names
}
