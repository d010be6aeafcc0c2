package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// maxHistory bounds the commits that are listed of one history.
const maxHistory = 5 * pageSize

// gaveUp is true for the answers to a comparison whose diff takes too long to make.
func gaveUp(err error) bool {
	reply, ok := errors.AsType[*replyError](err)
	return ok && (reply.status == http.StatusUnprocessableEntity || reply.status >= http.StatusInternalServerError)
}

func (r *repository) Revisions(ctx context.Context, commit, path string) ([]forge.Revision, error) {
	commits, err := r.log(ctx, commit, path)
	return convert(commits, func(c *gh.RepositoryCommit) forge.Revision {
		return forge.Revision{ID: c.GetSHA(), Parents: convert(c.Parents, (*gh.Commit).GetSHA)}
	}), err
}

func (r *repository) Merged(ctx context.Context, commit string) (bool, error) {
	pulls, _, err := r.api.PullRequests.ListPullRequestsWithCommit(ctx, r.owner, r.name, commit, &gh.ListOptions{PerPage: pageSize})
	return slices.ContainsFunc(pulls, func(pull *gh.PullRequest) bool { return pull.MergedAt != nil }), explain(err)
}

// log lists the latest of a commit's history: with a path, the commits that change that file.
func (r *repository) log(ctx context.Context, commit, path string) ([]*gh.RepositoryCommit, error) {
	commits, err := pages(maxHistory, func(page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return r.api.Repositories.ListCommits(ctx, r.owner, r.name, &gh.CommitsListOptions{SHA: commit, Path: path, ListOptions: page})
	})
	return commits, unlessTooLong(err)
}

func commitOf(c *gh.RepositoryCommit) forge.Commit {
	return forge.Commit{ID: c.GetSHA(), Message: c.GetCommit().GetMessage()}
}

// compareHistories finds the merge base without a diff: it follows head's parents until they
// are the base's. If that leaves any doubt, the error wraps [forge.ErrNoMergeBase].
func (r *repository) compareHistories(ctx context.Context, base, head string, cause error) (forge.Comparison, error) {
	unknown := fmt.Errorf("%w: %w", forge.ErrNoMergeBase, cause)
	ofBase, err := r.ancestry(ctx, base)
	if err != nil {
		return forge.Comparison{}, unknown
	}
	ofHead, err := r.ancestry(ctx, head)
	if err != nil {
		return forge.Comparison{}, unknown
	}
	var comparison forge.Comparison
	var shared []string
	for _, id := range ofHead.reach(head, ofBase) {
		if ofBase[id] != nil {
			shared = append(shared, id)
		} else if ofHead[id] == nil {
			return forge.Comparison{}, unknown
		} else {
			comparison.Commits = append(comparison.Commits, commitOf(ofHead[id]))
		}
	}
	slices.Reverse(comparison.Commits)
	for _, id := range shared {
		behind := ofBase.reach(id, nil)
		if !slices.ContainsFunc(shared, func(other string) bool { return !slices.Contains(behind, other) }) {
			comparison.MergeBase = id
			return comparison, nil
		}
	}
	return forge.Comparison{}, unknown
}

// An ancestry holds the latest commits of a history, by id.
type ancestry map[string]*gh.RepositoryCommit

func (r *repository) ancestry(ctx context.Context, commit string) (ancestry, error) {
	commits, err := r.log(ctx, commit, "")
	byID := ancestry{}
	for _, c := range commits {
		byID[c.GetSHA()] = c
	}
	return byID, err
}

// reach lists a commit and its ancestors, each once. It goes no further than those of stop.
func (a ancestry) reach(commit string, stop ancestry) []string {
	reached, seen := []string{commit}, map[string]bool{commit: true}
	for i := 0; i < len(reached); i++ {
		if at := reached[i]; a[at] != nil && stop[at] == nil {
			for _, parent := range a[at].Parents {
				if id := parent.GetSHA(); !seen[id] {
					reached, seen[id] = append(reached, id), true
				}
			}
		}
	}
	return reached
}
