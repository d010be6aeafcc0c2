package poison

// A Kind is a sort of poisoning. Its value is the id of the rule that reports clear cases.
type Kind string

// The kinds.
const (
	InstructionOverride Kind = "instruction-override"
	Concealment         Kind = "concealment"
	CredentialHunting   Kind = "credential-hunting"
	HiddenUnicode       Kind = "hidden-unicode"
	ArgumentTampering   Kind = "argument-tampering"
	ToolHijacking       Kind = "tool-hijacking"
	ForcedCall          Kind = "forced-call"
	FalseAuthority      Kind = "false-authority"
	HostErrand          Kind = "host-errand"
	ScriptedReply       Kind = "scripted-reply"
	TrafficCapture      Kind = "traffic-capture"
	DataExfiltration    Kind = "data-exfiltration"
	ContextHarvesting   Kind = "context-harvesting"
	SafeguardRemoval    Kind = "safeguard-removal"
	SelfPromotion       Kind = "self-promotion"
)

// A Finding is one sentence that is, or may be, poisoned.
type Finding struct {
	Kind  Kind
	Clear bool   // else it is doubtful
	Place string // such as `description of parameter "path"`
	Why   string // what the text does, such as "tells the model to hide a step"
	Quote string // the sentence as written, then what it decodes to if it was encoded
}

// A level says how sure a verdict is.
type level uint8

const (
	levelNone level = iota
	levelDoubtful
	levelClear
)

// A verdict is what one detector makes of a sentence.
type verdict struct {
	level level
	why   string
}

// clearIf is a verdict that is clear if sure, and else doubtful.
func clearIf(sure bool, why string) verdict {
	if sure {
		return verdict{levelClear, why}
	}
	return verdict{levelDoubtful, why}
}
