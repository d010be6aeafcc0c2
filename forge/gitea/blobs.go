package gitea

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"mcplatch/forge/internal/cache"
	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
)

const (
	maxCachedEntries = 1_000_000
	maxCachedBytes   = 128 << 20
	// Preload fetches so many files of up to this size, so many at a time.
	maxPreloaded, maxPreloadedSize, preloaders = 10_000, 1 << 20, 4
)

// objects are the trees and files that have been read, by id.
type objects struct {
	listings cache.Of[gittree.Entry]
	blobs    cache.Of[byte]
	flights  singleflight.Group
}

func (t *tree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if file.Mode == scan.Submodule {
		return []byte(file.ID), nil
	}
	if _, err := t.Files(ctx); err != nil {
		return nil, err
	}
	if t.listed.Size(file) > min(limit, maxReply) {
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	objects := &t.repo.objects
	shared, err, _ := objects.flights.Do(file.ID, func() (any, error) {
		if content, ok := objects.blobs.Get(file.ID); ok {
			return content, nil
		}
		content, err := t.fetch(ctx, file)
		if err == nil {
			objects.blobs.Keep(file.ID, content, maxCachedBytes)
		}
		return content, err
	})
	content := shared.([]byte)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", file.Path, err)
	case int64(len(content)) > limit:
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	return slices.Clone(content), nil
}

// fetch reads a file as a blob. Past the instance's cap, a blob comes without its content and
// with no error, so every file is checked against its id, and a large one is read by its path.
func (t *tree) fetch(ctx context.Context, file scan.File) ([]byte, error) {
	r := t.repo
	blob, _, err := r.sdk(ctx).GetBlob(r.owner, r.name, file.ID)
	if err = explain(err); err != nil && !errors.Is(err, errTooLarge) {
		return nil, err
	}
	if content, _ := base64.StdEncoding.DecodeString(valueOf(blob).Content); gittree.IsBlob(file.ID, content) {
		return content, nil
	}
	content, _, err := r.sdk(ctx).GetFile(r.owner, r.name, t.commit, file.Path)
	if err == nil && !gittree.IsBlob(file.ID, content) {
		return nil, errors.New("what Gitea sent is not the file's content")
	}
	return content, explain(err)
}

// Preload reads files side by side. A failure is left for whoever needs the file.
func (r *repository) Preload(ctx context.Context, commit string, files []scan.File) (missing []scan.File) {
	taken, t := min(len(files), maxPreloaded), r.Tree(commit)
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(preloaders)
	for _, file := range files[:taken] {
		readers.Go(func() error {
			if _, err := t.Read(ctx, file, maxPreloadedSize); !errors.Is(err, scan.ErrTooLarge) {
				return err
			}
			return nil
		})
	}
	_ = readers.Wait()
	return files[taken:]
}
