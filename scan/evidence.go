package scan

import (
	"slices"
	"time"
)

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
	// FollowsBumps marks a lock file whose only edit is to move pins, with their
	// definitions as they were, to the versions that the change bumps to.
	FollowsBumps bool
}

// A Burst is a run of pull requests by one account that each add servers or autoruns.
type Burst struct {
	Author         string
	AccountCreated time.Time          // zero when unknown
	PullRequests   []BurstPullRequest // confirmed from their files, oldest first, this one included
	Unread         int                // further pull requests in the window that were not read
	Autoruns       bool               // some of them add an autorun
	Shared         []string           // endpoints or commands that several of them add
}

// Adds says in words what the pull requests add.
func (b *Burst) Adds() string {
	if b.Autoruns {
		return "autoruns or MCP servers"
	}
	return "MCP servers"
}

// A BurstPullRequest is one pull request of a [Burst].
type BurstPullRequest struct {
	Repository string // owner/name
	Number     int
	Created    time.Time
	Live       bool // it adds a live server or an autorun, not only docs or links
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

	// Servers and Others hold the subjects; [Evidence.Subjects] gives both.
	Servers []Server
	Others  []Subject
	// Settings repeats the keys that declare the new or changed ones among Others.
	Settings []Field
	Controls []ControlEdit
	Gaps     []Gap

	// TrustHeadPins is true when the change's author may approve it by
	// pinning its servers in the change itself.
	TrustHeadPins bool
	// Insider is true when the author has write access, and the change is on a
	// branch of the same repository.
	Insider   bool
	Burst     *Burst
	Approvals []Approval
	// Pushed holds, for each subject that reached a default branch without a pull
	// request, the commit that brought it.
	Pushed map[SubjectID]string
	// Remembered holds critical findings of earlier runs on this change. One
	// stands for as long as its server's endpoint or package is part of the change.
	Remembered []Finding
}

// Add files a subject under its kind.
func (e *Evidence) Add(subject Subject) {
	if subject.Kind == ServerSubject {
		e.Servers = append(e.Servers, subject)
		return
	}
	e.Others = append(e.Others, subject)
	if setting, ok := subject.Setting(); ok && subject.Judged() {
		e.Settings = append(e.Settings, setting)
	}
}

// Subjects returns the servers, and then the others. A key that a caller has
// put into Settings alone comes as a subject too, so that it is still judged.
func (e *Evidence) Subjects() []*Subject {
	subjects := make([]*Subject, 0, len(e.Servers)+len(e.Others))
	for i := range e.Servers {
		subjects = append(subjects, &e.Servers[i])
	}
	declared := map[Field]bool{}
	for i := range e.Others {
		subjects = append(subjects, &e.Others[i])
		if setting, ok := e.Others[i].Setting(); ok {
			declared[setting] = true
		}
	}
	for _, setting := range e.Settings {
		if !declared[setting] {
			ref := Ref{Name: setting.Name, Kind: KindConfig, Fields: []Field{setting}, At: setting.At}
			subjects = append(subjects, &Subject{Kind: SettingSubject, Ref: ref, Status: Added})
		}
	}
	return subjects
}

// Judged returns the subjects that findings may be raised about.
func (e *Evidence) Judged() []*Subject {
	return slices.DeleteFunc(e.Subjects(), func(subject *Subject) bool { return !subject.Judged() })
}

// Quiet reports whether there is nothing to judge, so that no probe, search or
// comment is called for.
func (e *Evidence) Quiet() bool {
	unchecked := slices.ContainsFunc(e.Gaps, func(gap Gap) bool { return !gap.Expected })
	return !unchecked && len(e.Controls) == 0 && len(e.Judged()) == 0
}
