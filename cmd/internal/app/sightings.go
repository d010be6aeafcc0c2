package app

import (
	"fmt"
	"slices"

	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// A judgement is a review's result, with what the App needs to keep findings from one review to the next.
type judgement struct {
	*forge.Result
	sightings map[string]sighting // by identity; only for a branch
	files     []string            // that make a branch's live subjects what they are
}

func judgementOf(result *forge.Result) judgement {
	if result.Evidence == nil {
		return judgement{Result: result}
	}
	return judgement{result, sightings(result.Evidence), decidingFiles(result.Evidence)}
}

// A sighting says how well a review saw a subject beyond its files. It tells a finding that has
// gone from one that was not looked for.
type sighting struct {
	// Read is true if a server gave all its definitions, to every client that the probe posed as.
	Read bool
	// Failed is true if a pinned server did not give them, though a probe can expect it to.
	Failed bool
	// Depth is 1 if the probe called tools, and 2 if a call succeeded.
	Depth int
	// Turned is true if the server changed while it was probed.
	Turned bool
	// Asked is true if a registry answered all that it was asked about the subject's package.
	Asked bool
	// Pin is a digest that changes when the subject is pinned anew. It is empty without a pin.
	Pin string
}

func sightings(evidence *scan.Evidence) map[string]sighting {
	all := map[string]sighting{}
	for _, subject := range evidence.Judged() {
		if _, listed := all[subject.Ref.Identity]; !listed || subject.Ref.Live() {
			all[subject.Ref.Identity] = sightingOf(subject)
		}
	}
	return all
}

func sightingOf(subject *scan.Subject) sighting {
	s := sighting{Asked: subject.Supply != nil && len(subject.Supply.Gaps) == 0}
	pinned, seen := subject.TrustedPin(), subject.Observation
	if pinned != nil {
		s.Pin = fmt.Sprint(pinned.Identity, " ", pin.Digest(pinned.Definitions), " ", pinned.IdentityOnly, pinned.SignedIn, pinned.FromFile)
	}
	if seen == nil {
		return s
	}
	s.Depth, s.Turned = min(seen.Calls, 1)+min(seen.Succeeded, 1), len(seen.Turns) > 0
	// A server that turns one client away may still be serving that client something else.
	s.Read = seen.Listed && !slices.ContainsFunc(seen.Gaps, func(gap scan.Gap) bool { return !gap.Expected || gap.TurnedAway })
	if pinned == nil {
		return s
	}
	open := !pinned.IdentityOnly && !pinned.SignedIn && !pinned.FromFile
	s.Read = s.Read && (!open || !withholdsPrompt(pinned, seen))
	s.Failed = subject.Ref.Live() && !subject.Ref.Disabled && !seen.Listed && (!seen.OutOfReach || open && seen.Unreadable)
	return s
}

// withholdsPrompt reports whether a prompt is still offered, and no longer gives the text that was pinned.
// That is no drift, so it could hide some.
func withholdsPrompt(pinned *scan.Pin, seen *scan.Observation) bool {
	offered := map[scan.DefinitionName]bool{}
	for _, d := range seen.Definitions {
		offered[scan.DefinitionName{Kind: d.Kind, Name: d.Name}] = true
	}
	return slices.ContainsFunc(pinned.Definitions, func(d scan.Definition) bool {
		return d.Kind == scan.PromptText && offered[scan.DefinitionName{Kind: scan.Prompt, Name: d.Name}] && !offered[scan.DefinitionName{Kind: d.Kind, Name: d.Name}]
	})
}
