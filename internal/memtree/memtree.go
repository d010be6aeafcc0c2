// Package memtree is a [scan.Tree] held in memory, for rule examples, for
// files known only from a patch, and for tests.
package memtree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"mcplatch/scan"
)

// A Tree maps paths to entries.
type Tree map[string]Entry

// An Entry is a file's content, a symlink's target or a submodule's commit.
type Entry struct {
	Mode    scan.Mode
	Content string
}

// Of makes a tree of regular files from their paths and contents.
func Of(files map[string]string) Tree {
	tree := make(Tree, len(files))
	for path, content := range files {
		tree[path] = Entry{Content: content}
	}
	return tree
}

// Files lists the tree.
func (t Tree) Files(context.Context) ([]scan.File, error) {
	files := make([]scan.File, 0, len(t))
	for _, path := range slices.Sorted(maps.Keys(t)) {
		entry := t[path]
		id := entry.Content
		if entry.Mode != scan.Submodule {
			id = fmt.Sprintf("%x", sha256.Sum256([]byte(entry.Content)))
		}
		files = append(files, scan.File{Path: path, Mode: entry.Mode, ID: id})
	}
	return files, nil
}

// Read returns an entry's content.
func (t Tree) Read(_ context.Context, file scan.File, limit int64) ([]byte, error) {
	entry, ok := t[file.Path]
	switch {
	case !ok:
		return nil, fmt.Errorf("%s: %w", file.Path, fs.ErrNotExist)
	case int64(len(entry.Content)) > limit:
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	return []byte(entry.Content), nil
}
