// Package compat_test holds mcplatch to its releases: what users stored with one
// still opens, and what they wrote against one still works. The tests use only
// commands, routes and exported names, so that no refactoring has to edit them.
//
// The files in testdata/stored came from the first release. Nothing here can
// rewrite them. If a test of them fails, mend the product.
package compat_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mcplatch/cmd/internal/cli"
)

const repositoryRoot = "../../.."

var binary = flag.String("binary", "", "run this mcplatch, such as a release's, in place of the tree's")

// asProduct is the variable that makes the test binary act as mcplatch.
const asProduct = "COMPAT_RUN_MCPLATCH"

func TestMain(m *testing.M) {
	if os.Getenv(asProduct) != "" {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	m.Run()
}

// command prepares mcplatch to run in dir, away from the user's settings.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	if *binary != "" {
		program = *binary
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = []string{asProduct + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "MCPLATCH_PROBE_PAUSE=0s"}
	return cmd
}

// output runs a command that must reach a verdict, and returns what it printed.
func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if status := cmd.ProcessState.ExitCode(); status < 0 || status == 2 || len(stdout) == 0 {
		t.Fatalf("mcplatch %q: %v\n%s%s", cmd.Args[1:], err, stdout, &stderr)
	}
	return stdout
}

func run(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	return output(t, command(t, dir, args...))
}

// stored returns a file of testdata/stored, unpacked if it is compressed.
func stored(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "stored", name))
	must(t, err)
	if filepath.Ext(name) == ".gz" {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(unpacked)
		must(t, err)
	}
	return data
}

// storedFiles returns the files below a directory of a stored archive. They
// are kept in archives so that no agent at work in this repository loads them.
func storedFiles(t *testing.T, archive, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, file := range txtar.Parse(stored(t, archive)).Files {
		if name, below := strings.CutPrefix(file.Name, dir); below {
			files[name] = string(file.Data)
		}
	}
	return files
}

// unpack writes files to a new directory.
func unpack(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %.500s", err, data)
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
