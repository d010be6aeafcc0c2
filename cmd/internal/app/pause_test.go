package app

import (
	"testing"
	"time"

	"mcplatch/policies"
)

func TestTheAppTakesTheLongerPause(t *testing.T) {
	policy, _ := policies.Preset("default")
	if got := probeSettings(policies.Probe{}, policy.Probe).Pause; got != 15*time.Second {
		t.Errorf("the pause is %v", got)
	}
}
