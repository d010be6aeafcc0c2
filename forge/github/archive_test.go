package github

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func TestAnArchiveIsFetchedOnlyWhereItPays(t *testing.T) {
	for count, archives := range map[int]int{fewFiles - 1: 0, fewFiles: 1, manyFiles: 1} {
		h := host(t, notes(count))
		commit, single := h.Tip("main"), count*(1-archives)
		for range 2 {
			if missing := h.code.Preload(t.Context(), commit, h.files(commit)); len(missing) != single {
				t.Errorf("%d of %d files are missing", len(missing), count)
			}
		}
		h.holds(commit, notes(count))
		h.asked("/tarball/", archives)
		h.asked("/git/blobs/", single)
	}
}

func TestWithoutAnArchiveFilesAreReadOneByOne(t *testing.T) {
	// A host that has no archives is not asked again.
	for status, attempts := range map[int]int{http.StatusNotFound: 1, http.StatusBadGateway: 2} {
		h := host(t, notes(fewFiles))
		h.server.Inject(githubtest.Fault{Path: "/tarball/", Status: status})
		commit := h.Tip("main")
		for range 2 {
			if missing := h.code.Preload(t.Context(), commit, h.files(commit)); len(missing) != fewFiles {
				t.Errorf("%d: %d files are missing", status, len(missing))
			}
		}
		h.holds(commit, notes(fewFiles))
		h.asked("/tarball/", attempts)
	}
}

func TestOnlyWholeAndTrueFilesAreTakenFromAnArchive(t *testing.T) {
	var files []scan.File
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for i := range manyFiles {
		content := fmt.Appendf(nil, "Note %02d\n", i)
		header := &tar.Header{Name: fmt.Sprint("acme-app-abc/", i), Size: int64(len(content))}
		files = append(files, scan.File{Path: fmt.Sprint(i), ID: new(objects).keepContent(content)})
		switch i {
		case 0:
			content[0] = 'V' // as export-subst rewrites a file
		case 1:
			continue // as export-ignore leaves one out
		case manyFiles - 1:
			content = content[:3] // the download breaks off
		}
		err := archive.WriteHeader(header)
		if _, failure := archive.Write(content); errors.Join(err, failure) != nil {
			t.Fatal(err, failure)
		}
	}
	if err := compressor.Close(); err != nil {
		t.Fatal(err)
	}
	missing := open(t, Options{APIURL: serve(t, reply(http.StatusOK, packed.String()))}).Code.Preload(t.Context(), "abc", files)
	if want := []scan.File{files[0], files[1], files[manyFiles-1]}; fmt.Sprint(missing) != fmt.Sprint(want) {
		t.Errorf("missing %v, want %v", missing, want)
	}
}

func TestReadsThatNobodyForesawComeFromTheArchive(t *testing.T) {
	many := notes(maxSingleReads + 2)
	h := host(t, many)
	readAll := func() (err error) {
		tree := h.code.Tree(h.Tip("main"))
		for _, file := range h.files(h.Tip("main")) {
			var content []byte
			if content, err = tree.Read(t.Context(), file, 99); err != nil || string(content) != many[file.Path] {
				return fmt.Errorf("%s: %q, %w", file.Path, content, err)
			}
		}
		return nil
	}
	mend := h.server.Inject(githubtest.Fault{Path: "/tarball/", Status: http.StatusBadGateway})
	if err := readAll(); !strings.Contains(fmt.Sprint(err), "too many to read one by one") {
		t.Errorf("with no archive: %v", err)
	}
	h.asked("/tarball/", maxArchives)
	h.asked("/git/blobs/", maxSingleReads)

	mend()
	h.code = open(t, Options{APIURL: h.server.URL, Token: h.server.Token(githubtest.Access{})}).Code
	if err := readAll(); err != nil {
		t.Error(err)
	}
	h.asked("/tarball/", maxArchives+1)
	h.asked("/git/blobs/", maxSingleReads+fewFiles)
}
