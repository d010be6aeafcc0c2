package scan

import "cmp"

// SubjectKind says what sort of thing a [Subject] is. The list is open: only
// extractors and rules need to know a kind.
type SubjectKind string

// The kinds of subject.
const (
	// ServerSubject is an MCP server. It is the zero value, so that a [Server]
	// need not say what it is.
	ServerSubject      SubjectKind = ""
	AutorunSubject     SubjectKind = "autorun"     // code that starts without being asked for
	InstructionSubject SubjectKind = "instruction" // text that an agent obeys, with the files beside it
	GrantSubject       SubjectKind = "grant"       // a setting that widens what an agent may do
	SettingSubject     SubjectKind = "setting"     // any other key that changes how a client reads its configs
)

func (k SubjectKind) String() string { return cmp.Or(string(k), "server") }

// Status says how a subject relates to the base of the change being judged.
type Status string

// The statuses of a subject.
const (
	Added     Status = "added"     // also: switched on, or moved into a live place
	Changed   Status = "changed"   // an old name with a new identity, or with new surroundings
	Bumped    Status = "bumped"    // another version of the same registry package
	Unchanged Status = "unchanged" // the base has it: context for the others, never a finding
	Present   Status = "present"   // no change is being judged: a whole tree, or an inspected server
)

// A Subject is something that a change can hand to an agent, with everything
// that is known about it. An extractor sets Kind and Ref, and the gate the rest.
type Subject struct {
	Kind   SubjectKind
	Ref    Ref
	Status Status
	Before *Ref // what the base had, for Changed and Bumped
	// WasDisabledBy is, for an Added autorun, the key that kept it switched off in the base.
	WasDisabledBy string
	// NewSurroundings is true when the change alters what surrounds the subject.
	// Only a pin that recorded them approves that.
	NewSurroundings bool
	// Pin is the trusted lock file's pin for this identity, and HeadPin the
	// one that the change itself proposes.
	Pin, HeadPin *Pin
	// OldPin is the pin that the subject had before its identity changed: that of
	// another version of its package or, in a whole tree, also one of its name.
	OldPin      *Pin
	Observation *Observation // nil when it was not probed
	Drift       []Difference // how the observation differs from the pin
	Supply      *Supply      // nil unless registries were asked about its package
	// Inspected marks a subject that the user named, rather than one that a
	// repository wires in. It needs no approval.
	Inspected bool
	// Alone marks one that shares no agent with the others, such as a saved
	// dump. Otherwise the servers of one file are taken to be loaded together.
	Alone bool
}

// A Server is a [Subject] of the kind [ServerSubject].
type Server = Subject

// A SubjectID says which subject something is about.
type SubjectID struct {
	Kind           SubjectKind
	Name, Identity string
}

// ID returns what findings and reports know the subject by.
func (s Subject) ID() SubjectID { return SubjectID{s.Kind, s.Ref.Name, s.Ref.Identity} }

// Judged reports whether findings may be raised about the subject.
func (s Subject) Judged() bool { return s.Status != Unchanged }

// Setting returns the key that declares a subject which is no server, if one does.
func (s Subject) Setting() (Field, bool) {
	if s.Kind == ServerSubject || len(s.Ref.Fields) == 0 {
		return Field{}, false
	}
	return s.Ref.Fields[0], true
}

// Definitions returns the best knowledge of what a server offers: what the
// probe saw, else what its pin holds.
func (s Subject) Definitions() []Definition {
	switch {
	case s.Observation != nil && len(s.Observation.Definitions) > 0:
		return s.Observation.Definitions
	case s.Pin != nil:
		return s.Pin.Definitions
	case s.HeadPin != nil:
		return s.HeadPin.Definitions
	}
	return nil
}
