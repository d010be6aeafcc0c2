package action

import (
	"context"
	"slices"
	"time"

	"mcplatch/forge"
)

const (
	// firstPage is how many open pull requests a review lists before it posts a green status.
	firstPage = 100
	// maxListAge is less than a workflow takes to start. So a pull request that is missing from
	// a list of that age has not posted its status yet, and will post it after this run's.
	maxListAge = 10 * time.Second
)

// listedPulls lets one list of the open pull requests answer all that a quiet review asks:
// which are at a commit, what state this one is in, and whether another shares its status.
type listedPulls struct {
	forge.Pulls
	event event
	now   func() time.Time

	open   []forge.PullRequest
	listed time.Time // zero if open is not to be used
	asked  bool      // Get has been called
}

func (l *listedPulls) Open(ctx context.Context, limit int) ([]forge.PullRequest, error) {
	if limit != firstPage {
		return l.Pulls.Open(ctx, limit)
	}
	if now := l.now(); now.Sub(l.listed) > maxListAge {
		open, err := l.Pulls.Open(ctx, limit)
		if err != nil {
			return nil, err
		}
		l.open, l.listed = open, now
	}
	return l.open, nil
}

// Get answers from the list once. A review asks again only to learn what has changed since.
func (l *listedPulls) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	if !l.asked {
		l.asked = true
		open, _ := l.Open(ctx, firstPage) // without a list, the host is asked below
		if i := slices.IndexFunc(open, func(p forge.PullRequest) bool { return p.Number == number && p.Head == l.event.head() }); i >= 0 {
			return l.event.complete(open[i]), nil
		}
	}
	l.listed = time.Time{}
	return l.Pulls.Get(ctx, number)
}
