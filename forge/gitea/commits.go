package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

const (
	// maxAhead bounds the commits of one change, and maxHistory those that are listed of one file.
	maxAhead, maxHistory = 2000, 500
	// maxJoins bounds the commits of the base that a change has started from or merged.
	maxJoins = 100
)

func (r *repository) Tip(ctx context.Context, branch string) (string, error) {
	found, _, err := r.sdk(ctx).GetRepoBranch(r.owner, r.name, branch)
	if err != nil {
		return "", explain(err)
	}
	if valueOf(found.Commit).ID == "" {
		return "", errNotGitea
	}
	return found.Commit.ID, nil
}

// Compare works the merge base out from the commits. Gitea's own comparison has none, and the
// one that it keeps with a pull request lags behind pushes.
func (r *repository) Compare(ctx context.Context, base, head string) (forge.Comparison, error) {
	ahead, err := r.log(ctx, maxAhead, sdk.ListCommitOptions{SHA: head, Not: base})
	if errors.Is(err, errTooLong) {
		return forge.Comparison{}, fmt.Errorf("%w: the change has over %d commits", forge.ErrNoMergeBase, maxAhead)
	} else if err != nil {
		return forge.Comparison{}, err
	}
	if len(ahead) == 0 {
		return forge.Comparison{MergeBase: head}, nil
	}
	var comparison forge.Comparison
	seen := map[string]bool{}
	for _, c := range slices.Backward(ahead) {
		id := valueOf(c.CommitMeta).SHA
		seen[id] = true
		comparison.Commits = append(comparison.Commits, forge.Commit{ID: id, Message: valueOf(c.RepoCommit).Message})
	}
	var joins []string
	for _, c := range ahead {
		for _, parent := range parentsOf(c) {
			if !seen[parent] {
				joins, seen[parent] = append(joins, parent), true
			}
		}
	}
	comparison.MergeBase, err = r.latestOf(ctx, joins)
	return comparison, err
}

// latestOf returns the commit that has all the others in its history.
func (r *repository) latestOf(ctx context.Context, commits []string) (string, error) {
	if len(commits) == 0 || len(commits) > maxJoins {
		return "", forge.ErrNoMergeBase
	}
	latest := commits[0]
	for _, other := range commits[1:] {
		if behind, err := r.holds(ctx, latest, other); err != nil {
			return "", err
		} else if behind {
			continue
		}
		if later, err := r.holds(ctx, other, latest); err != nil {
			return "", err
		} else if !later {
			return "", forge.ErrNoMergeBase
		}
		latest = other
	}
	return latest, nil
}

// holds reports whether one commit has another in its history.
func (r *repository) holds(ctx context.Context, commit, other string) (bool, error) {
	beyond, _, err := r.sdk(ctx).ListRepoCommits(r.owner, r.name, sdk.ListCommitOptions{ListOptions: sdk.ListOptions{PageSize: 1}, SHA: other, Not: commit})
	return len(beyond) == 0, explain(err)
}

func (r *repository) Revisions(ctx context.Context, commit, path string) ([]forge.Revision, error) {
	commits, err := r.log(ctx, maxHistory, sdk.ListCommitOptions{SHA: commit, Path: path})
	if errors.Is(err, forge.ErrNotFound) {
		// That is also Gitea's answer for a file that has never been there.
		_, err = r.holds(ctx, commit, commit)
	}
	return convert(commits, func(c *sdk.Commit) forge.Revision {
		return forge.Revision{ID: valueOf(c.CommitMeta).SHA, Parents: parentsOf(c)}
	}), unlessTooLong(err)
}

func (r *repository) log(ctx context.Context, limit int, options sdk.ListCommitOptions) ([]*sdk.Commit, error) {
	return pages(limit, func(page sdk.ListOptions) ([]*sdk.Commit, *sdk.Response, error) {
		options.ListOptions = page
		return r.sdk(ctx).ListRepoCommits(r.owner, r.name, options)
	})
}

func parentsOf(c *sdk.Commit) []string {
	return convert(valueOf(c).Parents, func(parent *sdk.CommitMeta) string { return valueOf(parent).SHA })
}
