// Package external finds what the tests under the build tag "external" need
// from outside the repository. .ci/run installs all of it. A missing piece
// fails the test, so that no check is ever skipped unnoticed.
package external

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	return path
}

// WithoutData reports whether the caller has said that the reference data cannot be had, as in
// the project's GitHub workflow.
func WithoutData() bool { return os.Getenv("MCPLATCH_TEST_DATA") == "none" }

// Data returns the path of a file or directory of the reference data. It skips the test
// only if [WithoutData].
func Data(t testing.TB, name string) string {
	t.Helper()
	if WithoutData() {
		t.Skip("MCPLATCH_TEST_DATA is none")
	}
	return under(t, "MCPLATCH_TEST_DATA", name)
}

// NodeModule returns the path of a file in the packages of testdata/npm, such
// as ".bin/mcp-server-everything". An empty name gives node_modules itself.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return under(t, "MCPLATCH_TEST_NODE_MODULES", name)
}

// Skills returns the folder with the Markdown of the packages in testdata/skills.txt.
func Skills(t testing.TB) string {
	t.Helper()
	return under(t, "MCPLATCH_TEST_SKILLS", "")
}

func under(t testing.TB, variable, name string) string {
	t.Helper()
	root := os.Getenv(variable)
	if root == "" {
		t.Fatalf("%s is not set; .ci/run sets it", variable)
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}
