// Package sandbox runs a registry package that a stranger named. It is fetched
// without running any of its code, and then started under bubblewrap with no
// network and a home directory that holds only decoy credentials.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// The errors of [Prepare] that come before anything is fetched.
var (
	ErrUnsupported = errors.New("not a plain npm or PyPI registry package")
	ErrUnavailable = errors.New("isolation is unavailable")
)

// fetchTimeout bounds an installer's run.
const fetchTimeout = 3 * time.Minute

// A Box is a fetched package, ready to be started any number of times.
type Box struct {
	bwrap  string
	dir    string
	args   []string
	decoys *watcher
	caps   usage

	supervisors sync.WaitGroup
	closed      chan struct{}
	mu          sync.Mutex
	pipes       []*os.File // to each start's bubblewrap
	stopped     error
}

// An installation is what a fetch leaves to be started.
type installation struct {
	interpreter string   // its real path, outside and inside
	command     []string // as seen from inside
	env         []string
}

// Prepare fetches a package. If the package is not plain or isolation does
// not work, nothing is fetched.
func Prepare(ctx context.Context, pkg scan.Package) (_ *Box, err error) {
	fetch, err := fetcherFor(pkg)
	if err != nil {
		return nil, err
	}
	box := &Box{caps: defaultCaps(), closed: make(chan struct{})}
	if box.bwrap, err = findIsolation(ctx); err != nil {
		return nil, err
	}
	if box.dir, err = os.MkdirTemp("", "mcplatch-sandbox-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = box.Close() // the first error says more
		}
	}()
	app, decoys := filepath.Join(box.dir, "app"), filepath.Join(box.dir, "decoys")
	if err := os.Mkdir(app, 0o755); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	installed, err := fetch(ctx, app)
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", pkg.Name, err)
	}
	if err := writeDecoys(decoys); err != nil {
		return nil, err
	}
	if box.decoys, err = watch(decoys); err != nil {
		return nil, fmt.Errorf("%w: the decoys cannot be watched: %w", ErrUnavailable, err)
	}
	box.args = slices.Concat(isolation(), furnishing(app, decoys, installed, pkg.Args), sealing(), installed.command, pkg.Args)
	return box, nil
}

func fetcherFor(pkg scan.Package) (func(context.Context, string) (installation, error), error) {
	switch pkg.Registry {
	case "npm":
		return npmFetcher(pkg)
	case "pypi":
		return pypiFetcher(pkg)
	}
	return nil, ErrUnsupported
}

// Command returns a command that starts the package afresh. Ending its process
// ends everything that the package started.
func (b *Box) Command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.bwrap, slices.Concat([]string{"--info-fd", "3", "--block-fd", "4"}, b.args)...)
	cmd.Dir = b.dir
	cmd.Env = []string{} // bubblewrap's own environment shows in /proc/1 inside
	info, theirInfo, infoErr := os.Pipe()
	theirRelease, release, releaseErr := os.Pipe()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pipes = append(b.pipes, info, theirInfo, theirRelease, release)
	if cmd.Err = errors.Join(cmd.Err, infoErr, releaseErr); cmd.Err != nil {
		return cmd
	}
	cmd.ExtraFiles = []*os.File{theirInfo, theirRelease}
	b.supervisors.Go(func() {
		err := supervise(b.closed, info, release, b.caps)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.stopped = cmp.Or(b.stopped, err)
	})
	return cmd
}

// Stopped says why a start was ended for going past a cap, or returns nil. It is
// certain only after Close.
func (b *Box) Stopped() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopped
}

// DecoysRead names the decoys that any start has opened so far, such as
// "~/.ssh/id_rsa", sorted.
func (b *Box) DecoysRead() []string { return b.decoys.opened() }

// Close deletes the package. Its commands must have ended.
func (b *Box) Close() error {
	close(b.closed)
	for _, pipe := range b.pipes {
		_ = pipe.Close() // nothing is lost
	}
	b.supervisors.Wait()
	if b.decoys != nil {
		b.decoys.close()
	}
	return os.RemoveAll(b.dir)
}

// run runs a trusted program to its end and returns its trimmed output.
func run(ctx context.Context, dir string, env []string, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, env, &stdout, &stderr, time.Second
	err := cmd.Run()
	switch {
	case err == nil:
		return strings.TrimSpace(stdout.String()), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case strings.Contains(stderr.String(), refusal):
		return "", errors.New("it or a dependency needs git or a build from source")
	case stderr.Len() == 0:
		return "", err
	}
	return "", fmt.Errorf("%s failed: %s", filepath.Base(program), complaint(stderr.String()))
}

// refusal is what an installer's guard says when it stops a program from starting.
const refusal = "mcplatch lets the installer start no program"

// complaint picks from an installer's output the lines that say what went wrong.
func complaint(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "npm error"))
		if lower := strings.ToLower(line); line != "" && !strings.HasPrefix(lower, "npm warn") && !strings.HasPrefix(lower, "warning") {
			lines = append(lines, line)
		}
	}
	return text.Truncate(text.Redact(strings.Join(lines[:min(len(lines), 2)], "; ")), 300)
}

// isFileName reports whether a program's name stays within its directory.
func isFileName(name string) bool {
	return name != "" && name[0] != '.' && !strings.ContainsAny(name, "/\\:\x00")
}
