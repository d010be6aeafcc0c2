// Package scratchgit builds throwaway git repositories, for the lab and tests.
package scratchgit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Repository remembers the first step that failed, and skips those after it.
type Repository struct {
	Dir string
	err error
}

// New makes an empty repository on branch main.
func New(dir string) *Repository {
	r := &Repository{Dir: dir}
	r.Git("init")
	r.Git("symbolic-ref", "HEAD", "refs/heads/main")
	return r
}

// Err returns the first failure.
func (r *Repository) Err() error { return r.err }

// Git runs a command without the user's own settings, and returns its output.
func (r *Repository) Git(args ...string) string {
	if r.err != nil {
		return ""
	}
	cmd := exec.Command("git", slices.Concat([]string{"-C", r.Dir, "-c", "user.name=scratch", "-c", "user.email=scratch@example.com", "-c", "gc.auto=0"}, args)...)
	// Inside a git hook, variables would point git at the user's repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.err = fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write puts files, given by path and content, into the working tree.
func (r *Repository) Write(files map[string]string) {
	for name, content := range files {
		name = filepath.Join(r.Dir, name)
		if r.err == nil {
			r.err = os.MkdirAll(filepath.Dir(name), 0o755)
		}
		if r.err == nil {
			r.err = os.WriteFile(name, []byte(content), 0o644)
		}
	}
}

// Commit writes files and commits the whole working tree.
func (r *Repository) Commit(files map[string]string) {
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message", "Change files")
}
