package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// ErrNoRevision is wrapped when a revision does not exist, though the clone is whole.
var ErrNoRevision = errors.New("no such revision")

const deepen = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"

// A Repository is a local git repository. Close it when its trees are no longer read.
type Repository struct {
	root    string
	shallow bool
	objects *objects
}

// Open finds the repository that a directory is in.
func Open(ctx context.Context, dir string) (*Repository, error) {
	if err := checkDir(dir); err != nil {
		return nil, err
	}
	output, err := run(ctx, dir, "rev-parse", "--is-shallow-repository", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("comparing revisions needs a git repository: %w", err)
	}
	shallow, up, _ := strings.Cut(strings.TrimSpace(output), "\n")
	root, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	root = filepath.Join(root, up)
	return &Repository{root: root, shallow: shallow == "true", objects: &objects{dir: root}}, nil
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
func (r *Repository) Close() {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	r.objects.stop()
}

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
	commit, err := run(ctx, r.root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch {
	case err == nil:
		return strings.TrimSpace(commit), nil
	case r.shallow:
		return "", fmt.Errorf("revision %q is not in this shallow clone; %s", revision, deepen)
	}
	return "", fmt.Errorf("%w: %q; check the name, or run `git fetch`", ErrNoRevision, revision)
}

// Change describes what head has changed since it left base. An empty head
// stands for the working tree, untracked files included.
func (r *Repository) Change(ctx context.Context, base, head string) (gate.Input, error) {
	tip := head
	if head == "" {
		tip = "HEAD"
	}
	baseCommit, err := r.resolve(ctx, base)
	if err != nil {
		return gate.Input{}, err
	}
	baseTree := r.commitTree(ctx, baseCommit)
	baseTree.listAhead()
	headCommit, err := r.resolve(ctx, tip)
	if err != nil {
		return gate.Input{}, err
	}
	fork, err := run(ctx, r.root, "merge-base", baseCommit, headCommit)
	switch {
	case err != nil && r.shallow:
		return gate.Input{}, fmt.Errorf("this shallow clone does not reach back to where %q left %q; %s", tip, base, deepen)
	case err != nil:
		return gate.Input{}, fmt.Errorf("%q and %q share no history; choose another base, or scan the whole tree", tip, base)
	}
	fork = strings.TrimSpace(fork)

	in := gate.Input{Base: baseTree, MergeBase: baseTree}
	if fork != baseCommit {
		forkTree := r.commitTree(ctx, fork)
		forkTree.listAhead()
		in.MergeBase = forkTree
	}
	if head == "" {
		in.Edits, err = r.workEdits(ctx, fork)
	} else {
		in.Edits, err = r.diff(ctx, "diff-tree", "-r", "--ignore-submodules=none", fork, headCommit)
	}
	in.Head = r.edited(ctx, in.MergeBase, in.Edits)
	return in, err
}

func (r *Repository) workEdits(ctx context.Context, since string) ([]scan.Edit, error) {
	edits, err := r.diff(ctx, "diff-index", "--ignore-submodules=dirty", since)
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, r.onlyTouched)
	added, err := untracked(ctx, r.root)
	removed := map[string]int{}
	for i, edit := range edits {
		if !edit.After.Exists() {
			removed[edit.Before.Path] = i
		}
	}
	for _, file := range added {
		if i, ok := removed[file.Path]; ok { // taken out of the index, but still there
			edits[i].After = file
		} else {
			edits = append(edits, scan.Edit{After: file})
		}
	}
	return edits, err
}

// onlyTouched reports whether git lists a file merely because its time or inode
// differs from the index's, as after a copy of the repository.
func (r *Repository) onlyTouched(edit scan.Edit) bool {
	const largest = 16 << 20
	if edit.After != (scan.File{Path: edit.Before.Path, Mode: edit.Before.Mode}) || edit.After.Mode == scan.Submodule {
		return false
	}
	data, err := readDisk(r.root, edit.After, largest)
	hash := sha1.New()
	if len(edit.Before.ID) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(data)))
	hash.Write(data)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == edit.Before.ID
}

func (r *Repository) diff(ctx context.Context, verb string, args ...string) ([]scan.Edit, error) {
	output, err := run(ctx, r.root, slices.Concat([]string{verb, "--raw", "-z", "--no-renames", "--no-abbrev"}, args, []string{"--"})...)
	var edits []scan.Edit
	for pair := range slices.Chunk(slices.Collect(records(output)), 2) {
		meta, path := strings.Fields(pair[0][1:]), pair[1]
		edits = append(edits, scan.Edit{Before: entry(meta[0], meta[2], path), After: entry(meta[1], meta[3], path)})
	}
	return edits, err
}

// An editedTree is another tree with edits applied, which spares git a second
// listing. Files without an id are those of the working tree.
type editedTree struct {
	repository *Repository
	files      func() ([]scan.File, error)
}

func (r *Repository) edited(ctx context.Context, tree scan.Tree, edits []scan.Edit) *editedTree {
	return &editedTree{repository: r, files: sync.OnceValues(func() ([]scan.File, error) {
		before, err := tree.Files(ctx)
		files := make([]scan.File, 0, len(before)+len(edits))
		touched := make(map[string]bool, len(edits))
		var written []scan.File
		for _, edit := range edits {
			touched[edit.Before.Path] = true
			if edit.After.Exists() {
				written = append(written, edit.After)
			}
		}
		written = sorted(written)
		for _, file := range before {
			for len(written) > 0 && written[0].Path < file.Path {
				files, written = append(files, written[0]), written[1:]
			}
			if !touched[file.Path] {
				files = append(files, file)
			}
		}
		return append(files, written...), err
	})}
}

func (t *editedTree) Files(context.Context) ([]scan.File, error) { return t.files() }

func (t *editedTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if file.ID == "" {
		return readDisk(t.repository.root, file, limit)
	}
	return t.repository.objects.read(ctx, file, limit)
}
