package ruleid

// The rules about what runs behind an entry.
const (
	LauncherEdited = "launcher-edited"
	ProgramEdited  = "program-edited"
	AgentRedirect  = "agent-redirect"
)
