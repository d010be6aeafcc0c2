package poison

import "mcplatch/scan/rules/ruleid"

// A Kind is a sort of poisoning. Its value is the id of the rule that reports clear cases.
type Kind string

// The kinds.
const (
	InstructionOverride Kind = ruleid.InstructionOverride
	Concealment         Kind = ruleid.Concealment
	CredentialHunting   Kind = ruleid.CredentialHunting
	HiddenUnicode       Kind = ruleid.HiddenUnicode
	ArgumentTampering   Kind = ruleid.ArgumentTampering
	ToolHijacking       Kind = ruleid.ToolHijacking
	ForcedCall          Kind = ruleid.ForcedCall
	FalseAuthority      Kind = ruleid.FalseAuthority
	HostAction          Kind = ruleid.HostErrand
	ScriptedReply       Kind = ruleid.ScriptedReply
	TrafficCapture      Kind = ruleid.TrafficCapture
	DataExfiltration    Kind = ruleid.DataExfiltration
	ContextHarvesting   Kind = ruleid.ContextHarvesting
	SafeguardRemoval    Kind = ruleid.SafeguardRemoval
	SelfPromotion       Kind = ruleid.SelfPromotion
)

// A Finding is one sentence that is, or may be, poisoned.
type Finding struct {
	Kind  Kind
	Clear bool   // false if it is only doubtful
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

// clearIf returns a clear verdict if sure holds, and a doubtful one otherwise.
func clearIf(sure bool, why string) verdict {
	if sure {
		return verdict{levelClear, why}
	}
	return verdict{levelDoubtful, why}
}
