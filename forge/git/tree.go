package git

import (
	"context"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// A tree is a state of the repository. Files without an id are read from the working tree.
type tree struct {
	repository *Repository
	files      func() ([]scan.File, error)
}

func (t *tree) Files(context.Context) ([]scan.File, error) { return t.files() }

// AtHand tells the gate that no read takes a request.
func (t *tree) AtHand(scan.File) bool { return true }

func (t *tree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if file.ID == "" {
		return readDisk(t.repository.root, file, limit)
	}
	return t.repository.objects.read(ctx, file, limit)
}

// ReadEach serves a search through many files. It leaves out those on disk, and stops at one that it cannot read.
func (t *tree) ReadEach(ctx context.Context, files []scan.File, limit int64, take func(scan.File, []byte)) {
	stored := slices.DeleteFunc(slices.Clone(files), func(file scan.File) bool { return file.ID == "" })
	t.repository.objects.readEach(ctx, stored, limit, take)
}

func (r *Repository) commitTree(ctx context.Context, commit string) *tree {
	return &tree{repository: r, files: sync.OnceValues(func() ([]scan.File, error) {
		var listed listing
		if err := runInto(ctx, &listed, r.root, "ls-tree", "-r", "-z", "--full-tree", commit); err != nil {
			return nil, err
		}
		return sorted(slices.Concat(listed.batches...)), nil
	})}
}

// A listing parses the output of `git ls-tree -z` while git is still writing it.
type listing struct {
	batches    [][]scan.File // one growing slice would be copied many times
	unfinished string        // the start of a record
}

func (l *listing) Write(data []byte) (int, error) {
	output := l.unfinished + string(data)
	end := strings.LastIndexByte(output, 0) + 1
	output, l.unfinished = output[:end], output[end:]
	batch := make([]scan.File, 0, strings.Count(output, "\x00"))
	for record := range records(output) {
		meta, path, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		batch = append(batch, entry(mode, id, path))
	}
	l.batches = append(l.batches, batch)
	return len(data), nil
}

// editedTree is another tree with edits applied, which spares git a listing.
func (r *Repository) editedTree(ctx context.Context, from scan.Tree, edits []scan.Edit) *tree {
	return &tree{repository: r, files: sync.OnceValues(func() ([]scan.File, error) {
		before, err := from.Files(ctx)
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
