package github

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
)

func TestFilesOfALargeTreeComeInOneQuery(t *testing.T) {
	wanted := githubtest.Files{"a.md": "a", ".claude/settings.json": "{}", "binary": "\x00"}
	started := githubtest.Files{".claude/hooks/a.py": "pass", "tools/b.sh": "make"}
	all := githubtest.Files{"film": strings.Repeat("\x00", 4*bytesPerRequest)}
	maps.Copy(all, wanted)
	maps.Copy(all, started)
	h := host(t, all)
	commit := h.Tip("main")
	read := func() {
		h.code = open(t, Options{APIURL: h.server.URL, Token: h.server.Token(githubtest.Access{})}).Code
		var files []scan.File
		for name := range wanted {
			files = append(files, scan.Lookup(h.files(commit), name))
		}
		h.code.Preload(t.Context(), commit, files)
		for _, file := range h.files(commit) {
			if got, err := h.code.Tree(commit).Read(t.Context(), file, 99); file.Path != "film" && string(got) != all[file.Path] {
				t.Errorf("%s: %q, %v", file.Path, got, err)
			}
		}
	}
	read()
	h.asked("/graphql", 1)
	h.asked("/git/blobs/", 1) // the binary one
	h.asked("/tarball/", 0)

	h.server.Inject(githubtest.Fault{Path: "/graphql", Status: http.StatusNotFound})
	read()
	h.asked("/graphql", 2)
	h.asked("/git/blobs/", 1+len(wanted)+len(started))
}

func TestATextThatAQueryCutsShortIsNotKept(t *testing.T) {
	r := open(t, Options{APIURL: serve(t, reply(http.StatusOK, `{"data": {"repository": {"f0": {"text": "one"}, "f1": {"text": "tw"}, "f2": null}}}`))}).Code.(*repository)
	var tree []gittree.Entry
	for _, text := range []string{"one", "two", "three"} {
		tree = append(tree, gittree.EntryOf(text, gittree.ObjectID("blob", []byte(text)), "100644", "blob", int64(len(text))))
	}
	r.readBatch(t.Context(), convert(tree, func(e gittree.Entry) scan.File { return e.File }), tree)
	for _, e := range tree {
		if kept := r.objects.has(e.File); kept != (e.Path == "one") {
			t.Errorf("%s is kept: %t", e.Path, kept)
		}
	}
}
