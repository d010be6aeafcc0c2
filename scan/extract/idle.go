package extract

import (
	"context"
	"io/fs"
	"slices"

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
	repo, kept := newRepository(ctx, tree, fail), slices.Clone(files)
	repo.sideBySide(len(files), func(i int) {
		if file := files[i]; isPage(file) && !edited[file.Path] && repo.isIdle(file) {
			kept[i] = scan.File{}
		}
	})
	return slices.DeleteFunc(kept, func(file scan.File) bool { return !file.Exists() }), context.Cause(ctx)
}

// isIdle reads a file with every extractor, and reports whether they found nothing and looked at no other file.
func (r *repository) isIdle(file scan.File) bool {
	const largest = 128 << 10 // larger ones are parsed one at a time
	data, err := r.content(file)
	if err != nil || len(data) > largest {
		return false
	}
	tree := &soleFile{file: file, data: data}
	alone := newRepository(r.ctx, tree, func(error) {})
	alone.waking = true
	f := alone.readOne(job{file: file, as: file.Path, form: classify(file.Path)})
	return !tree.askedMore && len(f.refs)+len(f.others)+len(f.gaps)+len(f.switchedOff)+len(f.further)+len(f.dormant) == 0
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
