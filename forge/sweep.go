package forge

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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
	chosen, sweeper := sweepOrder(open), *r
	sweeper.Repository.Pulls = listedPulls{r.Repository.Pulls, open}
	var results []*Result
	var problems error
	for i, pull := range chosen {
		result, err := sweeper.reviewHeads(ctx, pull, Request{Number: pull.Number}, true)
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
		last.Notices = append(last.Notices, fmt.Sprintf("The sweep took %d of %d open pull requests: labelled ones, the last updated, and others at random.", len(chosen), len(open)))
	}
	return results, problems
}

// sweepOrder picks up to a third of the sweep from pull requests with the label, and half from
// the last updated. The rest is random, so that every one has its turn, even if it cannot be labelled.
func sweepOrder(open []PullRequest) []PullRequest {
	var labelled, others []PullRequest
	for _, pull := range open {
		if slices.Contains(pull.Labels, Label) && len(labelled) < maxSwept/3 {
			labelled = append(labelled, pull)
		} else {
			others = append(others, pull)
		}
	}
	if len(open) > maxSwept {
		older := others[maxSwept/2:]
		rand.Shuffle(len(older), func(i, j int) { older[i], older[j] = older[j], older[i] })
	}
	return append(labelled, others...)[:min(len(open), maxSwept)]
}

// listedPulls spares each review of a sweep from listing the open pull requests again.
type listedPulls struct {
	Pulls
	open []PullRequest
}

func (l listedPulls) Open(context.Context, int) ([]PullRequest, error) { return l.open, nil }
