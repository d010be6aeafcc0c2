package patch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/scratchgit"
)

func TestSplitReadsWhatGitWrites(t *testing.T) {
	const lookalike = "diff --git a/x b/x\n--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n"
	repo := scratchgit.New(t.TempDir())
	repo.Commit(map[string]string{"edited": "-- /dev/null\nold\n", "deleted": "gone\n", "moved": "the same text\n"})
	repo.Git("mv", "moved", "renamed")
	if err := os.Remove(filepath.Join(repo.Dir, "deleted")); err != nil {
		t.Fatal(err)
	}
	after := map[string]string{"a b": "blank\n", "binary": "\x00", "café": "quoted\r\n", "edited": "++ b/y\n", "lookalike": lookalike}
	repo.Commit(after)
	diff := repo.Git("diff", "HEAD~", "HEAD")
	if repo.Err() != nil {
		t.Fatal(repo.Err())
	}
	var got []string
	for _, file := range Split(diff) {
		got = append(got, fmt.Sprint(file.Path, " ", file.Added))
		if _, text := Parse(file.Hunks).Sides(); text+"\n" != after[file.Path] {
			t.Errorf("%s holds %q", file.Path, text)
		}
	}
	if want := "a b true, café true, edited false, lookalike true"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("diff --git a/a b/a\n--- /dev/null\n+++ \"b/\\303\"\t\n@@ -0,0 +1 @@\n+a\n")
	f.Fuzz(func(t *testing.T, diff string) {
		for _, file := range Split(diff) {
			if !strings.Contains(diff, file.Hunks) {
				t.Errorf("%q is not part of the diff", file.Hunks)
			}
		}
	})
}
