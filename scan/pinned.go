package scan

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
	SignedIn    bool
	Definitions []Definition
}

// A PinnedPackage is a published artifact as it was when it was pinned.
type PinnedPackage struct {
	Registry, Name string
	Version        string
	Digests        []string // of its content, if a registry was asked
}
