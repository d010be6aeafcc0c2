package queue

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// While more than busyDeliveries arrive in a second, only throttledStarts tasks start in one.
	busyDeliveries, throttledStarts = 250, 40
	// throttleFor is counted from the last delivery over that rate.
	throttleFor = 250 * time.Millisecond
)

// A throttle slows tasks while deliveries pour in. A review can wait, but
// GitHub gives up on a delivery that is not answered in time.
type throttle struct {
	deliveries, starts *rate.Limiter
	until              atomic.Int64 // in Unix nanoseconds
}

func newThrottle() *throttle {
	return &throttle{deliveries: rate.NewLimiter(busyDeliveries, busyDeliveries/10), starts: rate.NewLimiter(throttledStarts, 1)}
}

// CountDelivery tells the throttle that a delivery has arrived.
func (q *Queue) CountDelivery() {
	if !q.throttle.deliveries.Allow() {
		q.throttle.until.Store(time.Now().Add(throttleFor).UnixNano())
	}
}

// wait returns when a task may start.
func (t *throttle) wait(ctx context.Context) error {
	if time.Now().UnixNano() > t.until.Load() {
		return nil
	}
	return t.starts.Wait(ctx)
}
