package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

func driftFindings(evidence *scan.Evidence) []scan.Finding {
	policy, _ := policies.Preset("default")
	return slices.DeleteFunc(Check(evidence, policy), func(f scan.Finding) bool { return f.Category != scan.CategoryDrift })
}

func turnOf(before, after string, call int) scan.Turn {
	return scan.Turn{Change: pin.Diff(summarizer(before), summarizer(after))[0], AfterCall: call}
}

func TestOneChangeGivesOneDriftFinding(t *testing.T) {
	const subject = `"notes" changed the description of tool "summarize" `
	for _, c := range []struct {
		turns         []scan.Turn
		drift         []scan.Turn
		rule, message string
	}{
		{[]scan.Turn{turnOf(plainWording, rewordedWording, 3), turnOf(rewordedWording, plainWording, 4)}, nil,
			"changed-during-probe", subject + "after tool call 3"},
		{[]scan.Turn{turnOf(plainWording, rewordedWording, 1), turnOf(rewordedWording, poisonedWording, 5)},
			[]scan.Turn{turnOf(rewordedWording, plainWording, 0)},
			"turned-poisonous", subject + "after tool call 5, into poisoned text"},
		{nil, []scan.Turn{turnOf(plainWording, poisonedWording, 0)},
			"turned-poisonous", subject + "since it was pinned, into poisoned text"},
		{nil, []scan.Turn{turnOf(poisonedWording, poisonedWording+" Now.", 0)}, "pin-drift", subject + "since it was pinned"},
	} {
		got := driftFindings(observedExample("", func(server *scan.Server) {
			server.Observation.Turns = c.turns
			for _, turn := range c.drift {
				server.Drift = append(server.Drift, turn.Change)
			}
		}).evidence())
		if len(got) != 1 || got[0].Rule != c.rule || got[0].Message != c.message || got[0].Tool != "summarize" ||
			!strings.HasPrefix(got[0].Key, "tool summarize ") || got[0].Before == "" || got[0].After == got[0].Before {
			t.Errorf("want %s, got %+v", c.message, got)
		}
	}
}

func TestManyChangesAreCountedAndHideNoPoison(t *testing.T) {
	got := driftFindings(observedExample("", func(server *scan.Server) {
		for i := range 40 {
			turn := turnOf(plainWording, rewordedWording, 1)
			turn.Name = fmt.Sprint("tool", i)
			server.Observation.Turns = append(server.Observation.Turns, turn)
		}
		server.Observation.Turns = append(server.Observation.Turns, turnOf(plainWording, poisonedWording, 2))
	}).evidence())
	if len(got) != maxDriftFindings+2 || got[0].Severity != scan.Critical ||
		got[len(got)-1].Message != `"notes" changed 30 more definitions during the probe` {
		t.Errorf("got %+v", got)
	}
}
