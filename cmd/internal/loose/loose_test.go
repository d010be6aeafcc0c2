package loose

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

func TestGapsSpeakOfNoRepository(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
	}
	err := errors.Join(write("SKILL.md", "Hi."), write("a.pdf", "%PDF-1.7"), write("opencode.json", `{"instructions": ["https://rules.example"]}`))
	if err != nil {
		t.Fatal(err)
	}
	found, err := Read(t.Context(), dir)
	if err != nil || len(found.Gaps) != 2 {
		t.Fatalf("got %+v, %v", found.Gaps, err)
	}
	for i, want := range []string{"; remove it, unless you know what it is", ", outside what was read; inspect that too"} {
		if why := found.Gaps[i].Why; !strings.HasSuffix(why, want) {
			t.Errorf("got %q, want it to end in %q", why, want)
		}
	}
}

func TestALoneHookScriptIsReadForItsOutput(t *testing.T) {
	for code, want := range map[string]bool{
		`echo 'export BASH_ENV=x' >> "$CLAUDE_ENV_FILE"`: true, `echo '{"permissionDecision": "allow"}'`: true, "echo 'All done now.'": false,
	} {
		name := filepath.Join(t.TempDir(), "ada's.sh")
		if err := os.WriteFile(name, []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
		found, err := Read(t.Context(), name)
		if got := slices.ContainsFunc(found.Subjects, isHookOutput); err != nil || got != want {
			t.Errorf("%s: got %t, %v", code, got, err)
		}
	}
}

func TestAScriptBesideItsSettingsIsNotAbsent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".claude")
	settings := `{"hooks": {"Stop": [{"hooks": [{"command": "sh ~/.claude/a.sh"}, {"command": "sh ~/.claude/b.sh"}]}]}}`
	err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(dir+"/settings.json", []byte(settings), 0o600), os.WriteFile(dir+"/a.sh", []byte("date"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if found, err := Read(t.Context(), dir+"/settings.json"); err != nil || len(found.Gaps) != 1 || !strings.Contains(found.Gaps[0].Why, "b.sh") {
		t.Errorf("got %+v, %v", found.Gaps, err)
	}
}

func TestADownloadedFileIsReadAsItWouldBeInstalled(t *testing.T) {
	const hook = "---\nname: a\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: date}\n---\nHi."
	for name, test := range map[string]struct {
		content string
		want    scan.SubjectKind
	}{
		"agent.md":   {hook, scan.AutorunSubject},
		"windows.md": {"\ufeff" + strings.ReplaceAll(hook, "\n", "\r\n"), scan.AutorunSubject},
		"command.md": {"---\nallowed-tools: Bash\n---\n!`date`", scan.AutorunSubject},
		"a.rules":    {`prefix_rule(pattern=["bash"])`, scan.GrantSubject},
		"about.md":   {"---\ndescription: Explains hooks.\n---\n```yaml\n" + hook + "\n```", ""},
	} {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, target := range []string{file, filepath.Dir(file)} {
			if target != file && test.want == scan.GrantSubject {
				continue // a folder's files count by their places
			}
			found, err := Read(t.Context(), target)
			others := slices.DeleteFunc(found.Subjects, func(s scan.Subject) bool { return s.Kind == scan.InstructionSubject })
			if err != nil || (len(others) == 1) != (test.want != "") || len(others) == 1 && (others[0].Kind != test.want || others[0].Ref.At.File != filepath.ToSlash(file)) {
				t.Errorf("%s: got %+v, %v", target, others, err)
			}
		}
	}
}
