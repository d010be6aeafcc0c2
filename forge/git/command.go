// Package git reads trees and changes from a local repository or directory.
// It runs only git's plumbing, so no hook, pager or diff driver is started.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mcplatch/scan"
)

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	if args[0] == "diff-tree" {
		// It would read the whole index, which takes longer than the diff, and then not use it.
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE=.git/no such index")
	}
	return cmd
}

// run returns what git printed.
func run(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout strings.Builder
	if err := runInto(ctx, &stdout, dir, args...); err != nil {
		return "", err
	}
	return stdout.String(), nil
}

// runInto returns an error that holds git's own complaint.
func runInto(ctx context.Context, stdout io.Writer, dir string, args ...string) error {
	var stderr bytes.Buffer
	cmd := command(ctx, dir, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not on PATH; install it to compare revisions")
	case stderr.Len() > 0:
		return fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(stderr.String()), " "))
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

// records splits the output of a command run with -z.
func records(output string) iter.Seq[string] {
	if output == "" {
		return slices.Values([]string(nil))
	}
	return strings.SplitSeq(strings.TrimSuffix(output, "\x00"), "\x00")
}

func entry(mode, id, path string) scan.File {
	file := scan.File{Path: path, ID: id}
	if strings.Trim(id, "0") == "" {
		file.ID = ""
	}
	switch mode {
	case "000000":
		return scan.File{}
	case "120000":
		file.Mode = scan.Symlink
	case "160000":
		file.Mode = scan.Submodule
	}
	return file
}

func byPath(a, b scan.File) int { return strings.Compare(a.Path, b.Path) }
