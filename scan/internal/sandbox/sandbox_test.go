package sandbox

import (
	"errors"
	"slices"
	"testing"

	"mcplatch/scan"
)

func TestOnlyPlainPackagesAreAccepted(t *testing.T) {
	plain := [][3]string{
		{"npm", "notes", ""}, {"npm", "@acme/notes-mcp", "1.2.3-beta.1"}, {"npm", "notes", "^1.2 || >=2"}, {"npm", "notes.js", "next"},
		{"pypi", "notes_mcp", ""}, {"pypi", "notes[cli]", "1.2"}, {"pypi", "notes", ">=1, <2"}, {"pypi", "notes", "latest"},
	}
	for _, p := range plain {
		if _, err := fetcherFor(scan.Package{Registry: p[0], Name: p[1], Version: p[2]}); err != nil {
			t.Errorf("%q: %v", p, err)
		}
	}
	refused := [][3]string{
		{"oci", "notes", ""}, {"git", "notes", ""}, {"npm", "", ""}, {"npm", "--registry=x", ""}, {"npm", "acme/notes", ""},
		{"npm", "../notes", ""}, {"npm", "@acme/../notes", ""}, {"npm", "notes", "npm:other@1"}, {"npm", "notes", "github:a/b"},
		{"npm", "notes", "a/b"}, {"npm", "notes", "file:."}, {"npm", "notes", "."}, {"npm", "notes", "local.tgz"},
		{"npm", "notes", "https://files.example/a"}, {"npm", "notes", "${VERSION}"}, {"npm", "notes\n", ""},
		{"pypi", "-r", ""}, {"pypi", "./notes", ""}, {"pypi", "notes-1-py3-none-any.whl", ""}, {"pypi", "notes.zip[a]", ""},
		{"pypi", "notes @ https://files.example/a", ""}, {"pypi", "notes", "1; os_name=='posix'"}, {"pypi", "notes", "1.tar.gz"},
		{"pypi", "git+https://git.example/a", ""},
	}
	for _, p := range refused {
		if _, err := fetcherFor(scan.Package{Registry: p[0], Name: p[1], Version: p[2]}); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%q: got %v", p, err)
		}
	}
}

func TestNothingIsFetchedWithoutIsolation(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Prepare(t.Context(), scan.Package{Registry: "npm", Name: "notes"}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestNamedDirectoriesGetStandIns(t *testing.T) {
	got := namedDirs([]string{
		"/Users/me/notes", "./docs", "~/Desktop", "${workspaceFolder}", ".", "/", "~", "/home", "~/.ssh", "/proc/sys", "/app/x",
		"/usr/bin", "../../etc", "/data/db.sqlite", "--root", "stdio",
	})
	want := []string{"/Users/me/notes", "/home/user/Desktop", "/workspace/${workspaceFolder}", "/workspace/docs"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRepositorySettingsDoNotReachNPM(t *testing.T) {
	got := npmEnvironment([]string{"npm_execpath=/npm", "npm_config_registry=repository", "NPM_CONFIG_REGISTRY=own", "NODE_OPTIONS=-r x"})
	if !slices.Equal(got, []string{"NPM_CONFIG_REGISTRY=own"}) {
		t.Errorf("got %q", got)
	}
}
