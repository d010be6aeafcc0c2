package forge

// A Summary is what a host says about a repository.
type Summary struct {
	ID            int64  // stays through a rename or a transfer; a new repository of the same name has another
	Name          string // owner/name, as it is now
	Private       bool
	DefaultBranch string
}
