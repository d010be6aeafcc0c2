// Package forgetest is the contract that every adapter of package forge has to keep.
package forgetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"mcplatch/forge"
)

// Files are the contents of files by their paths.
type Files = map[string]string

// A Role is one of the accounts that a [Forge] acts as.
type Role bool

// Maintainer has write access to the repository, and Stranger has none.
const (
	Maintainer Role = true
	Stranger   Role = false
)

// A Forge is a public repository on a host, and the people around it. Its methods act on the
// host directly, never through the adapter.
type Forge interface {
	// Repository connects the adapter anew, as a bot that can write.
	Repository(t *testing.T) forge.Repository
	Account(who Role) forge.Account
	// Commit changes the branch main, and returns the commit.
	Commit(t *testing.T, files Files) string
	// Propose opens a pull request from the stranger's fork.
	Propose(t *testing.T, files Files) Pull
}

// A Pull is a pull request on a [Forge].
type Pull interface {
	Number() int
	Head() string
	Push(t *testing.T, files Files)
	Comment(t *testing.T, who Role, body string) (id int64)
	// Edit rewrites a comment at once, as the maintainer.
	Edit(t *testing.T, id int64, body string)
	// Review submits one as the maintainer.
	Review(t *testing.T, body string)
	// LineComments lists those that the host shows, with their places.
	LineComments(t *testing.T) []forge.LineComment
	Merge(t *testing.T)
}

const (
	configPath = ".mcp.json"
	oddPath    = `notes/a..b/café "1" #?%.md`
	emptyPath  = "notes/empty.md"
	largePath  = "notes/large.md"
	// many is more than one page of any list on a host that is set up for tests.
	many = 25
)

// A suite is one run of the contract. Its parts share one pull request, since a real host
// takes seconds to make one.
type suite struct {
	Forge
	pull        Pull
	start, base string // where the pull request left main, and where main is now
	files       Files  // of the head, beyond what the host starts a repository with
}

// Run checks an adapter against a repository in which nothing has happened yet.
func Run(t *testing.T, f Forge) {
	s := &suite{Forge: f, files: Files{configPath: config(), oddPath: "Odd.\r\n", emptyPath: "", largePath: strings.Repeat("A long text.\n", 10_000)}}
	for i := range 4 * many {
		s.files[fmt.Sprintf("src/part%d/file%d.txt", i%3, i)] = fmt.Sprintln(i)
	}
	s.start = f.Commit(t, s.files)
	s.files[configPath] = config("notes")
	s.pull = f.Propose(t, Files{configPath: s.files[configPath]})
	s.base = f.Commit(t, Files{"later.txt": "Main has moved on.\n"})

	t.Run("host", s.host)
	t.Run("pull requests", s.pulls)
	t.Run("trees", s.trees)
	t.Run("people", s.people)
	t.Run("comments", s.comments)
	t.Run("line comments", s.lineComments)
	t.Run("statuses", s.statuses)
	t.Run("label", s.label)
	t.Run("issues", s.issues)
	t.Run("history", s.history)
	t.Run("a push", s.push)
	t.Run("closing and merging", s.ending)
}

// config returns an .mcp.json with a remote server of each name. The first address is on line 4.
func config(servers ...string) string {
	entries := make([]string, len(servers))
	for i, name := range servers {
		entries[i] = fmt.Sprintf("    %q: {\n      \"url\": \"https://%s.example/mcp\"\n    }", name, name)
	}
	return "{\n  \"mcpServers\": {\n" + strings.Join(entries, ",\n") + "\n  }\n}\n"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.200v, want %.200v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wraps(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got the error %v, want %v", what, err, want)
	}
}
