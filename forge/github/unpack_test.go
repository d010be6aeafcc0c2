package github

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/forge/internal/gittree"
)

// unpacked proposes a change, and reads it as far as a review does before it lists the trees.
func (h hosted) unpacked(change githubtest.Files) (base, head string) {
	h.t.Helper()
	r, ctx := h.code.(*repository), h.t.Context()
	pull, err := r.Get(ctx, h.Open(githubtest.Proposal{Author: "stranger", Fork: true, Files: change}).Number)
	if err == nil {
		_, err = r.Compare(ctx, pull.Base, pull.Head)
	}
	if err != nil {
		h.t.Fatal(err)
	}
	r.Unpack(ctx, pull.Head)
	return pull.Base, pull.Head
}

func TestAnArchiveStandsForTheListingsThatItProves(t *testing.T) {
	long := strings.Repeat("# A line.\n", 50)
	for name, c := range map[string]struct {
		base, change       githubtest.Files
		archives, listings int
	}{
		"an edit":           {nil, nil, 1, 0},
		"a new link":        {nil, githubtest.Files{"b": githubtest.Symlink("a.py")}, 1, 0},
		"a config":          {nil, githubtest.Files{".mcp.json": "{}"}, 0, 1},
		"a move":            {githubtest.Files{"b": "b"}, githubtest.Files{"b": githubtest.Deleted, "c/b": "b"}, 1, 0},
		"a removed program": {githubtest.Files{"b": githubtest.Executable("#!/bin/sh\n")}, githubtest.Files{"b": githubtest.Deleted}, 1, 0},
		"an edited image":   {githubtest.Files{"b": "\x00a"}, githubtest.Files{"b": "\x00b"}, 1, 1},
		"a removed link":    {githubtest.Files{"b": githubtest.Symlink("a.py")}, githubtest.Files{"b": githubtest.Deleted}, 1, 1},
		"a new submodule":   {nil, githubtest.Files{".claude": githubtest.Submodule(strings.Repeat("a", 40))}, 1, 2},
		"a large history":   {githubtest.Files{"b": strings.Repeat("\x00", 5<<20)}, nil, 0, 1},
		"nothing to read":   {nil, githubtest.Files{"a.py": long + "a = 1\n", "b.png": "\x00"}, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			before, change := githubtest.Files{"a.py": long + "a = 1\n"}, githubtest.Files{"a.py": long + "a = 2\n"}
			maps.Copy(before, c.base)
			maps.Copy(change, c.change)
			h := host(t, before)
			base, head := h.unpacked(change)
			gotBase, gotHead := h.files(base), h.files(head)
			h.asked("/tarball/", c.archives)
			h.asked("/git/trees/", c.listings)
			h.code = open(t, Options{APIURL: h.server.URL, Token: h.server.Token(githubtest.Access{})}).Code
			if !slices.Equal(gotBase, h.files(base)) || !slices.Equal(gotHead, h.files(head)) {
				t.Errorf("the files go from %v to %v, want from %v to %v", gotBase, gotHead, h.files(base), h.files(head))
			}
		})
	}
}

func TestAnArchiveThatHidesAFileIsNoListing(t *testing.T) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	// GitHub's archives start so.
	for _, header := range []*tar.Header{
		{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "abc"}},
		{Typeflag: tar.TypeDir, Name: "acme-app-abc/"},
		{Name: "acme-app-abc/a.py", Mode: 0o664},
	} {
		if err := archive.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	empty := gittree.ObjectID("blob", nil)
	shown, hidden := gittree.EntryOf("a.py", empty, "100644", "blob", 0), gittree.EntryOf(".mcp.json", empty, "100644", "blob", 0)
	for whole, entries := range map[bool][]gittree.Entry{true: {shown}, false: {shown, hidden}} {
		r := open(t, Options{APIURL: serve(t, reply(http.StatusOK, packed.String()))}).Code.(*repository)
		r.small.Store(true)
		r.objects.deltas.Keep("abc", []delta{{treeID: gittree.TreeID(entries), files: []changedFile{{after: "a.py", blob: empty}}}}, 1)
		r.Unpack(t.Context(), "abc")
		if _, listed := r.objects.listings.Get("abc"); listed != whole {
			t.Errorf("the archive is whole: %t; it is taken for the listing: %t", whole, listed)
		}
	}
}
