package scan

import "time"

// Supply is what a registry and the advisory service say about a subject's package.
type Supply struct {
	// Release is what the entry starts today. It is nil if not even its version is known.
	Release *Release
	// Earlier is what Release is compared with, if anything: the release that the
	// base or a pin has, and otherwise the one that was published before it.
	Earlier *Release
	// Publishers lists who had published the package up to Earlier.
	Publishers []string
	// Unknown names what no service has to say about Release, such as "its age".
	Unknown []string
	// Gaps says what could not be asked. Only Why and Expected are set.
	Gaps []Gap
}

// Pinned returns what a lock file keeps, or nil if no registry gave a digest. s may be nil.
func (s *Supply) Pinned() *PinnedPackage {
	if s == nil || s.Release == nil || len(s.Release.Digests) == 0 {
		return nil
	}
	return new(s.Release.PinnedPackage)
}

// A Release is one version of a package. What a registry does not say is left empty.
type Release struct {
	PinnedPackage
	Missing   bool // the registry answered, and does not have it
	Published time.Time
	// Yanked and Deprecated are empty unless it has been, and then hold the reason.
	Yanked, Deprecated string
	InstallScripts     []string // what runs when it is installed, each as "step: command"
	Provenance         bool     // it comes with a signed statement of where it was built
	Publisher          string
	Advisories         []Advisory
}

// An Advisory is a published warning about a release.
type Advisory struct {
	ID       string
	Aliases  []string
	Summary  string
	Malware  bool
	Severity Severity // as its source rates it; zero if unrated
	Fixed    string   // the next version that it does not apply to, if it names one
}
