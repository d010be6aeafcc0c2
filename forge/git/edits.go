package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
)

func (r *Repository) diffCommits(ctx context.Context, from, to string) ([]scan.Edit, error) {
	return r.diff(ctx, "diff-tree", "-r", "--ignore-submodules=none", from, to)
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

func (r *Repository) workEdits(ctx context.Context, since string) ([]scan.Edit, error) {
	// Each of the two commands walks the whole working tree, so they run side by side.
	var added []scan.File
	var walking errgroup.Group
	walking.Go(func() (err error) {
		added, err = untracked(ctx, r.root)
		return err
	})
	edits, err := r.diff(ctx, "diff-index", "--ignore-submodules=dirty", since)
	if err := cmp.Or(err, walking.Wait()); err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, r.onlyTouched)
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
	return edits, nil
}

// onlyTouched reports whether git lists a file merely because its time or inode
// differs from the index's, as after a copy of the repository.
func (r *Repository) onlyTouched(edit scan.Edit) bool {
	const largest = 16 << 20
	if edit.After != (scan.File{Path: edit.Before.Path, Mode: edit.Before.Mode}) || edit.After.Mode == scan.Submodule {
		return false
	}
	data, err := readDisk(r.root, edit.After, largest)
	return err == nil && gittree.IsBlob(edit.Before.ID, data)
}
