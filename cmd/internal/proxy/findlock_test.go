package proxy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALockIsFoundUpwardsWithinTheRepository(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"lock", "outer", "repo/.git/HEAD", "repo/lock", "repo/a/b/x", "repo/own/lock", "repo/own/c/x", "public/loose/x"} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(filepath.Join(top, "public"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ from, name, want string }{
		{"repo", "lock", "lock"},
		{"repo/a/b", "lock", filepath.Join(top, "repo/lock")},
		{"repo/a/b", "../lock", filepath.Join(top, "repo/lock")},
		{"repo/own/c", "lock", filepath.Join(top, "repo/own/lock")},
		{"repo", "../../lock", "lock"},
		{"repo", "../../absent", "../../absent"},
		{"repo/a/b", "outer", "outer"},
		{"public/loose", "lock", "lock"},
	} {
		t.Chdir(filepath.Join(top, test.from))
		if got := FindLock(test.name); got != test.want {
			t.Errorf("%s from %s: got %s, want %s", test.name, test.from, got, test.want)
		}
	}
}
