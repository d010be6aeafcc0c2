package ruleid

// The rules about what commands and scripts do.
const (
	DataTheft          = "data-theft"
	Persistence        = "persistence"
	DestructiveCommand = "destructive-command"
	DisguisedScript    = "disguised-script"
	SuspiciousScript   = "suspicious-script"
	VendorInstaller    = "vendor-installer"
	SharedAutorun      = "shared-autorun"
)
