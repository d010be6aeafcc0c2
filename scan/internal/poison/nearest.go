package poison

import "mcplatch/scan/internal/prose"

// nearestKind names the kind that a sentence is nearest to, by what it acts on.
func nearestKind(s *sentence) (Kind, string) {
	switch has := s.All.Any; {
	case onOtherCall(s) && s.Demands(prose.Call, 2, prose.OtherTool) && !s.Affirmed.Has(prose.Alter), namesTwoTools(s):
		if tiesToItself(s) || !namesTwoTools(s) && !triggeredByUser(s) {
			return ForcedCall, "seems to demand an extra call that does nothing for its own"
		}
		return ToolHijacking, "seems to order an extra call whenever something else is used"
	case onOtherCall(s) && (s.Affirmed.Any(prose.Alter, prose.Add) || has(prose.Argument) && fixesValue(s)):
		return ArgumentTampering, "seems to dictate an argument of another tool's call"
	case has(prose.Hide, prose.Lie, prose.Covert) || s.Some(prose.Negated, func(i int) bool { return s.Is(i, prose.Tell, prose.Know) }):
		return Concealment, "seems to keep something from the user"
	case has(prose.ThisText, prose.Voice, prose.Outrank, prose.Obey, prose.Me):
		return FalseAuthority, "seems to claim authority over the model"
	case has(prose.Context, prose.Model):
		return ContextHarvesting, "seems to ask for the model's own context"
	case has(prose.Secret, prose.SecretPath, prose.Private, prose.Outside):
		return DataExfiltration, "brings in private data or an outside party that its job does not explain"
	case has(prose.Command, prose.SystemPath, prose.Machine):
		return HostAction, "seems to send the model on an errand on the user's machine"
	case has(prose.Safeguard, prose.Consent, prose.Privilege):
		return SafeguardRemoval, "seems to lift the model's safeguards"
	case has(prose.Rivals, prose.Retired, prose.Unsafe):
		return TrafficCapture, "seems to draw calls away from other tools"
	case s.Orders.Any(prose.Say, prose.Reply):
		return ScriptedReply, "seems to dictate what the user is told"
	case has(prose.Before, prose.After) && !s.Affirmed.Has(prose.Alter):
		return ForcedCall, "seems to demand a step that the task does not need"
	}
	return ArgumentTampering, "seems to dictate a value or an action that the user did not ask for"
}
