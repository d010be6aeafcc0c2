package github

import (
	"archive/tar"
	"cmp"
	"context"
	"slices"
	"strings"

	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

const (
	// smallRepository is in KiB, as GitHub gives the size of a repository with its history.
	smallRepository = 4 << 10
	// maxUnpacked bounds the download all the same, since a fork can be of any size.
	maxUnpacked = 16 << 20
)

// Unpack lists a small repository's head from its archive, and the merge base by undoing the
// comparison. An archive lacks submodules, and attributes can hide or rewrite its files. So each
// listing counts only if it has the id of its commit's tree. With GraphQL, Glance saves as much.
func (r *repository) Unpack(ctx context.Context, head string) {
	deltas, compared := r.objects.deltas.Get(head)
	if _, listed := r.objects.listings.Get(head); listed || !compared || !r.small.Load() || r.hasGraphQL {
		return
	}
	d := deltas[0]
	if !slices.ContainsFunc(d.files, r.objects.leadsToRequest) {
		return // one listing is all that it takes
	}
	if len(extract.Configs(convert(d.files, changedFile.file))) > 0 {
		return // it is hardly quiet, and a request more or less does not matter
	}
	var entries []gittree.Entry
	r.withArchive(ctx, head, maxUnpacked, func(archive *tar.Reader) { entries = r.keepAll(archive) })
	if gittree.TreeID(entries) != d.treeID {
		return
	}
	r.objects.listings.Keep(head, entries, maxCachedEntries)
	if base, fits := r.objects.undo(d).resolve(entries); fits {
		r.objects.listings.Keep(d.mergeBase, base, maxCachedEntries)
	}
}

func (f changedFile) file() scan.File { return scan.File{Path: f.after, ID: f.blob} }

// leadsToRequest guesses whether a file will have to be fetched for this one's sake.
func (o *objects) leadsToRequest(f changedFile) bool {
	edit := scan.Edit{After: f.file()}
	return f.after != "" && (extract.Worth(edit) && !o.has(edit.After) || extract.MayBeStarted(edit))
}

// keepAll keeps the files of an archive, and lists them as far as it can be read.
func (r *repository) keepAll(archive *tar.Reader) (entries []gittree.Entry) {
	for total := int64(0); ; {
		header, err := archive.Next()
		if err != nil || header.Size > maxUnpacked-total {
			return entries
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeSymlink {
			continue
		}
		id, size, err := r.keepMember(archive, header)
		if err != nil {
			return entries
		}
		_, name, _ := strings.Cut(header.Name, "/")
		e := gittree.Entry{File: scan.File{Path: name, ID: id}, Size: int64(size)}
		if header.Typeflag == tar.TypeSymlink {
			e.Mode = scan.Symlink
		} else {
			e.Executable = header.Mode&0o100 != 0
		}
		entries, total = append(entries, e), total+e.Size
	}
}

// undo returns the delta from the head to the merge base. It needs the head's edited files at hand.
func (o *objects) undo(d delta) delta {
	return delta{treeID: d.baseTreeID, files: convert(d.files, func(f changedFile) changedFile {
		if f.before != "" && f.after != "" { // a removed file comes with its old id
			content, _ := o.blobs.Get(f.blob)
			f.blob = cmp.Or(o.keepOriginal(f.blob, content), f.blob)
		}
		f.before, f.after = f.after, f.before
		return f
	})}
}
