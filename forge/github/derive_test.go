package github

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// compared commits a change, and reads both commits as a review does.
func (h hosted) compared(change githubtest.Files) (head string, files []scan.File) {
	h.t.Helper()
	base := h.Tip("main")
	head = h.Commit("main", change)
	if _, err := h.code.Compare(h.t.Context(), base, head); err != nil {
		h.t.Fatal(err)
	}
	h.files(base)
	return head, h.files(head)
}

func TestAHeadIsListedOnlyIfTheComparisonLeavesDoubt(t *testing.T) {
	base := githubtest.Files{"link": githubtest.Symlink("a"), "vendor": githubtest.Submodule(strings.Repeat("a", 40)), "plain": "text"}
	maps.Copy(base, notes(4))
	for name, c := range map[string]struct {
		change   githubtest.Files
		listings int
	}{
		"an edit":                     {githubtest.Files{"plain": "more"}, 1},
		"new and removed files":       {githubtest.Files{"docs/new/a.md": "a", "docs.png": "\x00", "docs/part1/note1.md": githubtest.Deleted}, 1},
		"a move":                      {githubtest.Files{"plain": githubtest.Deleted, "plain/moved": "text"}, 1},
		"an edited link and module":   {githubtest.Files{"link": githubtest.Symlink("b"), "vendor": githubtest.Submodule(strings.Repeat("b", 40))}, 1},
		"new programs":                {githubtest.Files{"run": githubtest.Executable("#!/bin/sh\n"), "lib.sh": "a=1\n", "a.txt": "a"}, 1},
		"a shebang without the bit":   {githubtest.Files{"run": "#!/bin/sh\n"}, 1},
		"a compiled program":          {githubtest.Files{"run": githubtest.Executable("\x00")}, 1},
		"a new mode":                  {githubtest.Files{"plain": githubtest.Executable("text")}, 1},
		"modes that no guess fits":    {githubtest.Files{"a": githubtest.Executable("a"), "b": "b"}, 2},
		"a new link":                  {githubtest.Files{".mcp.json": githubtest.Symlink("plain")}, 2},
		"a file that becomes a link":  {githubtest.Files{"plain": githubtest.Symlink("text")}, 2},
		"more files than it will say": {notes(320), 2},
	} {
		t.Run(name, func(t *testing.T) {
			h := host(t, base)
			head, got := h.compared(c.change)
			h.asked("/git/trees/", c.listings)
			h.code = open(t, Options{APIURL: h.server.URL, Token: h.server.Token(githubtest.Access{})}).Code
			if want := h.files(head); !slices.Equal(got, want) {
				t.Errorf("the files are %v, want %v", got, want)
			}
		})
	}
}

func TestAChangedFileOfUnknownSizeIsNotDownloadedPastTheLimit(t *testing.T) {
	h := host(t, githubtest.Files{"a": "text"})
	head, files := h.compared(githubtest.Files{"large": strings.Repeat("\x00", 100)})
	if _, err := h.code.Tree(head).Read(t.Context(), scan.Lookup(files, "large"), 99); !errors.Is(err, scan.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	h.asked("/git/blobs/", 0)
}
