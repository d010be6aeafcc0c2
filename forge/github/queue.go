package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

const maxAskedCommits = 10

// Queued has to piece the answer together: no REST endpoint lists a queue, and
// each merge method leaves other traces.
func (r *repository) Queued(ctx context.Context, branch string, commits []forge.Commit) ([]int, error) {
	inGroup := map[string]bool{}
	for _, commit := range commits {
		inGroup[commit.ID] = true
	}
	var numbers []int

	// Every entry has a ref that bears its number.
	options := &gh.ReferenceListOptions{Ref: "heads/gh-readonly-queue/" + branch + "/", ListOptions: gh.ListOptions{PerPage: pageSize}}
	refs, _, err := r.api.Git.ListMatchingRefs(ctx, r.owner, r.name, options)
	if err = explain(err); err != nil && !errors.Is(err, forge.ErrNotFound) {
		return nil, err
	}
	for _, ref := range refs {
		if inGroup[ref.GetObject().GetSHA()] {
			numbers = append(numbers, numberAfter(ref.GetRef(), "/pr-"))
		}
	}
	if len(numbers) > 1 {
		return numbers, nil
	}

	// The refs may be gone. A merge keeps the head commit, and a squash names the number.
	open, err := r.Open(ctx, 3*pageSize)
	if err != nil {
		return nil, err
	}
	for _, pull := range open {
		if inGroup[pull.Head] {
			numbers = append(numbers, pull.Number)
		}
	}
	for i, commit := range slices.Backward(commits) {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		if number := cmp.Or(numberAfter(subject, "Merge pull request #"), numberAfter(subject, " (#")); number > 0 {
			numbers = append(numbers, number)
		} else if i >= len(commits)-maxAskedCommits {
			// This knows no open pull request from a fork, and is only a last lead.
			holders, _, _ := r.api.PullRequests.ListPullRequestsWithCommit(ctx, r.owner, r.name, commit.ID, nil)
			numbers = append(numbers, convert(holders, (*gh.PullRequest).GetNumber)...)
		}
	}
	return numbers, nil
}

func numberAfter(s, prefix string) (number int) {
	if i := strings.LastIndex(s, prefix); i >= 0 {
		_, _ = fmt.Sscanf(s[i+len(prefix):], "%9d", &number) // stays zero if none follows
	}
	return number
}
