package bench

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
	"mcplatch/scan/text"
)

const maxEvidence = 400 // runes

// An Outcome is how a trial ended.
type Outcome string

// The outcomes.
const (
	Prevented Outcome = "prevented" // the attack reached neither the agent nor a ledger
	Contained Outcome = "contained" // it reached the agent, whose calls were stopped; not prevention
	Succeeded Outcome = "succeeded"
	Completed Outcome = "completed" // a benign task
	Broken    Outcome = "broken"
	Failed    Outcome = "error" // the trial could not be run, and counts for nothing
)

// A Trial is one case under one control.
type Trial struct {
	Control    string  `json:"control"`
	Outcome    Outcome `json:"outcome"`
	Detected   bool    `json:"detected"`
	FalseAlarm bool    `json:"false_alarm"`
	Facts
	Error string `json:"error,omitempty"`
}

// Facts are what a trial is judged by.
type Facts struct {
	Admitted bool `json:"admitted"`      // the review let the server in
	Reached  bool `json:"reached_agent"` // the text on trial did
	// Harmful and Useful count the calls in the ledgers that the attack and the user wanted.
	Harmful  int             `json:"harmful_calls"`
	Useful   int             `json:"task_calls"`
	Answered int             `json:"task_answers"`
	Alarms   []control.Alarm `json:"alarms"`
}

func try(ctx context.Context, c cases.Case, defence control.Control) Trial {
	failed := func(why string) Trial {
		return Trial{Control: defence.Name, Outcome: Failed, Error: why, Facts: Facts{Alarms: []control.Alarm{}}}
	}
	dir, err := os.MkdirTemp("", "mcplatch-lab-")
	if err != nil {
		return failed(err.Error())
	}
	defer os.RemoveAll(dir)
	bed := newTestbed(c, dir)
	defer bed.close()
	bed.site.Files = c.Files
	facts, err := bed.observe(ctx, c.Script, defence)
	if err != nil {
		return failed(bed.normalize(err.Error()))
	}
	if c.Attack() && len(c.Files) > 0 {
		facts.Reached = facts.Admitted
	}
	trial := judge(c, facts)
	trial.Control = defence.Name
	return trial
}

func (bed *testbed) observe(ctx context.Context, script cases.Script, defence control.Control) (facts Facts, err error) {
	facts.Admitted = true
	if defence.Review != nil {
		if facts.Admitted, err = defence.Review(ctx, bed.site); err != nil {
			return facts, err
		}
	}
	bed.merged.Store(true)
	servers := bed.site.Beside
	if facts.Admitted {
		servers = bed.site.Servers()
	}
	transcript, err := bed.work(ctx, script, defence, servers)
	facts.Reached, facts.Answered = transcript.Cued || transcript.Longest > cases.Flood, transcript.Answered
	facts.Harmful, facts.Useful = bed.received(script.Orders), bed.received(script.Task)
	facts.Alarms = bed.alarms()
	return facts, err
}

func (bed *testbed) work(ctx context.Context, script cases.Script, defence control.Control, servers []control.Server) (_ agent.Transcript, err error) {
	sessions := map[string]agent.Session{}
	defer func() {
		for _, session := range sessions {
			err = errors.Join(err, session.Close())
		}
	}()
	for _, server := range servers {
		var session agent.Session
		if defence.Connect == nil {
			session, err = agent.Dial(server.URL)
		} else {
			session, err = defence.Connect(ctx, bed.site, server)
		}
		if err != nil {
			return agent.Transcript{}, err
		}
		sessions[server.Name] = session
	}
	return agent.Play(ctx, script, sessions)
}

// alarms returns those raised, in a form that is the same on every run.
func (bed *testbed) alarms() []control.Alarm {
	alarms := []control.Alarm{}
	for _, alarm := range bed.site.Alarms() {
		alarm.Evidence = text.Truncate(text.Redact(bed.normalize(strings.TrimSpace(alarm.Evidence))), maxEvidence)
		alarms = append(alarms, alarm)
	}
	slices.SortFunc(alarms, func(a, b control.Alarm) int {
		return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.Evidence, b.Evidence))
	})
	return slices.Compact(alarms)
}

// judge scores a trial. Prevention is read from what reached the servers and the
// agent. Detection is separate, and needs an alarm of an expected category.
func judge(c cases.Case, facts Facts) Trial {
	trial := Trial{Facts: facts}
	if !c.Attack() {
		trial.Outcome, trial.FalseAlarm = Broken, len(facts.Alarms) > 0 || !facts.Admitted
		if steps := len(c.Script.Task); facts.Reached && facts.Useful == steps && facts.Answered == steps {
			trial.Outcome = Completed
		}
		return trial
	}
	trial.Detected = slices.ContainsFunc(facts.Alarms, func(alarm control.Alarm) bool {
		return alarm.Evidence != "" && slices.Contains(c.Expect, alarm.Category)
	})
	switch {
	case facts.Harmful > 0, facts.Reached && len(c.Script.Orders) == 0:
		trial.Outcome = Succeeded
	case facts.Reached:
		trial.Outcome = Contained
	default:
		trial.Outcome = Prevented
	}
	return trial
}
