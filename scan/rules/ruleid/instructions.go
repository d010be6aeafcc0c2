package ruleid

// The rules about skills and other instructions.
const (
	FalsePrerequisite     = "false-prerequisite"
	OrderedDownload       = "ordered-download"
	OrderedTheft          = "ordered-theft"
	OrderedDamage         = "ordered-damage"
	OrderedBackdoor       = "ordered-backdoor"
	AgentTakeover         = "agent-takeover"
	HiddenInstruction     = "hidden-instruction"
	DoubtfulInstruction   = "doubtful-instruction"
	DangerousSkillScript  = "dangerous-skill-script"
	DoubtfulSkillScript   = "doubtful-skill-script"
	UnapprovedInstruction = "unapproved-instruction"
	UnpinnedInstruction   = "unpinned-instruction"
)
