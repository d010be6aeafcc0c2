package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/forge/internal/gittree"
	"mcplatch/scan"
)

const (
	// maxTreeRequests allows about a million files, at Gitea's usual 1,000 a page.
	maxTreeRequests = 2000
	// fewPages is the length up to which a tree is simply read page by page.
	fewPages = 3
)

// A tree is one commit.
type tree struct {
	repo   *repository
	commit string
	listed gittree.Listing
}

func (r *repository) Tree(commit string) scan.Tree { return &tree{repo: r, commit: commit} }

func (t *tree) Files(ctx context.Context) ([]scan.File, error) {
	return t.listed.Files(t.commit, func() ([]gittree.Entry, error) {
		return (&listing{repository: t.repo}).filesUnder(ctx, t.commit)
	})
}

// A listing is the reading of one commit's files.
type listing struct {
	*repository
	requests int
}

// filesUnder returns every file under a tree. Gitea walks the whole tree again for each page, so
// a large one is read by its directories, most of which the base and the head share.
func (l *listing) filesUnder(ctx context.Context, id string) (files []gittree.Entry, err error) {
	if files, ok := l.objects.listings.Get(id); ok {
		return files, nil
	}
	first, err := l.page(ctx, id, true, 1)
	if err != nil {
		return nil, err
	}
	var top []sdk.GitEntry
	length := first.TotalCount / max(1, len(first.Entries))
	if length > fewPages {
		if top, err = l.entries(ctx, id, false, nil); err != nil {
			return nil, err
		}
	}
	if directories := len(top) - len(filesOf(top)); top != nil && directories <= 2*length {
		files, err = l.byDirectory(ctx, top)
	} else {
		top, err = l.entries(ctx, id, true, first)
		files = filesOf(top)
	}
	if err == nil {
		l.objects.listings.Keep(id, files, maxCachedEntries)
	}
	return files, err
}

func (l *listing) byDirectory(ctx context.Context, top []sdk.GitEntry) ([]gittree.Entry, error) {
	files := filesOf(top)
	for _, directory := range top {
		if directory.Type != "tree" {
			continue
		}
		below, err := l.filesUnder(ctx, directory.SHA)
		if err != nil {
			return nil, err
		}
		if files, err = gittree.AppendUnder(files, directory.Path, below); err != nil {
			return nil, err
		}
	}
	return files, nil
}

var errHugeTree = fmt.Errorf("the tree has over %d files, or takes over %d requests to list", gittree.MaxFiles, maxTreeRequests)

// entries reads all pages of a tree, of which the caller may have the first. It goes by the
// total, since some versions mark even the last page as truncated.
func (l *listing) entries(ctx context.Context, id string, recursive bool, reply *sdk.GitTreeResponse) (all []sdk.GitEntry, err error) {
	for page := 1; ; page, reply = page+1, nil {
		if reply == nil {
			if reply, err = l.page(ctx, id, recursive, page); err != nil {
				return nil, err
			}
		}
		switch all = append(all, reply.Entries...); {
		case len(all) == reply.TotalCount:
			return all, nil
		case len(reply.Entries) == 0 || len(all) > reply.TotalCount:
			return nil, fmt.Errorf("%d of the tree's %d entries were listed", len(all), reply.TotalCount)
		}
	}
}

func (l *listing) page(ctx context.Context, id string, recursive bool, page int) (*sdk.GitTreeResponse, error) {
	if l.requests++; l.requests > maxTreeRequests {
		return nil, errHugeTree
	}
	reply, _, err := l.sdk(ctx).GetTrees(l.owner, l.name, sdk.ListTreeOptions{ListOptions: sdk.ListOptions{Page: page}, Ref: id, Recursive: recursive})
	switch err = explain(err); {
	case answered(err, http.StatusBadRequest):
		return nil, fmt.Errorf("the commit is %w", forge.ErrNotFound)
	case err != nil:
		return nil, err
	case reply.SHA == "":
		return nil, errors.New("the reply holds no tree")
	case reply.TotalCount > gittree.MaxFiles:
		return nil, errHugeTree
	}
	return reply, nil
}

func filesOf(listed []sdk.GitEntry) (files []gittree.Entry) {
	for _, e := range listed {
		if e.Type != "tree" {
			files = append(files, gittree.EntryOf(e.Path, e.SHA, e.Mode, e.Type, e.Size))
		}
	}
	return files
}
