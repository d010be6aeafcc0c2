package scan

import "cmp"

// A Pin is a lock file's approval of one identity.
type Pin struct {
	Kind     SubjectKind
	Name     string
	Identity string
	Lineage  string
	Wiring   string
	// Surroundings holds the [Ref.SurroundingsDigest] of each place that declared
	// the subject. It is empty in a pin that did not record them.
	Surroundings []string
	// Package is the release that was pinned, if the subject starts one.
	Package *PinnedPackage
	// Places lists the files that declared the subject. It is only for readers.
	Places []string
	// IdentityOnly marks a subject whose definitions were not read.
	IdentityOnly bool
	// SignedIn marks definitions that were read with the user's credentials. A
	// probe without them may be offered fewer.
	SignedIn bool
	// FromFile marks definitions that came from a saved list, not from the server.
	FromFile    bool
	Definitions []Definition
	Accepted    []Acceptance
	// Shared marks an organisation's pin. It is not stored.
	Shared bool
}

// An Acceptance records that a person read one rule's finding about one text, and let it stand.
type Acceptance struct {
	Rule string
	// Definition is the text. For a change during the probe it is the new one, and
	// has no Raw if the definition went away.
	Definition Definition
	Reason     string
}

// A DefinitionName tells the definitions of one server apart.
type DefinitionName struct {
	Kind DefinitionKind
	Name string
}

// EarlierPin returns OldPin if it is of another version of the subject's package.
// A pin follows its package through a bump: the new version is held to the
// definitions that were approved for the old one.
func (s Subject) EarlierPin() *Pin {
	old := s.OldPin
	if s.Pin != nil || old == nil || old.Lineage == "" || old.Lineage != s.Ref.Lineage || old.Identity == s.Ref.Identity {
		return nil
	}
	return old
}

// TrustedPin returns the pin that the subject's definitions are held to: its
// own, or else that of an earlier version. It is nil if there is neither.
func (s Subject) TrustedPin() *Pin { return cmp.Or(s.Pin, s.EarlierPin()) }

// A PinnedPackage is a published artifact as it was when it was pinned.
type PinnedPackage struct {
	Registry, Name string
	Version        string
	Digests        []string // of its content, if a registry was asked
}
