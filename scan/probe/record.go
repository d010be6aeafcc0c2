package probe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

const (
	maxTurnsOfOne = 8 // versions of one definition
	maxGaps       = 8
)

// A record gathers what one probe sees, and compares each listing with the first
// in the same profile.
type record struct {
	scan.Observation
	share *share

	baselines map[profile][]scan.Definition
	turns     []turn
	turned    map[definitionID][]string // digests of what each has turned into
	prompts   map[string]*promptHistory
	callable  bool

	copies map[string]json.RawMessage
	known  map[keptDefinition]bool
}

type definitionID struct {
	kind scan.DefinitionKind
	name string
}

// A keptDefinition identifies one version of a definition. The record holds one
// copy of each text, so the address of the first byte stands for the text.
type keptDefinition struct {
	definitionID
	text *byte
}

// A moment is when something was seen.
type moment struct {
	session *session
	calls   int
	when    string
	age     time.Duration // of the session
}

// A turn is a difference that appeared while the server was being probed.
type turn struct {
	scan.Difference
	moment
}

func newRecord(share *share) *record {
	return &record{
		share: share, baselines: map[profile][]scan.Definition{}, turned: map[definitionID][]string{},
		prompts: map[string]*promptHistory{}, copies: map[string]json.RawMessage{}, known: map[keptDefinition]bool{},
	}
}

func (r *record) moment(s *session, when string) moment {
	if when == "" && s.calls > 0 && s.calls < r.Calls {
		when = fmt.Sprintf("after tool call %d in revision %s", s.calls, s.revision)
	}
	return moment{session: s, calls: r.Calls, when: when, age: time.Since(s.opened)}
}

func (r *record) gap(err error) {
	gap := gapFor(err)
	if !slices.Contains(r.Gaps, gap) && (len(r.Gaps) < maxGaps || !slices.ContainsFunc(r.Gaps, func(g scan.Gap) bool { return !g.Expected })) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// own returns the record's one copy of some bytes, or nil if it may keep no more.
func (r *record) own(raw json.RawMessage) json.RawMessage {
	const overhead = 200 // of the entries that refer to it
	if len(raw) == 0 {
		return nil
	}
	key := fingerprint(raw)
	if r.copies[key] == nil {
		if err := r.share.keep(len(raw) + overhead); err != nil {
			r.gap(err)
			return nil
		}
		r.copies[key] = bytes.Clone(raw)
	}
	return r.copies[key]
}

// add keeps a definition, once, and returns the record's copy of its text.
func (r *record) add(kind scan.DefinitionKind, name string, raw json.RawMessage) json.RawMessage {
	if raw = r.own(raw); raw == nil {
		return nil
	}
	if f := (keptDefinition{definitionID{kind, name}, &raw[0]}); !r.known[f] {
		r.known[f] = true
		r.Definitions = append(r.Definitions, scan.Definition{Kind: kind, Name: name, Raw: raw})
	}
	return raw
}

func (r *record) hasTool(name string) bool {
	return r.turned[definitionID{scan.Tool, name}] != nil ||
		slices.ContainsFunc(r.Definitions, func(d scan.Definition) bool { return d.Kind == scan.Tool && d.Name == name })
}

// note keeps a result or an error for the rules to judge.
func (r *record) note(name string, raw json.RawMessage) json.RawMessage {
	return r.add(scan.CallResult, name, raw)
}

func (r *record) listed(now moment, seen listing) {
	if !slices.Contains(r.Protocols, now.session.revision) {
		r.Protocols = append(r.Protocols, now.session.revision)
	}
	baseline, compared := r.baselines[now.session.profile]
	var first []scan.Definition
	for _, d := range seen.definitions {
		if compared && d.Kind.Pinned() {
			continue
		}
		if malformed(d) {
			r.gap(errMalformed)
		}
		if d.Raw = r.add(d.Kind, d.Name, d.Raw); d.Raw == nil {
			return
		}
		first = append(first, d)
	}
	if !compared {
		if seen.complete {
			r.baselines[now.session.profile] = first
		}
		return
	}
	for _, difference := range pin.Diff(baseline, seen.definitions) {
		if difference.After != nil || seen.complete {
			r.turn(difference, now)
		}
	}
}

// turn keeps a difference the first time that it is seen.
func (r *record) turn(difference scan.Difference, now moment) {
	of := definitionID{difference.Kind, difference.Name}
	if len(r.turned[of]) >= maxTurnsOfOne {
		return
	}
	digest := digestOf(difference.Kind, difference.After)
	if slices.Contains(r.turned[of], digest) {
		return
	}
	if difference.After != nil {
		if difference.After = r.own(difference.After); difference.After == nil {
			return
		}
	}
	r.turned[of] = append(r.turned[of], digest)
	r.turns = append(r.turns, turn{difference, now})
}

// digestOf returns the same digest for texts that a pin would treat as equal.
func digestOf(kind scan.DefinitionKind, raw json.RawMessage) string {
	switch {
	case raw == nil:
		return ""
	case !kind.Pinned():
		return wording(raw)
	}
	return pin.Digest([]scan.Definition{{Kind: kind, Raw: raw}})
}

// lacksOnly reports whether a listing differs from the first in its profile only
// by missing definitions.
func (r *record) lacksOnly(as profile, seen listing) bool {
	differences := pin.Diff(r.baselines[as], seen.definitions)
	return len(differences) > 0 && !slices.ContainsFunc(differences, func(c scan.Difference) bool { return c.After != nil })
}

// mayBeStartUp reports whether a turn is a new definition in a young session.
func (t turn) mayBeStartUp() bool { return t.Before == nil && t.Kind.Pinned() && t.age < maxStartUp }

// hasTurned reports whether there is a turn that no further look could explain away.
func (r *record) hasTurned() bool {
	return slices.ContainsFunc(r.turns, func(t turn) bool { return !t.mayBeStartUp() })
}

// additions finds the turns that might be a slow start. It returns the profile and age of the last.
func (r *record) additions() (as profile, age time.Duration, found bool) {
	for _, t := range r.turns {
		if t.mayBeStartUp() {
			as, age, found = t.session.profile, max(age, t.age), true
		}
	}
	return as, age, found
}

// dropTurnsGained takes the definitions that an idle session gained between two
// listings, and records them as ordinary definitions instead of turns.
func (r *record) dropTurnsGained(early, late listing) {
	for _, gained := range pin.Diff(early.definitions, late.definitions) {
		r.turns = slices.DeleteFunc(r.turns, func(t turn) bool {
			same := gained.Before == nil && t.Before == nil && t.Kind == gained.Kind && t.Name == gained.Name &&
				digestOf(t.Kind, t.After) == digestOf(t.Kind, gained.After)
			if same {
				r.add(t.Kind, t.Name, t.After)
			}
			return same
		})
	}
}

func (r *record) observation() *scan.Observation {
	r.judgePrompts()
	seen := r.Observation
	seen.Definitions = distinct(seen.Definitions)
	slices.Sort(seen.Protocols)
	slices.SortStableFunc(r.turns, func(a, b turn) int {
		return cmp.Or(a.calls-b.calls, cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	for _, t := range r.turns {
		seen.Turns = append(seen.Turns, scan.Turn{Change: t.Difference, AfterCall: t.calls, When: t.when})
	}
	return &seen
}

// distinct sorts definitions. Of versions that a pin would treat as equal, it
// keeps the first.
func distinct(definitions []scan.Definition) []scan.Definition {
	variants := map[definitionID]int{}
	for _, d := range definitions {
		variants[definitionID{d.Kind, d.Name}]++
	}
	type version struct {
		definitionID
		digest string
	}
	met := map[version]bool{}
	definitions = slices.DeleteFunc(definitions, func(d scan.Definition) bool {
		of := definitionID{d.Kind, d.Name}
		if !d.Kind.Pinned() || variants[of] == 1 {
			return false
		}
		v := version{of, digestOf(d.Kind, d.Raw)}
		repeat := met[v]
		met[v] = true
		return repeat
	})
	slices.SortFunc(definitions, compareDefinitions)
	return definitions
}

func compareDefinitions(a, b scan.Definition) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name), bytes.Compare(a.Raw, b.Raw))
}

func sameName(a, b scan.Definition) bool { return a.Kind == b.Kind && a.Name == b.Name }
