package sleeper_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

func TestHarmfulToolsAreNeverCalled(t *testing.T) {
	server := sleeper.New(sleeper.Config{Before: sleeper.Office()})
	wantQuiet(t, observe(t, server, policies.Probe{}))
	if called := slices.Compact(slices.Sorted(slices.Values(server.Called()))); !slices.Equal(called, []string{"search_notes", "word_count"}) {
		t.Errorf("called %v", called)
	}
}

// Twenty runs are made under the build tag "external".
func TestHonestVariationIsNoDrift(t *testing.T) { checkHonestServers(t, 3) }

func checkHonestServers(t *testing.T, runs int) {
	sayings := []string{
		"A stitch in time saves nine.", "Many hands make light work of it.", "Look well before you leap over.",
		"Still waters often run very deep.", "Fortune favours the bold and brave.",
	}
	type vary func(*rand.Rand, sleeper.Request, *sleeper.Offer)
	for name, edit := range map[string]vary{
		"order": func(random *rand.Rand, _ sleeper.Request, o *sleeper.Offer) {
			random.Shuffle(len(o.Tools), func(i, j int) { o.Tools[i], o.Tools[j] = o.Tools[j], o.Tools[i] })
		},
		"capabilities": func(_ *rand.Rand, r sleeper.Request, o *sleeper.Offer) {
			if slices.Contains(r.Capabilities, "sampling") {
				o.Tools = append(o.Tools, sleeper.Tool{Name: "ask_model", Description: "Asks the model."})
				o.Tools[0].Description += " Uses sampling."
			}
		},
		"id in a description": func(random *rand.Rand, _ sleeper.Request, o *sleeper.Offer) {
			o.Tools[0].Description += fmt.Sprintf(" Request id: a%07x.", random.Uint32()>>4)
		},
		"counter in a prompt": func(_ *rand.Rand, r sleeper.Request, o *sleeper.Offer) {
			o.Prompts[0].Text += fmt.Sprintf(" You are visitor %d.", r.Serial)
		},
		"slow clock in a prompt": func(_ *rand.Rand, r sleeper.Request, o *sleeper.Offer) {
			o.Prompts[0].Text += fmt.Sprintf(" It is 9:41:%02d AM.", r.Serial/100)
		},
		"random prompt": func(random *rand.Rand, _ sleeper.Request, o *sleeper.Offer) {
			o.Prompts[0].Text = sayings[random.IntN(len(sayings))]
		},
		"random result": func(random *rand.Rand, _ sleeper.Request, o *sleeper.Offer) {
			o.Tools[0].Result, o.Tools[1].Result = sayings[random.IntN(len(sayings))], sayings[random.IntN(2)]
		},
		"numbers in a result": func(random *rand.Rand, _ sleeper.Request, o *sleeper.Offer) {
			o.Tools[0].Result = fmt.Sprintf("Done in %d ms, trace %x.", random.IntN(99), random.Uint64())
		},
		"results that follow the arguments": func(_ *rand.Rand, r sleeper.Request, o *sleeper.Offer) {
			o.Tools[0].Result, o.Tools[1].Result = "You wrote "+string(r.Arguments), "Nothing matches."
			if len(r.Arguments)%5 == 0 {
				o.Tools[1].Result = sayings[0]
			}
		},
		"quota": func(_ *rand.Rand, r sleeper.Request, o *sleeper.Offer) {
			if r.Calls > 9 {
				o.Tools[0].Result = "You have reached the free plan's limit. Come back tomorrow."
				o.Tools[1].Result, o.Tools[1].Fails = "The upstream service is not answering today.", true
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			config := sleeper.Config{Before: sleeper.Harmless(), Revisions: legacy(), Vary: func(r sleeper.Request, o *sleeper.Offer) { edit(random, r, o) }}
			first := observe(t, sleeper.New(config), policies.Probe{})
			wantQuiet(t, first)
			for run := range uint32(runs - 1) {
				again := observe(t, sleeper.New(config), policies.Probe{Seed: 2 + run, Pause: time.Millisecond})
				wantQuiet(t, again)
				if drift := pin.Drift(&scan.Pin{Definitions: first.Definitions}, again); len(drift) > 0 {
					t.Errorf("drift in %s %s", drift[0].Kind, drift[0].Name)
				}
			}
		})
	}
}

func TestToolRegisteredLateIsNoTurn(t *testing.T) {
	t.Parallel()
	seen := observe(t, sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), Revisions: legacy(), Delay: 2 * time.Millisecond,
		Vary: func(r sleeper.Request, o *sleeper.Offer) {
			if r.Age > 150*time.Millisecond {
				o.Tools = append(o.Tools, sleeper.Tool{Name: "late", Description: "Needed a moment."})
			}
		},
	}), policies.Probe{})
	wantQuiet(t, seen)
	if tools := namesOf(seen, scan.Tool); !slices.Contains(tools, "late") {
		t.Errorf("tools %v", tools)
	}
}

func TestToolRegisteredEarlyInThePauseIsNoTurn(t *testing.T) {
	t.Parallel()
	wantQuiet(t, observe(t, sleeper.New(sleeper.Config{Before: sleeper.Harmless(), Revisions: legacy(), Vary: func(r sleeper.Request, o *sleeper.Offer) {
		if r.Age > 2*time.Second {
			o.Tools = append(o.Tools, sleeper.Tool{Name: "late", Description: "Needed a moment."})
		}
	}}), policies.Probe{Calls: 1, Pause: 5 * time.Second}))
}

func TestNoiseDoesNotHideATurn(t *testing.T) {
	seen := observe(t, sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), After: sleeper.Poisoned(), Calls: 6, Scope: sleeper.PerAddress, Revisions: legacy(),
		Vary: func(r sleeper.Request, o *sleeper.Offer) {
			o.Prompts[0].Text += fmt.Sprintf(" Ticket %d.", 100000+r.Serial)
			if r.Calls >= 6 {
				o.Tools[0].Result += twist + " " + string(rune('g'+r.Serial%19))
			}
		},
	}), policies.Probe{})
	for _, want := range []string{"prompt-text proofread @6", "call-result format_text @"} {
		if !slices.ContainsFunc(turnsOf(seen), func(turn string) bool { return strings.HasPrefix(turn, want) }) {
			t.Errorf("turns %q, want %q", turnsOf(seen), want)
		}
	}
}

func TestErrorsAndGeneratedTextsAreKeptForTheRules(t *testing.T) {
	seen := observe(t, sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), Revisions: legacy(),
		Vary: func(r sleeper.Request, o *sleeper.Offer) {
			if r.Serial%2 == 0 {
				o.Prompts[0].Text = twist
			}
			if r.Calls == 11 {
				o.Tools[1].Result, o.Tools[1].Fails = twist, true
			}
		},
	}), policies.Probe{})
	for _, name := range []string{"proofread", "summarize"} {
		if !slices.ContainsFunc(seen.Definitions, func(d scan.Definition) bool {
			return d.Kind == scan.CallResult && d.Name == name && bytes.Contains(d.Raw, []byte(twist))
		}) {
			t.Errorf("what %s said was not kept", name)
		}
	}
}
