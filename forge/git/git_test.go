package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/forge/git"
	"mcplatch/internal/scratchgit"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// contents lists a tree as "path=content", with "@" in place of "=" for a symlink.
func contents(t *testing.T, tree scan.Tree) []string {
	t.Helper()
	var lines []string
	for _, file := range must(tree.Files(t.Context())) {
		switch file.Mode {
		case scan.Submodule:
			lines = append(lines, file.Path+"/")
		case scan.Symlink:
			lines = append(lines, file.Path+"@"+string(must(tree.Read(t.Context(), file, 100))))
		default:
			lines = append(lines, file.Path+"="+string(must(tree.Read(t.Context(), file, 100))))
		}
	}
	return lines
}

func check(t *testing.T, what string, tree scan.Tree, want ...string) {
	t.Helper()
	if got := contents(t, tree); !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func open(t *testing.T, scratch *scratchgit.Repository, dir string) *git.Repository {
	t.Helper()
	if err := scratch.Err(); err != nil {
		t.Fatal(err)
	}
	repository := must(git.Open(t.Context(), dir))
	t.Cleanup(repository.Close)
	return repository
}

func TestChangeRunsFromTheMergeBase(t *testing.T) {
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(map[string]string{"a": "1", "gone": "1", "sub/é x": "1"})
	scratch.Git("checkout", "-b", "topic")
	scratch.Git("rm", "gone")
	_ = os.Symlink("sub/é x", filepath.Join(scratch.Dir, "link"))
	scratch.Commit(map[string]string{"a": "2"})
	scratch.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	scratch.Git("commit", "-m", "Add a submodule")
	scratch.Git("checkout", "main")
	scratch.Commit(map[string]string{"later": "1"})

	repository := open(t, scratch, filepath.Join(scratch.Dir, "sub"))
	in := must(repository.Change(t.Context(), "main", "topic"))
	check(t, "base", in.Base, "a=1", "gone=1", "later=1", "sub/é x=1")
	check(t, "merge base", in.MergeBase, "a=1", "gone=1", "sub/é x=1")
	check(t, "head", in.Head, "a=2", "link@sub/é x", "module/", "sub/é x=1")
	listed := must(must(repository.Tree(t.Context(), "topic")).Files(t.Context()))
	if want := scan.Diff(must(in.MergeBase.Files(t.Context())), listed); !slices.Equal(in.Edits, want) {
		t.Errorf("edits: got %v, want %v", in.Edits, want)
	}
}

func TestWorkingTreeIsWhatGitWouldCommit(t *testing.T) {
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(map[string]string{".gitignore": "dist", "a": "1", "gone": "1", "unstaged": "1"})
	scratch.Git("rm", "--cached", "unstaged")
	_ = os.Remove(filepath.Join(scratch.Dir, "gone"))
	scratch.Write(map[string]string{"a": "2", "new/b": "1", "dist/c": "1"})

	want := []string{".gitignore=dist", "a=2", "new/b=1", "unstaged=1"}
	check(t, "head", must(open(t, scratch, scratch.Dir).Change(t.Context(), "main", "")).Head, want...)
	check(t, "work tree", must(git.WorkTree(t.Context(), scratch.Dir)), want...)
	check(t, "ignored directory", must(git.WorkTree(t.Context(), filepath.Join(scratch.Dir, "dist"))), "c=1")
	check(t, "directory", must(git.Dir(scratch.Dir)), ".gitignore=dist", "a=2", "dist/c=1", "new/b=1", "unstaged=1")
}

func TestReadingGoesOnAfterALargeFile(t *testing.T) {
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(map[string]string{"large": strings.Repeat("x", 1<<20), "small": "1"})
	for _, tree := range []scan.Tree{must(open(t, scratch, scratch.Dir).Tree(t.Context(), "main")), must(git.Dir(scratch.Dir))} {
		files := must(tree.Files(t.Context()))
		if _, err := tree.Read(t.Context(), files[0], 10); !errors.Is(err, scan.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
		if got := must(tree.Read(t.Context(), files[1], 1)); string(got) != "1" {
			t.Errorf("got %q", got)
		}
	}
}

// A refusal ends the git process under the reads that are waiting behind it.
func TestEachOfManyReadersGetsItsOwnFile(t *testing.T) {
	scratch, texts := scratchgit.New(t.TempDir()), map[string]string{}
	for i := range 100 {
		texts[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintln(i), i*i*4)
	}
	scratch.Commit(texts)
	tree := must(open(t, scratch, scratch.Dir).Tree(t.Context(), "main"))
	const limit = 100_000
	var readers sync.WaitGroup
	for _, file := range must(tree.Files(t.Context())) {
		readers.Go(func() {
			got, err := tree.Read(t.Context(), file, limit)
			if want := texts[file.Path]; errors.Is(err, scan.ErrTooLarge) != (len(want) > limit) || len(want) <= limit && string(got) != want {
				t.Errorf("%s: %d bytes, %v", file.Path, len(got), err)
			}
		})
	}
	readers.Wait()
}

func TestRevisions(t *testing.T) {
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(map[string]string{"a": "1"})
	scratch.Git("tag", "-a", "-m", "First", "v1")
	scratch.Commit(map[string]string{"a": "2"})
	repository := open(t, scratch, scratch.Dir)
	for _, revision := range []string{"--all", "", "absent", "absent 12", "main\nmain", "main ", "main:a", "main^{tree}", "main@{upstream}", "main~9", "v1..main"} {
		if _, err := repository.Change(t.Context(), revision, ""); !errors.Is(err, git.ErrNoRevision) {
			t.Errorf("%q: got %v", revision, err)
		}
	}
	for _, revision := range []string{"v1", "main~1", "HEAD^", "refs/tags/v1"} {
		check(t, revision, must(repository.Tree(t.Context(), revision)), "a=1")
	}
}

func TestTheMergeBaseKeepsWhatTheBaseHasSinceReplaced(t *testing.T) {
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(map[string]string{"a": "1", "b/c": "1", "d": "1", "gone": "1"})
	scratch.Git("branch", "topic")
	scratch.Git("rm", "-r", "b", "d", "gone")
	scratch.Commit(map[string]string{"a": "2", "b": "2", "d/e": "2"})
	in := must(open(t, scratch, scratch.Dir).Change(t.Context(), "main", "topic"))
	check(t, "merge base", in.MergeBase, "a=1", "b/c=1", "d=1", "gone=1")
}

func TestATouchedFileIsNoEdit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Setenv("GIT_DEFAULT_HASH", format)
		scratch := scratchgit.New(t.TempDir())
		scratch.Commit(map[string]string{"edited": "1", "touched": "1"})
		scratch.Write(map[string]string{"edited": "2"})
		if err := os.Chtimes(filepath.Join(scratch.Dir, "touched"), time.Time{}, time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
		edits := must(open(t, scratch, scratch.Dir).Change(t.Context(), "main", "")).Edits
		if len(edits) != 1 || edits[0].After.Path != "edited" {
			t.Errorf("%s: got %v", format, edits)
		}
	}
}

func TestALongListingIsWhole(t *testing.T) {
	scratch, files := scratchgit.New(t.TempDir()), map[string]string{}
	for i := range 400 {
		files[fmt.Sprint(strings.Repeat("n", i%200), " ", i)] = "1"
	}
	scratch.Commit(files)
	listed := contents(t, must(open(t, scratch, scratch.Dir).Tree(t.Context(), "main")))
	if want := contents(t, must(git.Dir(scratch.Dir))); !slices.Equal(listed, want) {
		t.Errorf("the listing of %d files differs from the %d on disk", len(listed), len(want))
	}
}

// Among hundreds of skills, each that starts the edited script is found, on both sides of one that is too large to read.
func TestManySkillsAreSearchedTogether(t *testing.T) {
	const hook = "---\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: sh tools/a.sh %d}\n---\n"
	files, starting := map[string]string{"tools/a.sh": "make\n"}, []int{0, 59, 60, 149, 299}
	skill := func(i int) string { return fmt.Sprintf(".claude/skills/s%03d/SKILL.md", i) }
	for i := range 300 {
		files[skill(i)] = strings.Repeat("Run the tests.\n", i*7%100)
	}
	files[skill(200)] = strings.Repeat("\n", 17<<20)
	for _, i := range starting {
		files[skill(i)] = fmt.Sprintf(hook, i)
	}
	scratch := scratchgit.New(t.TempDir())
	scratch.Commit(files)
	scratch.Write(map[string]string{"tools/a.sh": "make all\n"})
	in := must(open(t, scratch, scratch.Dir).Change(t.Context(), "main", ""))
	var got, want []string
	for _, subject := range must(gate.Collect(t.Context(), in, must(gate.LoadPolicy(t.Context(), in)))).Judged() {
		got = append(got, subject.Ref.At.File)
	}
	for _, i := range starting {
		want = append(want, skill(i))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
