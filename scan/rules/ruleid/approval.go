package ruleid

// The rules about who has approved what.
const (
	UnapprovedServer   = "unapproved-server"
	ChangedServer      = "changed-server"
	DeniedServer       = "denied-server"
	ControlFileChanged = "control-file-changed"
	VersionBump        = "version-bump"
	UnpinnedServer     = "unpinned-server"
	InactiveReference  = "inactive-reference"
)
