package extract

import (
	"bytes"
	"context"
	"io/fs"
	"slices"
	"sync"

	"mcplatch/scan"
)

// WithoutIdlePages drops from files the unedited skills and commands that declare nothing, whatever
// else a tree holds. Nearly all are such, and they need then be read on one side of a change only.
func WithoutIdlePages(ctx context.Context, tree scan.Tree, files []scan.File, edits []scan.Edit) ([]scan.File, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	edited := map[string]bool{}
	for _, edit := range edits {
		edited[edit.After.Path] = true
	}
	pages := slices.DeleteFunc(slices.Clone(files), func(file scan.File) bool { return !isPage(file) || edited[file.Path] })
	var mu sync.Mutex
	idle := make(map[string]bool, len(pages))
	newRepository(ctx, tree, fail).readEach(pages, func(file scan.File, data []byte) {
		if isIdle(ctx, file, data) {
			mu.Lock()
			defer mu.Unlock()
			idle[file.Path] = true
		}
	})
	return slices.DeleteFunc(slices.Clone(files), func(file scan.File) bool { return !file.Exists() || idle[file.Path] }), context.Cause(ctx)
}

// A streamingTree reads many files quicker together than one by one. It may leave any of them
// out. take must neither keep the data nor read from the tree.
type streamingTree interface {
	ReadEach(ctx context.Context, files []scan.File, limit int64, take func(scan.File, []byte))
}

// readEach hands the files that it can read to take, which has to be safe for concurrent use.
func (r *repository) readEach(files []scan.File, take func(scan.File, []byte)) {
	if tree, ok := r.tree.(streamingTree); ok {
		tree.ReadEach(r.ctx, files, maxRead, take)
		return
	}
	r.sideBySide(len(files), func(i int) {
		if data, err := r.content(files[i]); err == nil {
			take(files[i], data)
		}
	})
}

// isIdle reads a file with every extractor, and reports whether they found nothing and looked at no other file.
func isIdle(ctx context.Context, file scan.File, data []byte) bool {
	const largest = 128 << 10 // larger ones are parsed one at a time
	if len(data) > largest {
		return false
	}
	tree := &soleFile{file: file, data: withoutIdleBody(data)}
	alone := newRepository(ctx, tree, func(error) {})
	alone.waking = true
	f := alone.readOne(job{file: file, as: file.Path, form: classify(file.Path)})
	return !tree.askedMore && len(f.refs)+len(f.others)+len(f.gaps)+len(f.switchedOff)+len(f.further)+len(f.dormant) == 0
}

// withoutIdleBody keeps only the front matter of a page that has no inline shell. The servers in its
// body are samples, which count only when their page is edited. A page that opens in any other way stays whole.
func withoutIdleBody(data []byte) []byte {
	const closer = "\n---"
	end := bytes.Index(data, []byte(closer))
	if end < 0 || !bytes.HasPrefix(data, []byte("---")) || slices.ContainsFunc(inlineShellMarks, func(mark string) bool { return indexOf(data, mark) >= 0 }) {
		return data
	}
	return data[:end+len(closer)]
}

// A soleFile is a tree of one file, which notes any question about others.
type soleFile struct {
	file      scan.File
	data      []byte
	askedMore bool
}

func (s *soleFile) Files(context.Context) ([]scan.File, error) {
	s.askedMore = true
	return nil, nil
}

func (s *soleFile) Read(_ context.Context, file scan.File, _ int64) ([]byte, error) {
	if file != s.file {
		s.askedMore = true
		return nil, fs.ErrNotExist
	}
	return s.data, nil
}
