package patch

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestUndoReversesGitsDiffs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"", "a", "b", "-c", "+d", "@@ -1 +1 @@", "e\r", "f", "g"}
	before, after := filepath.Join(t.TempDir(), "before"), filepath.Join(t.TempDir(), "after")
	for range 30 {
		var old, updated strings.Builder
		for range 40 {
			line, fate := words[random.IntN(len(words))]+"\n", random.IntN(20)
			if fate != 0 {
				old.WriteString(line)
			}
			if fate != 1 {
				updated.WriteString(line)
			}
		}
		if os.WriteFile(before, []byte(old.String()), 0o600) != nil || os.WriteFile(after, []byte(updated.String()), 0o600) != nil {
			t.Fatal("cannot write the files")
		}
		diff, _ := exec.Command("git", "diff", "--no-index", "--no-color", before, after).Output() // exits with 1
		if got, ok := Parse(string(diff)).Undo(updated.String()); !ok || got != old.String() {
			t.Fatalf("undoing\n%s\ngave %q, want %q", diff, got, old.String())
		}
	}
}

func TestShowsAndFit(t *testing.T) {
	p := Parse("@@ -4,2 +4,3 @@ heading\n a\n+b\n c\n\\ No newline at end of file")
	for line, want := range map[int]bool{3: false, 4: true, 6: true, 7: false} {
		if p.Shows(line) != want {
			t.Errorf("Shows(%d) = %v", line, !want)
		}
	}
	if _, ok := p.Undo("1\n2\n3\na\nother\nc"); ok {
		t.Error("hunks of another file fit")
	}
}

func FuzzUndo(f *testing.F) {
	f.Add("@@ -1 +1,2 @@\n a\n+b", "a\nb\n")
	f.Add("@@ -1 +-5 @@\n-a", "")
	f.Fuzz(func(t *testing.T, hunks, after string) {
		if before, ok := Parse(hunks).Undo(after); ok && len(before) > len(hunks)+len(after) {
			t.Errorf("%d bytes from nowhere", len(before))
		}
	})
}
