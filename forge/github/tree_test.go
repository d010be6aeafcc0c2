package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// A hosted repository is one on the fake GitHub, with a client for it.
type hosted struct {
	*githubtest.Repo
	t      *testing.T
	server *githubtest.Server
	code   forge.Code
}

func host(t *testing.T, files githubtest.Files) hosted {
	server := githubtest.New(t)
	code := open(t, Options{APIURL: server.URL, Token: server.Token(githubtest.Access{}), MaxWait: -1}).Code
	return hosted{server.Repo("acme/app", files), t, server, code}
}

func (h hosted) files(commit string) []scan.File {
	h.t.Helper()
	files, err := h.code.Tree(commit).Files(h.t.Context())
	if err != nil {
		h.t.Fatal(err)
	}
	return files
}

// holds reads every file of a commit, and fails unless they are the ones given.
func (h hosted) holds(commit string, want githubtest.Files) {
	h.t.Helper()
	files := h.files(commit)
	if len(files) != len(want) {
		h.t.Errorf("%d files, want %d", len(files), len(want))
	}
	for _, file := range files {
		if got, err := h.code.Tree(commit).Read(h.t.Context(), file, 1<<20); string(got) != want[file.Path] || err != nil {
			h.t.Errorf("%s: %q, %v", file.Path, got, err)
		}
	}
}

// asked fails unless so many requests have had part in their path.
func (h hosted) asked(part string, want int) {
	h.t.Helper()
	requests := slices.DeleteFunc(h.server.Requests(), func(r githubtest.Request) bool { return !strings.Contains(r.Path, part) })
	if len(requests) != want {
		h.t.Errorf("%d requests for %s, want %d", len(requests), part, want)
	}
}

func notes(count int) githubtest.Files {
	files := githubtest.Files{}
	for i := range count {
		files[fmt.Sprintf("docs/part%d/note%d.md", i%4, i)] = fmt.Sprintf("Note %d\n", i)
	}
	return files
}

func TestLinksAndSubmodulesAreNotFollowed(t *testing.T) {
	commit := strings.Repeat("a", 40)
	h := host(t, githubtest.Files{"a/é #?.md": "text", "a.link": githubtest.Symlink("a/é #?.md"), "vendor": githubtest.Submodule(commit)})
	files := h.files(h.Tip("main"))
	if files[0].Mode != scan.Symlink || files[1].Path != "a/é #?.md" || files[2].Mode != scan.Submodule {
		t.Errorf("the files are %+v", files)
	}
	h.holds(h.Tip("main"), githubtest.Files{"a/é #?.md": "text", "a.link": "a/é #?.md", "vendor": commit})
	h.asked("/git/trees/", 1)
}

func TestATreeThatIsCutShortIsWalked(t *testing.T) {
	h := host(t, notes(20))
	h.Configure(githubtest.Settings{TreeLimit: 8})
	h.holds(h.Tip("main"), notes(20))
	h.asked("/git/trees/", 8) // twice each for the top and docs, and once for each part

	h.files(h.Commit("main", githubtest.Files{"README.md": "# App\n"}))
	h.asked("/git/trees/", 10) // docs is as it was
}

func TestPartOfATreeNeverPassesForAllOfIt(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) {
		reply(200, fmt.Sprintf(`{"truncated": %v, "tree": [{"path": "d", "type": "tree", "sha": "abc"}]}`, r.URL.Query().Has("recursive")))(w, r)
	}
	for want, handler := range map[string]http.HandlerFunc{
		"more entries than GitHub will list": reply(200, `{"sha": "abc", "truncated": true, "tree": []}`),
		"holds no tree":                      reply(200, `{}`),
		"too large to list in 200 requests":  endless,
	} {
		files, err := open(t, Options{APIURL: serve(t, handler)}).Code.Tree("abc").Files(t.Context())
		if files != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, %v; want %q", files, err, want)
		}
	}
}

func TestPartOfAFileNeverPassesForAllOfIt(t *testing.T) {
	listing := reply(200, `{"tree": [{"path": "a", "type": "blob", "sha": "def", "size": 4}]}`)
	for blob, want := range map[string]string{
		`{"encoding": "base64", "content": "dGV4\ndA==\n"}`: "text",
		`{"encoding": "utf-8", "content": "text"}`:          "text",
		`{"encoding": "utf-8", "content": "te"}`:            "reading a: GitHub sent 2 of its 4 bytes",
		`{"encoding": "utf-8", "content": "more text"}`:     "a: " + scan.ErrTooLarge.Error(),
		`{}`: "reading a: GitHub's reply holds no content",
	} {
		tree := open(t, Options{APIURL: play(t, listing, reply(200, blob)).url}).Code.Tree("abc")
		got, err := tree.Read(t.Context(), scan.File{Path: "a", ID: "def"}, 5)
		if err != nil {
			got = append(got, err.Error()...)
		}
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", blob, got, want)
		}
	}
}

func TestReadersShareOneRequestButNotItsBytes(t *testing.T) {
	h := host(t, githubtest.Files{"a": "text"})
	tree, file := h.code.Tree(h.Tip("main")), h.files(h.Tip("main"))[0]
	h.server.Inject(githubtest.Fault{Path: "/git/blobs/", Status: http.StatusBadGateway, Times: 1})
	if _, err := tree.Read(t.Context(), file, 9); err == nil {
		t.Error("a failed read passes")
	}
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			content, err := tree.Read(t.Context(), file, 9)
			if string(content) != "text" {
				t.Errorf("read %q, %v", content, err)
			}
			clear(content)
		})
	}
	readers.Wait()
	h.asked("/git/blobs/", 2) // the failure is not kept
}
