package github

import (
	"context"
	"errors"
	"iter"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// A Delivery is one attempt of GitHub's to deliver a webhook to the App.
type Delivery struct {
	ID            int64
	GUID          string // the same for every attempt
	Event, Action string
}

// Deliveries yields the attempts since a time, newest first.
func (a *App) Deliveries(ctx context.Context, since time.Time) iter.Seq2[Delivery, error] {
	return func(yield func(Delivery, error) bool) {
		for page := (gh.ListCursorOptions{PerPage: pageSize}); ; {
			attempts, resp, err := a.client.api.Apps.ListHookDeliveries(ctx, &page)
			if err != nil {
				yield(Delivery{}, explainSignIn(err))
				return
			}
			for _, d := range attempts {
				if d.GetDeliveredAt().Before(since) || !yield(Delivery{d.GetID(), d.GetGUID(), d.GetEvent(), d.GetAction()}, nil) {
					return
				}
			}
			if len(attempts) == 0 || resp.Cursor == "" || resp.Cursor == page.Cursor {
				return
			}
			page.Cursor = resp.Cursor
		}
	}
}

// Payload returns the body of a delivery; nil if GitHub has not kept it.
func (a *App) Payload(ctx context.Context, id int64) ([]byte, error) {
	delivery, _, err := a.client.api.Apps.GetHookDelivery(ctx, id)
	if err != nil {
		return nil, explain(err)
	}
	return delivery.GetRequest().GetRawPayload(), nil
}

// Redeliver has GitHub send a delivery again.
func (a *App) Redeliver(ctx context.Context, id int64) error {
	_, _, err := a.client.api.Apps.RedeliverHookDelivery(ctx, id)
	if errors.As(err, new(*gh.AcceptedError)) {
		return nil
	}
	return explain(err)
}
