// Package poll waits for conditions that no channel announces.
package poll

import (
	"context"
	"time"
)

// Until reports whether a condition came true in time.
func Until(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
