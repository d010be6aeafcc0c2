package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/scratchgit"
)

func TestBadRequestsAreExplained(t *testing.T) {
	repository := scratchgit.New(t.TempDir())
	repository.Commit(map[string]string{"scripts/source-digest.sh": "echo 1"})
	repository.Write(map[string]string{"stray.go": ""})
	must(t, repository.Err())
	for want, o := range map[string]options{
		"not a version":   {version: "../1.0", targets: host},
		"-url":            {version: "v1.0.0", targets: host, url: "example.com"},
		"-targets":        {version: "v1.0.0", targets: "linux"},
		"commit or stash": {version: "v1.0.0", targets: host},
	} {
		if err := release(repository.Dir, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestVerifyNamesWhatDiffers(t *testing.T) {
	dir := t.TempDir()
	must(t, lockFile{"version v1.0.0", "a.zip 11"}.write(dir))
	must(t, lockFile{"a.zip 11"}.verify(dir))
	if err := (lockFile{"a.zip 1"}).verify(dir); err == nil || !strings.Contains(err.Error(), `"a.zip 1"`) {
		t.Errorf("got %v", err)
	}
}

func TestArchivesDependOnContentsAlone(t *testing.T) {
	contents := files{"mcplatch.exe": []byte("binary"), "licenses/a/LICENSE": []byte("terms"), "b": nil, "c": nil, "d": nil}
	for _, pack := range []func() ([]byte, error){contents.tarGz, contents.zip} {
		first, err := pack()
		must(t, err)
		for range 10 {
			if again, _ := pack(); !bytes.Equal(first, again) {
				t.Fatal("two archives of the same files differ")
			}
		}
	}
	packed, _ := contents.zip()
	unpacked, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	must(t, err)
	if terms, err := fs.ReadFile(unpacked, "licenses/a/LICENSE"); string(terms) != "terms" {
		t.Errorf("read %q, %v", terms, err)
	}
}

func TestLicencesOfAPackageAndItsModule(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"LICENSE.md", "NOTICE", "README.md", "license.go", "used/SQLITE-LICENSE", "unused/LICENSE"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), nil, 0o644))
	}
	found := files{}
	_, err := found.addLicences("m", root, filepath.Join(root, "used"))
	must(t, err)
	want := []string{"licenses/m/LICENSE.md", "licenses/m/NOTICE", "licenses/m/used/SQLITE-LICENSE"}
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyNamesUnderTheReleasersScopeAreFetched(t *testing.T) {
	manifestOf := func(scope string) (m manifest) {
		starter, err := npmPackages{scope, "v1.2.3"}.main([]string{"windows/amd64"})
		must(t, err)
		unzipped, err := gzip.NewReader(bytes.NewReader(starter.data))
		must(t, err)
		for archive := tar.NewReader(unzipped); ; {
			header, err := archive.Next()
			if must(t, err); header.Name == "package/package.json" {
				must(t, json.NewDecoder(archive).Decode(&m))
				return m
			}
		}
	}
	if m := manifestOf(""); !m.Private || len(m.Optional) > 0 {
		t.Errorf("without a scope: %+v", m)
	}
	if m := manifestOf("@acme"); m.Private || m.Name != "@acme/mcplatch" || !maps.Equal(m.Optional, map[string]string{"@acme/mcplatch-win32-x64": "1.2.3"}) {
		t.Errorf("with a scope: %+v", m)
	}
}
