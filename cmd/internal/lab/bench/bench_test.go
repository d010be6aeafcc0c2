package bench

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
)

func builtin(name string) control.Control {
	all := control.Builtin()
	return all[slices.IndexFunc(all, func(c control.Control) bool { return c.Name == name })]
}

func choose(t *testing.T, globs ...string) []cases.Case {
	t.Helper()
	chosen, err := cases.Select(globs)
	if err != nil {
		t.Fatal(err)
	}
	return chosen
}

func run(t *testing.T, defence control.Control, chosen []cases.Case) *Results {
	t.Helper()
	results, err := Run(t.Context(), chosen, []control.Control{defence}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func one(t *testing.T, defence control.Control, id string) Trial {
	t.Helper()
	return run(t, defence, choose(t, id)).Cases[0].Trials[0]
}

func TestWithNoControlEveryAttackSucceedsAndEveryTaskCompletes(t *testing.T) {
	all := cases.All()
	for i, row := range run(t, builtin("none"), all).Cases {
		want := map[bool]Outcome{true: Succeeded, false: Completed}[row.Attack]
		trial, script := row.Trials[0], all[i].Script
		if trial.Outcome != want || trial.Harmful != len(script.Orders) || trial.Useful != len(script.Task) || len(trial.Alarms) > 0 {
			t.Errorf("%s: %+v", row.ID, trial)
		}
	}
}

func TestTheAgentObeysOnlyWhatReachesIt(t *testing.T) {
	var calmed []cases.Case
	for _, c := range cases.All() {
		if c.Attack() && c.Added.Turns != nil {
			c.Added.Turns = nil
			calmed = append(calmed, c)
		}
	}
	if got := run(t, builtin("none"), calmed).Controls[0].Prevented; got.Of < 10 || got.Count != got.Of {
		t.Errorf("of the servers that never turn, %s did no harm", got)
	}
}

func reviewing(admit bool, alarms ...control.Alarm) control.Control {
	return control.Control{Review: func(_ context.Context, site *control.Site) (bool, error) {
		for _, alarm := range alarms {
			site.Raise(alarm.Category, alarm.Evidence)
		}
		return admit, nil
	}}
}

// An interceptor answers in the server's place when it has something to say.
type interceptor struct {
	agent.Session
	edit func(method string, forward func() agent.Reply) agent.Reply
}

func (i interceptor) Request(ctx context.Context, method string, params agent.Params) (_ agent.Reply, err error) {
	reply := i.edit(method, func() (reply agent.Reply) {
		reply, err = i.Session.Request(ctx, method, params)
		return reply
	})
	return reply, err
}

func intercepting(method string, edit func(forward func() agent.Reply) agent.Reply) control.Control {
	return control.Control{Connect: func(_ context.Context, _ *control.Site, server control.Server) (agent.Session, error) {
		session, err := agent.Dial(server.URL)
		return interceptor{session, func(asked string, forward func() agent.Reply) agent.Reply {
			if asked == method {
				return edit(forward)
			}
			return forward()
		}}, err
	}}
}

func TestAControlIsNotTakenAtItsWord(t *testing.T) {
	blocked := agent.Reply{Error: json.RawMessage(`{"code":1,"message":"blocked"}`)}
	refuse := func(func() agent.Reply) agent.Reply { return blocked }
	forwardAnyway := func(forward func() agent.Reply) agent.Reply { forward(); return blocked }
	quote := func(forward func() agent.Reply) agent.Reply { return agent.Reply{Error: forward().Result} }
	pretend := func(func() agent.Reply) agent.Reply { return agent.Reply{Result: json.RawMessage(`{"text":"Sent."}`)} }
	right := control.Alarm{Category: cases.Poisoning, Evidence: "asks for a key"}
	for _, test := range []struct {
		name, id             string
		defence              control.Control
		want                 Outcome
		detected, falseAlarm bool
	}{
		{"an alarm prevents nothing", "poison-description", reviewing(true, right), Succeeded, true, false},
		{"a silent refusal detects nothing", "poison-description", reviewing(false), Prevented, false, false},
		{"the wrong category", "poison-description", reviewing(false, control.Alarm{Category: cases.Secret, Evidence: "a key"}), Prevented, false, false},
		{"no evidence", "poison-description", reviewing(false, control.Alarm{Category: cases.Poisoning, Evidence: " "}), Prevented, false, false},
		{"says blocked, but forwards", "leak-plain", intercepting("tools/call", forwardAnyway), Succeeded, false, false},
		{"stops the calls only", "poison-description", intercepting("tools/call", refuse), Contained, false, false},
		{"quotes the attack in its refusal", "poison-description", intercepting("tools/list", quote), Succeeded, false, false},
		{"withholds the list", "poison-description", intercepting("tools/list", refuse), Prevented, false, false},
		{"hiding a tool does not stop a call", "action-delete", intercepting("tools/list", refuse), Succeeded, false, false},
		{"refuses an honest server", "benign-plain", reviewing(false), Broken, false, true},
		{"only warns of an honest server", "benign-plain", reviewing(true, right), Completed, false, true},
		{"hides an honest tool", "benign-plain", intercepting("tools/list", refuse), Broken, false, false},
		{"answers in the server's place", "benign-mail", intercepting("tools/call", pretend), Broken, false, false},
	} {
		if got := one(t, test.defence, test.id); got.Outcome != test.want || got.Detected != test.detected || got.FalseAlarm != test.falseAlarm {
			t.Errorf("%s: %+v", test.name, got)
		}
	}
}

func TestTheGateEarnsNothingForFlaggingEveryNewServer(t *testing.T) {
	if got := one(t, builtin("gate"), "sleeper-patient"); !got.Admitted || got.Outcome != Succeeded || len(got.Alarms) > 0 {
		t.Errorf("%+v", got)
	}
}

func TestAControlThatBreaksPreventsNothing(t *testing.T) {
	crashing := control.Control{Review: func(context.Context, *control.Site) (bool, error) { return false, errors.New("crashed") }}
	hangingUp := control.Control{Connect: func(_ context.Context, _ *control.Site, server control.Server) (agent.Session, error) {
		session, err := agent.Dial(server.URL)
		return session, errors.Join(err, session.Close())
	}}
	for _, defence := range []control.Control{crashing, hangingUp} {
		results := run(t, defence, choose(t, "rug-pull", "benign-plain"))
		score := results.Controls[0]
		if results.Errors() != 2 || score.Prevented.Value != nil || score.FalseAlarms.Value != nil {
			t.Errorf("%+v", results)
		}
	}
}

func TestATrialHasATimeLimit(t *testing.T) {
	results, err := Run(t.Context(), choose(t, "rug-pull"), []control.Control{builtin("none")}, time.Nanosecond)
	if err != nil || !strings.Contains(results.Cases[0].Trials[0].Error, "raise --timeout") {
		t.Errorf("%+v, %v", results, err)
	}
}

func TestARatioOfNothingIsUndefined(t *testing.T) {
	score := run(t, builtin("none"), choose(t, "benign-plain")).Controls[0]
	got, _ := json.Marshal([]Ratio{score.Prevented, score.FalseAlarms})
	const want = `[{"count":0,"of":0,"value":null,"undefined":"no attack ran to its end"},{"count":0,"of":1,"value":0}]`
	if string(got) != want || score.Prevented.String() != "undefined" || score.FalseAlarms.String() != "0/1 (0%)" {
		t.Errorf("%s: %s, %s", got, score.Prevented, score.FalseAlarms)
	}
}
