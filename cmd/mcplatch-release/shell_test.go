//go:build external

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/scratchgit"
)

const root = "../.."

// A shell runs commands as a user would type them.
type shell struct {
	testing.TB
	dir string
	env []string
}

func newShell(t testing.TB) shell {
	return shell{TB: t, dir: t.TempDir(), env: []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GOPROXY=off", "no_proxy=127.0.0.1",
	}}
}

func (s shell) with(env ...string) shell {
	s.env = append(append([]string{}, s.env...), env...)
	return s
}

// run wants the script to exit with a status, and to print each of the texts.
func (s shell) run(script string, status int, texts ...string) string {
	s.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = s.dir
	cmd.Env = append(cmd.Environ(), s.env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%s: %v, want status %d\n%s", script, err, status, out)
	}
	for _, text := range texts {
		if !strings.Contains(string(out), text) {
			s.Fatalf("%s: no %q in\n%s", script, text, out)
		}
	}
	return strings.TrimSpace(string(out))
}

// released commits a copy of the working tree, and makes release v1.2.3 of it for this system.
func released(t testing.TB, url string) *scratchgit.Repository {
	project := scratchgit.New(t.TempDir())
	here, err := filepath.Abs(root)
	must(t, err)
	newShell(t).with("FROM="+here, "TO="+project.Dir).
		run(`cd "$FROM"; git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -xC "$TO"`, 0)
	project.Commit(nil)
	must(t, release(project.Dir, options{version: "v1.2.3", url: url, targets: host}))
	project.Commit(nil)
	must(t, project.Err())
	return project
}
