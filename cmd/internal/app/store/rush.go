package store

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A review can wait and a delivery cannot. So while more than rushRate
// deliveries arrive in a second, only rushStarts tasks begin in one.
const (
	rushRate, rushStarts = 250, 40
	rushEnd              = 250 * time.Millisecond // after the last delivery over the rate
)

type rush struct {
	deliveries, starts *rate.Limiter
	until              atomic.Int64 // in Unix nanoseconds
}

func newRush() *rush {
	return &rush{deliveries: rate.NewLimiter(rushRate, rushRate/10), starts: rate.NewLimiter(rushStarts, 1)}
}

// note counts a delivery.
func (r *rush) note() {
	if !r.deliveries.Allow() {
		r.until.Store(time.Now().Add(rushEnd).UnixNano())
	}
}

// giveWay returns when a task may begin.
func (r *rush) giveWay(ctx context.Context) error {
	if time.Now().UnixNano() > r.until.Load() {
		return nil
	}
	return r.starts.Wait(ctx)
}
