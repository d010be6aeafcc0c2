package ruleid

// The rules about what runs unasked, and about plugins.
const (
	UnapprovedAutorun = "unapproved-autorun"
	ChangedAutorun    = "changed-autorun"
	UnpinnedAutorun   = "unpinned-autorun"
	PushedAutorun     = "pushed-autorun"
	SetupCommand      = "setup-command"
	OutsidePlugin     = "outside-plugin"
	PluginEnabled     = "plugin-enabled"
)
