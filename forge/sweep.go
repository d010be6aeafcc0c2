package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

const (
	// Open pull requests are listed a page at first, and never more than this.
	firstOpen, maxOpen = 100, 3000
	// maxSwept keeps a sweep to about half of a workflow's hourly requests.
	maxSwept = 100
)

// PullRequestsAt returns the numbers of the open pull requests whose head is a
// commit. Events leave that out for pull requests from forks.
func (r *Reviewer) PullRequestsAt(ctx context.Context, head string) ([]int, error) {
	// One that has just been pushed to is nearly always on the first page.
	for _, limit := range []int{firstOpen, maxOpen} {
		open, err := r.Repository.Pulls.Open(ctx, limit)
		if err != nil {
			return nil, fmt.Errorf("listing the open pull requests: %w", err)
		}
		var numbers []int
		for _, pull := range open {
			if pull.Head == head {
				numbers = append(numbers, pull.Number)
			}
		}
		if len(numbers) > 0 || len(open) < limit {
			return numbers, nil
		}
	}
	return nil, fmt.Errorf("none of the %d last updated pull requests is at %.7s, and the rest were not read", maxOpen, head)
}

// Sweep judges open pull requests again, since a server can turn and a burst
// can form after a review, and publishes what has changed. The error tells of
// those that have no result.
func (r *Reviewer) Sweep(ctx context.Context) ([]*Result, error) {
	open, err := r.Repository.Pulls.Open(ctx, maxOpen)
	if err != nil {
		return nil, fmt.Errorf("listing the open pull requests: %w", err)
	}
	chosen := sweepOrder(open)
	var results []*Result
	var problems error
	for i, pull := range chosen {
		result, err := r.reviewHeads(ctx, pull, Request{Number: pull.Number}, true)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("pull request %d: %w", pull.Number, err))
			continue
		}
		results = append(results, result)
		if left := len(chosen) - i - 1; left > 0 && (errors.As(result.Fault, new(*LimitError)) || ctx.Err() != nil) {
			return results, errors.Join(problems, fmt.Errorf("the sweep stopped with %d pull requests left: %w", left, errors.Join(result.Fault, ctx.Err())))
		}
	}
	if len(chosen) < len(open) && len(results) > 0 {
		last := results[len(results)-1]
		last.Notices = append(last.Notices, fmt.Sprintf("The sweep took %d of %d open pull requests: blocked ones and the last updated.", len(chosen), len(open)))
	}
	return results, problems
}

// sweepOrder gives up to half the sweep to blocked pull requests and the rest
// to the last updated, so that neither kind can crowd out the other.
func sweepOrder(open []PullRequest) []PullRequest {
	var blocked, others []PullRequest
	for _, pull := range open {
		if slices.Contains(pull.Labels, Label) && len(blocked) < maxSwept/2 {
			blocked = append(blocked, pull)
		} else {
			others = append(others, pull)
		}
	}
	return append(blocked, others...)[:min(len(open), maxSwept)]
}
