package app

import (
	"context"
	"errors"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
	"mcplatch/forge"
)

// A host is what the App needs of a forge, beyond what a review needs.
type host interface {
	// connect says which forge this is. It fails if the settings are seen to be wrong.
	connect(ctx context.Context) (store.Host, site.Site, error)
	// read turns a webhook into what it asks for. One that is not relevant is not stored.
	read(event string, p payload) (delivery store.Delivery, relevant bool)
	// catchUp asks for what the webhooks since a time would have, in case they were missed. It
	// returns the time to go on from, and is first given the zero time.
	catchUp(ctx context.Context, since time.Time) (next time.Time, err error)
	catchUpInterval() time.Duration

	installations(ctx context.Context) ([]int64, error)
	// installation signs in to one. With fresh, it trusts no earlier sign-in.
	installation(ctx context.Context, id int64, fresh bool) (installation, error)
}

// An installation is the guarded repositories of one owner. They share a policy and a part of
// the queue, and their private names are kept from other owners.
type installation interface {
	List(ctx context.Context) ([]forge.RepositoryInfo, error)
	// Describe also returns the tip of the default branch, which is empty if it has none.
	Describe(ctx context.Context, name string) (info forge.RepositoryInfo, tip string, err error)
	// Repository opens any repository that can be read, guarded or not.
	Repository(name string) (forge.Repository, error)
	// Spare returns a [*forge.LimitError] while work that can wait should.
	Spare() error
	// guard returns where a repository's verdicts are shown. The error may wrap errUnguarded.
	guard(ctx context.Context, name string) (display, error)
}

var errUnguarded = errors.New("the repository is not guarded")

// A follower is an installation whose pushes are read from the forge, and not from webhooks.
type follower interface {
	// adopt asks for the first look at each repository that has had none.
	adopt(ctx context.Context) error
	follow(ctx context.Context, task queue.Task) error
}

// A display shows verdicts on the commits of one repository, for one review.
type display interface {
	// begin shows that a review is under way, unless the head already shows something for this
	// pull request and base.
	begin(ctx context.Context, pull forge.PullRequest) error
	show(ctx context.Context, c conclusion) error
}
