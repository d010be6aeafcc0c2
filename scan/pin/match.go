package pin

import (
	"slices"

	"mcplatch/scan"
)

// basis says what a subject shares with the pins that apply to it.
type basis uint8

// The bases of a match, weakest first. The zero value is no match.
const (
	// byName finds the pins of a subject whose entry has changed, or is not known.
	byName basis = iota + 1
	// byLineage finds those of another version of the same package.
	byLineage
	// byEntry finds the pin of the same entry in other surroundings.
	byEntry
	// byIdentity finds the pin of this very subject, whatever has been done to the
	// project's own program since. Only it approves anything.
	byIdentity
)

// A Match holds the pins that apply to a subject.
type Match struct {
	by   basis
	Pins []*scan.Pin // several only where pins share a name or a lineage
}

// Pin returns one of the pins, always the same, or nil if there is none.
func (m Match) Pin() *scan.Pin {
	if len(m.Pins) == 0 {
		return nil
	}
	return m.Pins[len(m.Pins)-1]
}

// Exact returns the pin if it is of the subject's own identity, and else nil.
func (m Match) Exact() *scan.Pin {
	if m.by != byIdentity {
		return nil
	}
	return m.Pin()
}

// Earlier returns the pin if it is of another version of the subject's package, and else nil.
func (m Match) Earlier() *scan.Pin {
	if m.by != byLineage {
		return nil
	}
	return m.Pin()
}

// An Index says which pins apply to a subject. The gate, `pin`, `wrap`, the App
// and the proxy all ask it, so that they cannot disagree.
type Index struct {
	pins map[indexKey][]*scan.Pin
}

type indexKey struct {
	kind  scan.SubjectKind
	by    basis
	value string
}

func keysOf(kind scan.SubjectKind, identity, wiring, lineage, name string) []indexKey {
	return []indexKey{{kind, byIdentity, identity}, {kind, byIdentity, wiring}, {kind, byLineage, lineage}, {kind, byName, name}}
}

// NewIndex indexes pins. One whose own subject is live among present is spoken
// for: no other subject finds it by name. Its lineage still does, since a bump
// may reach one client's config before another's.
func NewIndex(pins []scan.Pin, present []*scan.Subject) Index {
	spokenFor := map[string]bool{}
	for _, subject := range present {
		spokenFor[subject.Ref.Identity] = spokenFor[subject.Ref.Identity] || subject.Ref.Live()
	}
	index := Index{map[indexKey][]*scan.Pin{}}
	for i, p := range pins {
		for _, key := range keysOf(p.Kind, p.Identity, p.Wiring, p.Lineage, p.Name) {
			if key.value != "" && (key.by != byName || !spokenFor[p.Identity]) {
				index.pins[key] = append(index.pins[key], &pins[i])
			}
		}
	}
	return index
}

// Match finds a subject's pins by its identity, else by its lineage, else by its
// name. The proxy gives only a name, since a client has filled in the entry's
// variables before starting it.
func (x Index) Match(subject scan.Subject) Match {
	ref := subject.Ref
	for _, key := range keysOf(subject.Kind, ref.Identity, ref.Wiring, ref.Lineage, ref.Name) {
		match := Match{by: key.by, Pins: x.pins[key]}
		if p := match.Exact(); p != nil && !coversSurroundings(p, subject) {
			match.by = byEntry
		}
		if match.by == byLineage {
			match.Pins = nearest(match.Pins, subject)
		}
		if len(match.Pins) > 0 {
			return match
		}
	}
	return Match{}
}

// nearest narrows the pins of several versions to the one that the subject was
// bumped from, else to those of its name, which are the ones that the proxy takes.
func nearest(pins []*scan.Pin, subject scan.Subject) []*scan.Pin {
	var namesakes []*scan.Pin
	for _, p := range pins {
		if subject.Before != nil && p.Identity == subject.Before.Identity {
			return []*scan.Pin{p}
		}
		if p.Name == subject.Ref.Name {
			namesakes = append(namesakes, p)
		}
	}
	if len(namesakes) > 0 {
		return namesakes
	}
	return pins
}

// coversSurroundings lets a pin that recorded none stand for those that the base has.
func coversSurroundings(p *scan.Pin, subject scan.Subject) bool {
	if len(p.Surroundings) > 0 {
		return slices.Contains(p.Surroundings, subject.Ref.SurroundingsDigest())
	}
	return !subject.NewSurroundings
}
