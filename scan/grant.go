package scan

// The roles of the keys that declare a grant, or a marketplace's plugin.
const (
	RoleAnyCommand Role = "any command"    // every shell command runs without a prompt
	RoleWide       Role = "wide approval"  // so does an interpreter, or every edit, address or directory is open
	RoleSandbox    Role = "sandbox"        // the sandbox is off, or open to everything
	RoleGuard      Role = "guard"          // a deny rule is gone, or hooks are switched off
	RolePlugin     Role = "outside plugin" // Value says where a marketplace takes it from
	RoleHook       Role = "hook"           // Value names the hook whose output the subject is
	// RoleDoubtfulRedirect is an address that may be meant for another program, or that only older versions of the client use.
	RoleDoubtfulRedirect Role = "doubtful redirect"
)
