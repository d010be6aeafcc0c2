package loose

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
