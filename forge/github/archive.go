package github

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

const (
	archiveTimeout  = 3 * time.Minute
	maxArchive      = 4 << 30 // once unpacked
	maxArchivedFile = 4 << 20
	// Both sides of a change have to fit in the cache.
	maxPreloaded = maxCachedBytes * 3 / 8

	// An archive is worth its download for many files, or for a few of a small tree.
	manyFiles, fewFiles = 40, 4
	smallTree           = 32 << 20
)

// Preload reads the commit's archive, which costs one request however many
// files are wanted. Whatever goes wrong, they can still be read one by one.
func (r *repository) Preload(ctx context.Context, commit string, files []scan.File) []scan.File {
	cached := func(file scan.File) bool {
		_, ok := r.objects.blobs.get(file.ID)
		return ok
	}
	missing := slices.DeleteFunc(slices.Clone(files), cached)
	if !r.archivePays(commit, missing) {
		return missing
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, streaming{}, true), archiveTimeout)
	defer cancel()
	req, err := r.api.NewRequest(http.MethodGet, r.path("tarball/%s", commit), nil)
	if err != nil {
		return missing
	}
	resp, err := r.http.Do(req.WithContext(ctx))
	if err != nil {
		return missing
	}
	defer resp.Body.Close()
	r.noArchives.Store(resp.StatusCode == http.StatusNotFound)
	if unpacked, err := gzip.NewReader(resp.Body); err == nil {
		r.keepArchived(tar.NewReader(io.LimitReader(unpacked, maxArchive)), missing)
	}
	return slices.DeleteFunc(missing, cached)
}

func (r *repository) archivePays(commit string, files []scan.File) bool {
	if r.noArchives.Load() || len(files)-len(extract.Configs(files)) < fewFiles && len(files) < manyFiles {
		return false
	}
	entries, listed := r.objects.listings.get(commit)
	var size int64
	for _, e := range entries {
		size += e.size
	}
	return len(files) >= manyFiles || listed && size <= smallTree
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
		if _, path, _ := strings.Cut(header.Name, "/"); !wanted[path] || header.Size > maxArchivedFile {
			continue
		}
		content := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, content); err != nil {
			return
		}
		// Attributes in the commit can rewrite what an archive holds, so its path proves nothing.
		r.objects.keepOriginal(r.objects.keepContent(content), content)
		kept += len(content)
	}
}
