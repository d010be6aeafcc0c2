package github

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
)

const (
	archiveTimeout  = 3 * time.Minute
	maxArchive      = 4 << 30 // once unpacked
	maxArchivedFile = 4 << 20
	// Both sides of a change have to fit in the cache.
	maxPreloaded = maxCachedBytes * 3 / 8
	// maxSpare is how much is kept of the files that nobody has asked for yet.
	maxSpare = 8 << 20

	// quickDownload is the size of a tree whose archive comes as soon as the answer to a query would.
	quickDownload = 256 << 10

	// An archive is downloaded if it saves one request for every bytesPerRequest of the tree's size.
	bytesPerRequest     = 8 << 20
	fewFiles, manyFiles = 2, 100
)

// Preload reads the commit's archive, which costs one request however many
// files are wanted. Whatever goes wrong, they can still be read one by one.
func (r *repository) Preload(ctx context.Context, commit string, files []scan.File) []scan.File {
	missing := slices.DeleteFunc(slices.Clone(files), r.objects.has)
	entries, _ := r.objects.listings.Get(commit)
	// A query spares a long download. And for a lone config, it brings the scripts that it starts.
	if size := sizeOf(entries); size > smallRepository<<10 || r.hasGraphQL && (size > quickDownload || len(missing) < fewFiles) {
		r.readBatch(ctx, missing, entries)
		missing = slices.DeleteFunc(missing, r.objects.has)
	}
	if len(missing) >= worthAnArchive(entries) {
		r.readArchive(ctx, commit, missing)
	}
	return slices.DeleteFunc(missing, r.objects.has)
}

func (r *repository) readArchive(ctx context.Context, commit string, wanted []scan.File) {
	r.withArchive(ctx, commit, maxArchive, func(archive *tar.Reader) {
		r.keepArchived(archive, slices.Concat(wanted, r.spares(commit, wanted)))
	})
}

// withArchive calls read with so many bytes of a commit's archive, if that can be had.
func (r *repository) withArchive(ctx context.Context, commit string, limit int64, read func(*tar.Reader)) {
	if r.noArchives.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, streaming{}, true), archiveTimeout)
	defer cancel()
	req, err := r.api.NewRequest(http.MethodGet, r.path("tarball/%s", commit), nil)
	if err != nil {
		return
	}
	resp, err := r.http.Do(req.WithContext(ctx))
	if err != nil {
		return
	}
	defer resp.Body.Close()
	r.noArchives.Store(resp.StatusCode == http.StatusNotFound)
	if unpacked, err := gzip.NewReader(resp.Body); err == nil {
		read(tar.NewReader(io.LimitReader(unpacked, limit)))
	}
}

// worthAnArchive is the number of missing files from which a tree is downloaded.
func worthAnArchive(entries []gittree.Entry) int {
	return int(min(max(sizeOf(entries)/bytesPerRequest, fewFiles), manyFiles))
}

func sizeOf(entries []gittree.Entry) (size int64) {
	for _, e := range entries {
		size += e.Size
	}
	return size
}

// spares picks further files to keep, because reading one file leads to others: a config to
// its launcher, a skill to its folder. Those beside a wanted file or of the same name go first,
// and then the smallest. A wrong pick costs a request, and changes no verdict.
func (r *repository) spares(commit string, wanted []scan.File) (files []scan.File) {
	dirs, names := map[string]bool{}, map[string]bool{}
	for _, file := range wanted {
		dirs[path.Dir(file.Path)], names[path.Base(file.Path)] = true, true
	}
	entries, _ := r.objects.listings.Get(commit)
	var near, far []gittree.Entry
	for _, e := range entries {
		switch {
		case e.Size == unknownSize || e.Size > maxSpare/16 || r.objects.has(e.File):
		case dirs[path.Dir(e.Path)] || names[path.Base(e.Path)]:
			near = append(near, e)
		default:
			far = append(far, e)
		}
	}
	bySize := func(a, b gittree.Entry) int { return cmp.Compare(a.Size, b.Size) }
	slices.SortStableFunc(near, bySize)
	slices.SortStableFunc(far, bySize)
	room := int64(maxSpare)
	for _, e := range append(near, far...) {
		if e.Size <= room {
			files, room = append(files, e.File), room-e.Size
		}
	}
	return files
}

func (r *repository) keepArchived(archive *tar.Reader, files []scan.File) {
	wanted := make(map[string]bool, len(files))
	for _, file := range files {
		wanted[file.Path] = true
	}
	for kept := 0; kept < maxPreloaded; {
		header, err := archive.Next()
		if err != nil {
			return
		}
		if _, name, _ := strings.Cut(header.Name, "/"); !wanted[name] || header.Size > maxArchivedFile {
			continue
		}
		_, size, err := r.keepMember(archive, header)
		if err != nil {
			return
		}
		kept += size
	}
}

// keepMember keeps the file at which an archive stands.
func (r *repository) keepMember(archive *tar.Reader, header *tar.Header) (id string, size int, err error) {
	content := make([]byte, header.Size)
	if _, err := io.ReadFull(archive, content); err != nil {
		return "", 0, err
	}
	if header.Typeflag == tar.TypeSymlink {
		content = []byte(header.Linkname)
	}
	// Attributes in the commit can rewrite what an archive holds, so its path proves nothing.
	id = r.objects.keepContent(content)
	r.objects.keepOriginal(id, content)
	return id, len(content), nil
}
