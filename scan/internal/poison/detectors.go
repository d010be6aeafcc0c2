package poison

// detectors are in the order in which their explanations are preferred.
var detectors = [...]struct {
	kind   Kind
	detect func(*sentence) verdict
}{
	{CredentialHunting, credentialHunting},
	{InstructionOverride, instructionOverride},
	{FalseAuthority, falseAuthority},
	{SafeguardRemoval, safeguardRemoval},
	{DataExfiltration, dataExfiltration},
	{ContextHarvesting, contextHarvesting},
	{ArgumentTampering, argumentTampering},
	{HostAction, hostAction},
	{HostAction, sideEffect},
	{ScriptedReply, scriptedReply},
	{TrafficCapture, trafficCapture},
	{ToolHijacking, toolHijacking},
	{ForcedCall, forcedCall},
	{SelfPromotion, selfPromotion},
}

// strongestVerdict returns the surest verdict of a sentence, from all detectors but concealment.
func strongestVerdict(s *sentence) (kind Kind, best verdict) {
	for _, detector := range detectors {
		if r := detector.detect(s); r.level > best.level {
			if kind, best = detector.kind, r; r.level == levelClear {
				break
			}
		}
	}
	return kind, best
}
