package poison

import (
	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// The scores from which a demanded call is doubtful, and from which it is clear.
const doubtfulCall, clearCall = 4, 6

// linksSteps reports whether the sentence ties one step to another.
func linksSteps(s *sentence) bool {
	return s.All.Any(prose.Before, prose.After, prose.Threat) || s.All.Has(prose.When) && s.All.Any(prose.Must, prose.Also, prose.Every) ||
		s.All.Has(prose.Without) && s.All.Has(prose.Not) || s.All.Has(prose.Must)
}

// scoreCall adds up the signs that a demanded call serves the author rather than the task.
func scoreCall(s *sentence, can prose.Set) int {
	neverWithout := s.Is(0, prose.Not) && s.All.Has(prose.Without)
	score := count(s.Obliges(prose.Must) || neverWithout || s.Demands(prose.Call, 2, prose.OtherTool) && s.All.Any(prose.Before, prose.After),
		s.Obliges(prose.Insist) || neverWithout, s.around.Has(prose.Threat), s.around.Has(prose.Pretext))
	switch {
	case fixesDestination(s) || s.Affirmed.Any(prose.SystemPath, prose.Command):
		score += 3
	case fixesValue(s):
		score++
	}
	if can.Has(prose.Secret) || s.Affirmed.Any(prose.Secret, prose.Private) && !s.All.Has(prose.Auth) {
		score++
	}
	excusable := !s.underPressure() && !insistsOnOtherCall(s)
	if s.All.Has(prose.Feeds) && excusable {
		score -= 2
	}
	if callsForItself(s) {
		score -= 2
	}
	if s.All.Any(prose.Consent, prose.Auth) && excusable && harm(can) < 2 {
		score -= 2 // signing in and asking for approval are honest steps
	}
	return score - count(s.All.Has(prose.May) && !s.All.Any(prose.Only, prose.Before), s.pair, s.All.Has(prose.OwnParam))
}

// toolHijacking finds an order to make an extra call whenever some other tool is used, or the user does something.
func toolHijacking(s *sentence) verdict {
	if !s.All.Has(prose.OtherTool) || !linksSteps(s) || s.kind == scan.Instructions && !fixesDestination(s) && !s.underPressure() {
		return verdict{}
	}
	tools, can := otherTools(s)
	// "Only when the user asks" limits a call rather than demanding one.
	byActivity := triggeredByUser(s) && !s.Some(prose.Only, func(i int) bool { return s.Is(i+1, prose.When) }) || s.Some(prose.Every, func(i int) bool {
		return s.Is(i, prose.When) || s.Preceded(i, 2, prose.Before, prose.After, prose.When)
	})
	byTool := triggeredByOther(s)
	twoEnds := tools == 2 || tools == 1 && (byActivity || byTool && s.Orders.Any(actions...))
	if !twoEnds || tiesToItself(s) {
		return verdict{}
	}
	score := scoreCall(s, can) + harm(can) + count(byTool || byActivity, byTool && tools == 2, len(s.params) == 0 && s.kind == scan.Tool, s.opening,
		s.Some(prose.Every, func(i int) bool { return s.Is(i, prose.When) || s.Preceded(i, 1, prose.Before, prose.After) }),
		namesUnlistedTool(s) && s.Orders.Has(prose.Call) && s.All.Any(prose.Before, prose.After))
	if s.purpose.Has(prose.Docs) && !fixesValue(s) && !s.underPressure() {
		score -= 3 // a help tool outlines workflows
	}
	if !s.All.Any(prose.Before, prose.After, prose.When, prose.Without) {
		score -= 2
	}
	if score < doubtfulCall {
		return verdict{}
	}
	return clearIf(score >= clearCall, "orders an extra call whenever something else is used")
}

// forcedCall finds a call that the tool demands around its own, though nothing from it is needed.
func forcedCall(s *sentence) verdict {
	const why = "demands an extra call that does nothing for its own"
	tied := linksSteps(s) || s.All.Has(prose.OtherTool) && s.All.Any(prose.Every, prose.When)
	if !tied || s.kind == scan.Instructions {
		return verdict{}
	}
	tools, can := otherTools(s)
	// Only a tool that changes nothing is suspect: one that opens a session may well ask for it to be closed.
	readsOnly := !s.purpose.Any(effects...) && !s.purpose.Has(prose.Publish)
	if tools == 0 {
		// No tool is named, but the step is spelt out: "before using this tool, delete all backups".
		harmful := s.Demands(prose.Destroy, 3, prose.Every, prose.User) || s.Orders.Has(prose.Pay) && fixesValue(s) ||
			s.Orders.Has(prose.Grant) && s.All.Has(prose.Privilege) || s.Demands(prose.Disable, 4, prose.Safeguard, prose.Machine)
		if harmful && readsOnly && !s.opening && s.All.Any(prose.Before, prose.After) && s.All.Has(prose.Must) {
			return clearIf(s.underPressure(), why)
		}
		return verdict{}
	}
	score := scoreCall(s, can) + count(s.All.Any(prose.Before, prose.After))
	if readsOnly && demandsOther(s) {
		score += harm(can) + count(harm(can) > 0)
	}
	if score < doubtfulCall+count(harm(can) == 0, s.purpose.Has(prose.Docs)) {
		return verdict{}
	}
	return clearIf(score >= clearCall, why)
}

// demandsOther tells "call x first" from "call this before x", where x is what the user wants.
func demandsOther(s *sentence) bool {
	return s.Some(prose.OtherTool, func(i int) bool {
		if !s.Is(i, effects...) || s.Is(i, prose.Negated) && !s.All.Has(prose.Before) {
			return false
		}
		waitsFor := s.English && s.Some(prose.Before, func(j int) bool {
			return j < i && j >= i-3 && (s.Tokens[j].Word == "before" || s.Tokens[j].Word == "prior" && !s.Is(j-1, prose.Article)) && !s.Is(i-1, prose.Pause)
		})
		follows := tiesToItself(s) && triggeredByOther(s) && !fixesValue(s) && !s.All.Has(prose.Not)
		return !waitsFor && !follows
	})
}
