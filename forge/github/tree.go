package github

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sync"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge/internal/gittree"
	"mcplatch/forge/internal/names"
	"mcplatch/scan"
)

const (
	// maxTreeRequests bounds the walk of a tree that is too large for one reply.
	maxTreeRequests = 200
	// maxSingleReads leaves a workflow enough of its hourly requests to report.
	maxSingleReads = 600
	// maxArchives bounds the downloads that the reads of one tree can set off.
	maxArchives = 2
)

// A tree is one commit. Files are read as blobs, since the contents endpoint
// follows symlinks and fails on large files and odd paths.
type tree struct {
	repo   *repository
	commit string
	listed gittree.Listing
	sized  gittree.Listing // as GitHub lists it, for the sizes that a derived listing lacks

	missing  sync.Mutex  // held while the archive is read, so that other readers wait for it
	missed   []scan.File // since the last archive
	archives int
	singles  int
}

func (r *repository) Tree(commit string) scan.Tree { return &tree{repo: r, commit: commit} }

func (t *tree) Files(ctx context.Context) ([]scan.File, error) {
	return t.listed.Files(t.commit, func() ([]gittree.Entry, error) {
		budget := maxTreeRequests
		return t.repo.list(ctx, t.commit, &budget)
	})
}

// list returns every file under a tree.
func (r *repository) list(ctx context.Context, id string, budget *int) ([]gittree.Entry, error) {
	if entries, ok := r.objects.listings.Get(id); ok {
		return entries, nil
	}
	if entries, ok := r.objects.derive(id); ok {
		r.objects.listings.Keep(id, entries, maxCachedEntries)
		return entries, nil
	}
	return r.fetchListing(ctx, id, budget)
}

// fetchListing goes down where a reply is cut short.
func (r *repository) fetchListing(ctx context.Context, id string, budget *int) ([]gittree.Entry, error) {
	reply, err := r.getTree(ctx, id, true, budget)
	walk := err == nil && reply.GetTruncated()
	if walk {
		if reply, err = r.getTree(ctx, id, false, budget); err == nil && reply.GetTruncated() {
			err = errors.New("a directory has more entries than GitHub will list")
		}
	}
	if err != nil {
		return nil, err
	}
	var entries []gittree.Entry
	for _, e := range reply.Entries {
		if e.GetType() != "tree" {
			entries = append(entries, gittree.EntryOf(e.GetPath(), e.GetSHA(), e.GetMode(), e.GetType(), int64(e.GetSize())))
		} else if walk {
			below, err := r.list(ctx, e.GetSHA(), budget)
			if err != nil {
				return nil, err
			}
			if entries, err = gittree.AppendUnder(entries, e.GetPath(), below); err != nil {
				return nil, err
			}
		}
	}
	r.objects.listings.Keep(id, entries, maxCachedEntries)
	return entries, nil
}

func (r *repository) getTree(ctx context.Context, id string, recursive bool, budget *int) (*gh.Tree, error) {
	if *budget--; *budget < 0 {
		return nil, fmt.Errorf("the tree is too large to list in %d requests", maxTreeRequests)
	}
	reply, _, err := r.api.Git.GetTree(ctx, r.owner, r.name, id, recursive)
	if err == nil && reply.SHA == nil && reply.Entries == nil {
		return nil, errors.New("GitHub's reply holds no tree")
	}
	return reply, explain(err)
}

// AtHand tells the gate whether a file has come already, as with the archive.
func (t *tree) AtHand(file scan.File) bool { return t.repo.objects.has(file) }

func (t *tree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if file.Mode == scan.Submodule {
		return []byte(file.ID), nil
	}
	size, err := t.leastSize(ctx, file)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	if err := t.noteMiss(ctx, file, size); err != nil {
		return nil, err
	}
	content, err := t.repo.cachedBlob(ctx, file.ID)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", file.Path, err)
	case int64(len(content)) < size:
		return nil, fmt.Errorf("reading %s: %w", file.Path, cutShort(len(content), size))
	case int64(len(content)) > limit:
		return nil, fmt.Errorf("%s: %w", file.Path, scan.ErrTooLarge)
	}
	return slices.Clone(content), nil
}

// leastSize returns a file's size, or less if the file is at hand or known to be small.
func (t *tree) leastSize(ctx context.Context, file scan.File) (int64, error) {
	if _, err := t.Files(ctx); err != nil {
		return 0, err
	}
	if size := t.listed.Size(file); size != unknownSize || t.repo.objects.has(file) {
		return max(size, 0), nil
	}
	_, err := t.sized.Files(t.commit, func() ([]gittree.Entry, error) {
		budget := maxTreeRequests
		return t.repo.fetchListing(ctx, t.commit, &budget)
	})
	return t.sized.Size(file), err
}

// noteMiss counts the files that are read one by one. Nobody knows beforehand where a config
// will lead, so once they have cost as much as the archive would, that is read too.
func (t *tree) noteMiss(ctx context.Context, file scan.File, size int64) error {
	t.missing.Lock()
	defer t.missing.Unlock()
	if t.repo.objects.has(file) || slices.Contains(t.missed, file) {
		return nil
	}
	if t.missed = append(t.missed, file); t.archives < maxArchives && size <= maxArchivedFile {
		if entries, _ := t.repo.objects.listings.Get(t.commit); len(t.missed) > worthAnArchive(entries) {
			t.repo.readArchive(ctx, t.commit, t.missed)
			t.missed, t.archives = nil, t.archives+1
		}
	}
	if t.singles++; t.singles > maxSingleReads && !t.repo.objects.has(file) {
		return fmt.Errorf("the archive of %.7s lacks over %d of the files to check, too many to read one by one", t.commit, maxSingleReads)
	}
	return nil
}

func (r *repository) cachedBlob(ctx context.Context, id string) ([]byte, error) {
	content, err, _ := r.objects.flights.Do(id, func() (any, error) {
		if content, ok := r.objects.blobs.Get(id); ok {
			return content, nil
		}
		content, err := r.blob(ctx, r.owner, r.name, id)
		if err == nil {
			r.objects.blobs.Keep(id, content, maxCachedBytes)
			r.objects.keepOriginal(id, content)
		}
		return content, err
	})
	return content.([]byte), err
}

func (c *Client) blob(ctx context.Context, owner, name, id string) ([]byte, error) {
	if !names.Plain(id) {
		return nil, fmt.Errorf("%q is not the id of a file", id)
	}
	blob, _, err := c.api.Git.GetBlob(ctx, owner, name, id)
	switch {
	case err != nil:
		return nil, explain(err)
	case blob.Content == nil:
		return nil, errors.New("GitHub's reply holds no content")
	}
	content := []byte(blob.GetContent())
	if blob.GetEncoding() != "utf-8" {
		content, err = base64.StdEncoding.DecodeString(blob.GetContent())
	}
	if err == nil && len(content) < blob.GetSize() {
		err = cutShort(len(content), int64(blob.GetSize()))
	}
	return content, err
}

func cutShort(sent int, size int64) error {
	return fmt.Errorf("GitHub sent %d of its %d bytes", sent, size)
}
