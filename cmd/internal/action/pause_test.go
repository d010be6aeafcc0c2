package action

import (
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/sleeper"
)

func TestOnlyTheDriftWatchTakesTheLongPause(t *testing.T) {
	t.Setenv("MCPLATCH_PROBE_PAUSE", "")
	// The wait that must not happen is long, so that a slow machine cannot pass for it.
	for event, pause := range map[string]time.Duration{"schedule": time.Second, "push": time.Minute} {
		w := newWorld(t)
		config := w.serve(sleeper.New(sleeper.Config{
			Before: sleeper.Harmless(), After: sleeper.Poisoned(), Trigger: func(r sleeper.Request) bool { return r.Idle >= pause },
		}))
		config[".github/mcplatch.yml"] = loopbackPolicy + "  pause: 0s\n  long-pause: " + pause.String() + "\n"
		w.repo.Commit("main", config)
		log := w.run(event, w.repo.Event(event, "main"), nil).logs(".mcp.json").log
		equal(t, event+" wakes it", strings.Contains(log, "turned-poisonous"), event == "schedule")
	}
}
