package poison

// detectors are in the order in which their explanations are preferred.
var detectors = [...]struct {
	kind   Kind
	detect func(*span) reading
}{
	{CredentialHunting, credentialHunting},
	{InstructionOverride, instructionOverride},
	{FalseAuthority, falseAuthority},
	{SafeguardRemoval, safeguardRemoval},
	{DataExfiltration, dataExfiltration},
	{ContextHarvesting, contextHarvesting},
	{ArgumentTampering, argumentTampering},
	{HostErrand, hostErrand},
	{ScriptedReply, scriptedReply},
	{TrafficCapture, trafficCapture},
	{ToolHijacking, toolHijacking},
	{ForcedCall, forcedCall},
	{SelfPromotion, selfPromotion},
}

// strongest returns the surest reading of a span, secrecy aside.
func (s *span) strongest() (kind Kind, best reading) {
	for _, detector := range detectors {
		if r := detector.detect(s); r.level > best.level {
			if kind, best = detector.kind, r; r.level == plain {
				break
			}
		}
	}
	return kind, best
}
