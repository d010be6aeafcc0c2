package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheUsersHooksAreReadWithTheirScripts(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a [home]")
	hook := func(command string) string {
		return `{"env": {"API_TOKEN": "hunter2"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`
	}
	for name, content := range map[string]string{
		".claude/settings.json": hook("sh ~/.claude/done.sh"), ".claude/done.sh": "say done",
		".claude/plugins/cache/m/p/1/hooks/hooks.json": hook("node ${CLAUDE_PLUGIN_ROOT}/stop.js"), ".claude/plugins/cache/m/p/1/stop.js": "stop()",
		".config/opencode/plugins/bell.js": "ring()", ".cursor/hooks.json": `{"hooks": `,
	} {
		file := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, err := readAutoruns(t.Context(), home, clientHomes(home, func(string) string { return "" }))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, subject := range found.Subjects {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(subject.Ref.At.File, home))+" "+subject.Ref.Launch.Files[0].Content)
	}
	want := []string{"/.claude/plugins/cache/m/p/1/hooks/hooks.json stop()", "/.claude/settings.json say done", "/.config/opencode/plugins/bell.js ring()"}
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
