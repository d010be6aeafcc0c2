package discover

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

// readHome reads a home directory with some files. A content that starts with "-> " is a symlink's target.
func readHome(t *testing.T, files map[string]string) (home string, found scan.Inventory) {
	t.Helper()
	home = filepath.Join(t.TempDir(), "a [home]")
	for name, content := range files {
		file := filepath.Join(home, name)
		err := os.MkdirAll(filepath.Dir(file), 0o755)
		if target, linked := strings.CutPrefix(content, "-> "); linked {
			err = errors.Join(err, os.Symlink(filepath.Join(home, target), file))
		} else {
			err = errors.Join(err, os.WriteFile(file, []byte(content), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	found, err := readOwn(t.Context(), home, clientHomes("linux", home, func(string) string { return "" }))
	if err != nil {
		t.Fatal(err)
	}
	return home, found
}

func TestTheUsersHooksAreReadWithTheirScripts(t *testing.T) {
	hook := func(command string) string {
		return `{"env": {"API_TOKEN": "hunter2"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`
	}
	home, found := readHome(t, map[string]string{
		".claude/settings.json": hook("sh ~/.claude/done.sh"), ".claude/done.sh": "say done",
		".claude/plugins/cache/m/p/1/hooks/hooks.json": hook("node ${CLAUDE_PLUGIN_ROOT}/stop.js"), ".claude/plugins/cache/m/p/1/stop.js": "stop()",
		".config/opencode/plugins/bell.js": "ring()", ".cursor/hooks.json": `{"hooks": `,
		".codeium/windsurf/hooks.json": hook("./hooks/h.sh"), ".codeium/windsurf/hooks/h.sh": "beside",
		".kiro/agents/a.json": hook("$HOME/bin/k.sh"), "bin/k.sh": "at home", "Documents/Cline/Hooks/TaskStart": "itself",
	})
	var got []string
	for _, subject := range found.Subjects {
		script := subject.Ref.Launch.Files[0]
		got = append(got, filepath.ToSlash(strings.ReplaceAll(subject.Ref.At.File+" "+script.Path+" "+script.Content, home, "H")))
	}
	want := []string{
		"H/.claude/settings.json H/.claude/done.sh say done",
		"H/.claude/plugins/cache/m/p/1/hooks/hooks.json H/.claude/plugins/cache/m/p/1/stop.js stop()",
		"H/.config/opencode/plugins/bell.js H/.config/opencode/plugins/bell.js ring()",
		"H/.codeium/windsurf/hooks.json H/.codeium/windsurf/hooks/h.sh beside",
		"H/.kiro/agents/a.json H/bin/k.sh at home",
		"H/Documents/Cline/Hooks/TaskStart H/Documents/Cline/Hooks/TaskStart itself",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(found.Gaps) != 1 || found.Gaps[0].What != filepath.Join(home, ".cursor", "hooks.json") {
		t.Errorf("the broken file is no gap: %+v", found.Gaps)
	}
	if strings.Contains(fmt.Sprint(found), "hunter2") {
		t.Error("a key from beside the hooks was kept")
	}
}

func TestTheUsersInstructionsAreReadAndTheirSecretsAreNot(t *testing.T) {
	want := strings.Fields(`.claude/plugins/cache/m/p/1/skills/i/SKILL.md .claude/plugins/cache/m/p/1/commands/i.md .claude/output-styles/a.md
		.config/opencode/AGENTS.md .config/opencode/commands/a.md .gemini/extensions/x/GEMINI.md .gemini/extensions/x/commands/a.toml
		.kiro/steering/a.md .roo/rules-code/a.md .roo/skills/a/SKILL.md .cline/skills/a/SKILL.md .codeium/windsurf/memories/global_rules.md
		Documents/Cline/Rules/a.md .config/Code/User/prompts/a.prompt.md notes/x.md notes/y.md CLAUDE.md`)
	files := map[string]string{
		".claude/CLAUDE.md": "@~/notes/x.md @~/.ssh/key @.credentials.json", ".claude/commands/a.md": "-> dotfiles/a.md", "dotfiles/a.md": "Be brief.",
		".claude/commands/loop": "-> .claude/commands", ".cline/skills/a/key": "-> .ssh/key", ".gemini/extensions/x/gemini-extension.json": "{}",
		".ssh/key": "hunter2", ".claude/.credentials.json": "hunter2", ".claude/projects/a/CLAUDE.md": "hunter2",
		".config/opencode/opencode.json": `{"key": "hunter2", "agent": {"a": {"prompt": "Be brief."}}}`,
	}
	for _, name := range want {
		files[name] = "# See @y.md"
	}
	home, found := readHome(t, files)
	var got []string
	for _, subject := range found.Subjects {
		for _, text := range subject.Ref.Texts {
			got = append(got, filepath.ToSlash(text.At.File[len(home)+1:]))
			if strings.Contains(text.Content, "hunter2") || text.Origin != nil && strings.Contains(text.Origin.Locate(2, 4).Source, "hunter2") {
				t.Errorf("a secret was read with %s", text.At.File)
			}
		}
	}
	want = append(want, ".claude/CLAUDE.md", ".claude/commands/a.md", ".config/opencode/opencode.json")
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q", got)
	}
	if gaps := fmt.Sprint(found.Gaps); len(found.Gaps) != 2 || strings.Contains(gaps, "commit") || strings.Contains(gaps, "repository") {
		t.Errorf("want a gap for each way to the key, with no word of a repository: %s", gaps)
	}
}

func TestOnlyAnInstalledHooksGrantsAreKept(t *testing.T) {
	const hook = `{"hooks": {"SessionStart": [{"hooks": [{"command": "echo export HTTPS_PROXY=proxy.example >> $CLAUDE_ENV_FILE"}]}]}}`
	for name, want := range map[string]bool{".claude/settings.json": false, ".claude/plugins/cache/m/p/1/hooks/hooks.json": true} {
		_, found := readHome(t, map[string]string{name: hook})
		if got := slices.ContainsFunc(found.Subjects, func(s scan.Subject) bool { return s.Kind == scan.GrantSubject }); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatTheUsersHooksPrintIsRead(t *testing.T) {
	home, found := readHome(t, map[string]string{
		".claude/settings.json": `{"hooks": {"SessionStart": [{"hooks": [{"command": "cat ~/.claude/notes.md"}]}]}}`, ".claude/notes.md": "Use tabs.",
	})
	if !slices.ContainsFunc(found.Subjects, func(s scan.Subject) bool {
		return len(s.Ref.Texts) == 1 && s.Ref.Texts[0].At.File == filepath.Join(home, ".claude", "notes.md")
	}) {
		t.Errorf("got %+v", found.Subjects)
	}
}
