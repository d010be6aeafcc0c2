package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// ErrNoRevision is wrapped when a revision does not exist, though the clone is whole.
var ErrNoRevision = errors.New("no such revision")

const deepen = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"

// A Repository is a local git repository. Close it when its trees are no longer read.
type Repository struct {
	root    string
	objects *objects
}

// Open finds the repository that a directory is in.
func Open(ctx context.Context, dir string) (*Repository, error) {
	if err := checkDir(dir); err != nil {
		return nil, err
	}
	resolved, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	r := &Repository{root: resolved, objects: &objects{dir: resolved, recent: map[string][]byte{}}}
	// At the top of an ordinary checkout there is nothing to ask git, which saves a process.
	if _, err := os.Stat(filepath.Join(resolved, ".git", "HEAD")); err == nil && os.Getenv("GIT_DIR")+os.Getenv("GIT_WORK_TREE") == "" {
		return r, nil
	}
	// Both processes start up side by side. If this one cannot, the next says why.
	_, _ = r.objects.start()
	up, err := run(ctx, dir, "rev-parse", "--show-cdup")
	if err != nil {
		r.Close()
		return nil, needsRepository(err)
	}
	r.root = filepath.Join(resolved, strings.TrimSpace(up))
	return r, nil
}

func needsRepository(err error) error {
	return fmt.Errorf("comparing revisions needs a git repository: %w", err)
}

// shallow is asked only to explain a failure.
func (r *Repository) shallow(ctx context.Context) (bool, error) {
	answer, err := run(ctx, r.root, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(answer) == "true", err
}

// Root returns the top of the repository that a directory is in, or else the directory.
func Root(ctx context.Context, dir string) string {
	up, err := run(ctx, dir, "rev-parse", "--show-cdup")
	if err != nil {
		return dir
	}
	return filepath.Join(dir, strings.TrimSpace(up))
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// Close ends the git process that serves file contents.
func (r *Repository) Close() { r.objects.stop() }

// PathOf returns the path within the repository of a file named as on the
// command line. The file need not exist, and may be a link to anywhere.
func (r *Repository) PathOf(name string) (string, bool) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", false
	}
	// The outermost match counts, since links inside the repository are the change's to make.
	inside := ""
	for dir := filepath.Dir(name); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == r.root {
			inside = name[len(dir)+1:]
		}
	}
	return filepath.ToSlash(inside), inside != ""
}

// Tree returns the tree of a revision.
func (r *Repository) Tree(ctx context.Context, revision string) (scan.Tree, error) {
	commit, err := r.resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	return r.commitTree(ctx, commit), nil
}

func (r *Repository) resolve(ctx context.Context, revision string) (string, error) {
	commit, err := r.objects.commitID(revision)
	if err == nil {
		return commit, nil
	}
	switch shallow, err := r.shallow(ctx); {
	case err != nil:
		return "", needsRepository(err)
	case shallow:
		return "", fmt.Errorf("revision %q is not in this shallow clone; %s", revision, deepen)
	}
	return "", fmt.Errorf("%w: %q; check the name, or run `git fetch`", ErrNoRevision, revision)
}

// Change describes what head has changed since it left base. An empty head
// stands for the working tree, untracked files included.
func (r *Repository) Change(ctx context.Context, base, head string) (gate.Input, error) {
	tip := cmp.Or(head, "HEAD")
	baseCommit, err := r.resolve(ctx, base)
	if err != nil {
		return gate.Input{}, err
	}
	// Listing a tree is the slowest step. So only the base is listed, while git
	// answers the other questions, and the other trees are derived from it.
	baseTree := r.commitTree(ctx, baseCommit)
	go func() { _, _ = baseTree.files() }() // Files returns the result
	headCommit, err := r.resolve(ctx, tip)
	if err != nil {
		return gate.Input{}, err
	}
	fork, err := r.mergeBase(ctx, baseCommit, headCommit)
	if err != nil {
		if shallow, _ := r.shallow(ctx); shallow {
			return gate.Input{}, fmt.Errorf("this shallow clone does not reach back to where %q left %q; %s", tip, base, deepen)
		}
		return gate.Input{}, fmt.Errorf("%q and %q share no history; choose another base, or scan the whole tree", tip, base)
	}

	in := gate.Input{Base: baseTree, MergeBase: baseTree}
	if fork != baseCommit {
		back, err := r.diffCommits(ctx, baseCommit, fork)
		if err != nil {
			return gate.Input{}, err
		}
		in.MergeBase = r.editedTree(ctx, baseTree, back)
	}
	if head == "" {
		in.Edits, err = r.workEdits(ctx, fork)
	} else {
		in.Edits, err = r.diffCommits(ctx, fork, headCommit)
	}
	in.Head = r.editedTree(ctx, in.MergeBase, in.Edits)
	return in, err
}

// mergeBase starts no process in the usual cases: work on top of the base, and
// the merge commit that CI checks out for a pull request.
func (r *Repository) mergeBase(ctx context.Context, base, head string) (string, error) {
	if head == base {
		return base, nil
	}
	if parent, _ := r.objects.commitID(head + "^"); parent == base {
		return base, nil
	}
	fork, err := run(ctx, r.root, "merge-base", base, head)
	return strings.TrimSpace(fork), err
}
