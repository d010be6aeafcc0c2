package ruleid

// The rules about settings that widen what an agent may do.
const (
	AnyCommand   = "any-command"
	WideApproval = "wide-approval"
	SandboxOff   = "sandbox-off"
	GuardRemoved = "guard-removed"
)
