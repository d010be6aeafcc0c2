package gitea

import (
	"context"
	"errors"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

// maxMergedPulls is how many of the latest closed pull requests are searched for a commit.
const maxMergedPulls = 200

// Merged first asks for the pull request whose merge made the commit. Gitea knows no other
// commit of one, so it then looks for the merge that first brought the commit in.
func (r *repository) Merged(ctx context.Context, commit string) (bool, error) {
	pull, _, err := r.sdk(ctx).GetCommitPullRequest(r.owner, r.name, commit)
	if err = explain(err); !errors.Is(err, forge.ErrNotFound) {
		return err == nil && pull.HasMerged, err
	}
	made, _, err := r.sdk(ctx).GetSingleCommit(r.owner, r.name, commit)
	if err != nil {
		return false, explain(err)
	}
	closed, err := pages(maxMergedPulls, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return r.sdk(ctx).ListRepoPullRequests(r.owner, r.name, sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateClosed, Sort: "recentupdate"})
	})
	if err := unlessTooLong(err); err != nil {
		return false, err
	}
	for _, pull := range closed {
		// A false date can only make a commit look pushed.
		if !pull.HasMerged || pull.MergedCommitID == nil || pull.MergeBase == "" || valueOf(pull.Merged).Before(valueOf(made.CommitMeta).Created) {
			continue
		}
		if brought, err := r.brought(ctx, pull, commit); brought || err != nil {
			return brought, err
		}
	}
	return false, nil
}

// brought reports whether a commit is one that a pull request's merge added to its branch.
func (r *repository) brought(ctx context.Context, pull *sdk.PullRequest, commit string) (bool, error) {
	merge := *pull.MergedCommitID
	if held, err := r.holds(ctx, merge, commit); err != nil || !held {
		return false, err
	}
	own, err := pages(maxAhead, func(page sdk.ListOptions) ([]*sdk.Commit, *sdk.Response, error) {
		return r.sdk(ctx).ListPullRequestCommits(r.owner, r.name, pull.Index, sdk.ListPullRequestCommitsOptions{ListOptions: page})
	})
	if err := unlessTooLong(err); err != nil {
		return false, err
	}
	if slices.ContainsFunc(own, func(c *sdk.Commit) bool { return valueOf(c.CommitMeta).SHA == commit }) {
		return true, nil
	}
	return r.rebasedTo(ctx, merge, own, commit)
}

// rebasedTo reports whether a commit is a copy of one of a pull request's own. A rebase leaves
// the copies in one line, at the merge or at its last parent.
func (r *repository) rebasedTo(ctx context.Context, merge string, own []*sdk.Commit, commit string) (bool, error) {
	line, err := r.log(ctx, len(own)+1, sdk.ListCommitOptions{SHA: merge})
	if err := unlessTooLong(err); err != nil {
		return false, err
	}
	copies := map[string]*sdk.Commit{}
	for _, c := range line {
		copies[valueOf(c.CommitMeta).SHA] = c
	}
	at := copies[merge]
	if parents := parentsOf(at); len(parents) > 1 {
		at = copies[parents[len(parents)-1]]
	}
	for _, original := range own {
		if len(original.Parents) > 1 {
			continue // a rebase drops merges
		}
		parents := parentsOf(at)
		if len(parents) != 1 || valueOf(at.RepoCommit).Message != valueOf(original.RepoCommit).Message {
			break
		}
		if valueOf(at.CommitMeta).SHA == commit {
			return true, nil
		}
		at = copies[parents[0]]
	}
	return false, nil
}
