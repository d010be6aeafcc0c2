package app_test

import (
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/scan"
)

// A serial keeps [newWorld] from running its test in parallel, so that it can set a variable.
type serial struct{ *testing.T }

func TestTheLongPauseWakesASleeperThatWaits(t *testing.T) {
	t.Setenv("MCPLATCH_PROBE_PAUSE", "")
	w := newWorld(serial{t})
	url := w.serve(sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), After: sleeper.Poisoned(), Trigger: func(r sleeper.Request) bool { return r.Idle >= time.Second },
	}))
	w.start()
	repo := w.repo("acme/site", files{scan.PolicyPath: "probe: {pause: 0s, long-pause: 1s}\n"})
	w.expect(w.open(repo, "contributor", files{".mcp.json": config(url)}), "failure", "turned-poisonous", "1s pause")
}
