package scan

import "time"

// Status says how a reference relates to the base of the change being judged.
type Status string

// The statuses of a reference.
const (
	Added     Status = "added"     // also: switched on, or moved into a live place
	Changed   Status = "changed"   // an old name with a new identity
	Bumped    Status = "bumped"    // another version of the same registry package
	Unchanged Status = "unchanged" // the base has it: context for the others, never a finding
	Present   Status = "present"   // no change is being judged: a whole tree, or an inspected server
)

// A Server is one reference with everything that is known about it.
type Server struct {
	Ref    Ref
	Status Status
	Before *Ref // what the base had, for Changed and Bumped
	// Pin is the trusted lock file's pin for this identity, and HeadPin the
	// one that the change itself proposes.
	Pin, HeadPin *Pin
	// OldPin is, in a whole tree, the pin that a server of this name or
	// package had before its identity changed.
	OldPin      *Pin
	Observation *Observation // nil when it was not probed
	Drift       []Change     // how the observation differs from the pin
	// Inspected marks a server that the user named, rather than one that a
	// repository wires in. It needs no approval.
	Inspected bool
	// Alone marks one that shares no agent with the others, such as a saved
	// dump. Otherwise the servers of one file are taken to be loaded together.
	Alone bool
}

// Judged reports whether findings may be raised about the server.
func (s Server) Judged() bool { return s.Status != Unchanged }

// Definitions returns the best knowledge of what the server offers: what the
// probe saw, else what its pin holds.
func (s Server) Definitions() []Definition {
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

// Control names a kind of file that steers mcplatch itself.
type Control string

// The kinds of control file.
const (
	LockControl     Control = "lock file"
	PolicyControl   Control = "policy"
	WorkflowControl Control = "workflow"
)

// A ControlEdit is a change to a file that steers mcplatch itself.
type ControlEdit struct {
	Control Control
	At      Location
	Digest  string // of the new content; empty when the file is deleted
	New     bool   // the base has no such file
	Summary string // what changed, where that can be said briefly
	Problem string // why the new content cannot be loaded, if it cannot
}

// A Burst is a run of pull requests by one account that each add servers.
type Burst struct {
	Author         string
	AccountCreated time.Time          // zero when unknown
	PullRequests   []BurstPullRequest // confirmed from their files, oldest first, this one included
	Unread         int                // further pull requests in the window that were not read
	Shared         []string           // endpoints or commands that several of them add
}

// A BurstPullRequest is one pull request of a [Burst].
type BurstPullRequest struct {
	Repository string // owner/name
	Number     int
	Created    time.Time
	Live       bool // it adds a live server, not only docs or links
	Merged     bool
	Current    bool // it is the one being judged
}

// An Approval is a digest that a person entitled to do so has approved.
type Approval struct {
	Digest string
	By     string
}

// Evidence is everything that a verdict rests on.
type Evidence struct {
	// Change is true when a change is judged against its base.
	Change bool
	// Scope names the repository, pull request and base branch, so that an
	// approval digest holds nowhere else. It is empty off a forge.
	Scope string
	Now   time.Time // against which suppressions expire

	Servers  []Server
	Settings []Field // the new or changed ones
	Controls []ControlEdit
	Gaps     []Gap

	// TrustHeadPins is true when the change's author may approve it by
	// pinning its servers in the change itself.
	TrustHeadPins bool
	Burst         *Burst
	Approvals     []Approval
	// Remembered holds critical findings of earlier runs on this change. One
	// stands for as long as its server's identity is part of the change.
	Remembered []Finding
}

// Quiet reports whether there is nothing to judge, so that no probe, search or
// comment is called for.
func (e *Evidence) Quiet() bool {
	for _, server := range e.Servers {
		if server.Judged() {
			return false
		}
	}
	for _, gap := range e.Gaps {
		if !gap.Expected {
			return false
		}
	}
	return len(e.Settings) == 0 && len(e.Controls) == 0
}
