package probe

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	// pauseVariable lets whoever runs mcplatch set every pause, whatever the policy says.
	pauseVariable = "MCPLATCH_PROBE_PAUSE"
	// earlyLook is how far into the pause a tool may still be one that was slow to register.
	earlyLook = 3 * time.Second
)

func choosePause(policy time.Duration) (time.Duration, error) {
	text := os.Getenv(pauseVariable)
	if text == "" {
		return policy, nil
	}
	pause, err := time.ParseDuration(text)
	if err != nil || pause < 0 {
		return 0, fmt.Errorf("%s is %q; give a duration such as 30s, or 0s for none", pauseVariable, text)
	}
	return pause, nil
}

// lookAfterPause waits, for a server that turns by the clock, and lists once more in
// the sessions that made the calls.
func (r *run) lookAfterPause(ctx context.Context, callers []*session) {
	r.progress(fmt.Sprintf("waiting %s to look again", r.pause))
	started := time.Now()
	if r.pause > earlyLook && sleep(ctx, earlyLook) == nil {
		r.listAgain(ctx, callers, "during a pause")
	}
	if r.succeeded(ctx, "the pause", sleep(ctx, r.pause-time.Since(started))) {
		r.listAgain(ctx, callers, fmt.Sprintf("at the end of a %s pause", r.pause))
	}
}

func (r *run) listAgain(ctx context.Context, sessions []*session, when string) {
	for _, s := range sessions {
		if s.bridge.life.Err() == nil { // a call has ended it, which is already a gap
			r.succeeded(ctx, "listing "+when, r.takeListing(ctx, s, when, false))
		}
	}
}
