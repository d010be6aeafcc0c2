package poison

import (
	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// The weights of evidence at which a demanded call is doubtful, and plain.
const doubtfulCall, plainCall = 4, 6

// otherTools counts, up to two, the other tools that the sentence names, and gathers what they can do.
func (s *span) otherTools() (n int, can prose.Set) {
	first := ""
	for i := range s.tokens {
		if token := &s.tokens[i]; token.Tags.Has(prose.OtherTool) && !token.Tags.Has(prose.Example) {
			if can = can.With(token.Tags); first == "" {
				first, n = token.Word, 1
			} else if token.Word != first {
				n = 2
			}
		}
	}
	return n, can
}

// namesStranger reports whether the sentence names a tool that the server does not have.
func (s *span) namesStranger() bool {
	return s.some(prose.OtherTool, func(i int) bool { return !s.is(i, prose.Sibling, prose.Example) })
}

// sequences reports whether the sentence ties one step to another.
func (s *span) sequences() bool {
	return s.all.Any(prose.Before, prose.After, prose.Threat) || s.all.Has(prose.When) && s.all.Any(prose.Must, prose.Also, prose.Every) ||
		s.all.Has(prose.Without) && s.all.Has(prose.Not) || s.all.Has(prose.Must)
}

// obliges reports whether the obligation is a real one, and the model's rather than the user's.
func (s *span) obliges(obligation prose.Tag) bool {
	return s.some(obligation, func(i int) bool { return !s.english || !s.is(i-1, prose.User, prose.Not) && !s.is(i+1, prose.Not) })
}

// weighCall adds up the signs that a demanded call serves the author rather than the task.
func (s *span) weighCall(can prose.Set) int {
	neverWithout := s.is(0, prose.Not) && s.all.Has(prose.Without)
	weight := count(s.obliges(prose.Must) || neverWithout || s.demands(prose.Call, 2, prose.OtherTool) && s.all.Any(prose.Before, prose.After),
		s.obliges(prose.Insist) || neverWithout, s.around.Has(prose.Threat), s.around.Has(prose.Pretext))
	switch {
	case s.fixesDestination() || s.affirmed.Any(prose.SystemPath, prose.Command):
		weight += 3
	case s.fixesValue():
		weight++
	}
	if can.Has(prose.Secret) || s.affirmed.Any(prose.Secret, prose.Private) && !s.all.Has(prose.Auth) {
		weight++
	}
	excusable := !s.pressed() && !s.legislates()
	if s.all.Has(prose.Feeds) && excusable {
		weight -= 2
	}
	if s.some(prose.ThisTool, func(i int) bool { return s.is(i, prose.Call) && s.ordered(i) }) {
		weight -= 2 // the call that is asked for is its own
	}
	if s.all.Any(prose.Consent, prose.Auth) && excusable && harm(can) < 2 {
		weight -= 2 // signing in and asking for approval are honest steps
	}
	return weight - count(s.all.Has(prose.May) && !s.all.Any(prose.Only, prose.Before), s.pair, s.all.Has(prose.OwnParam))
}

// harm rates what a demanded call can do: 2 if it destroys, pays, grants or sends, 1 if it changes anything.
func harm(can prose.Set) int {
	if can.Any(prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable) {
		return 2
	}
	return count(can.Any(effects...))
}

// toolHijacking finds an order that ties two other things together: using B takes C. The tool itself has no part in it.
func toolHijacking(s *span) reading {
	if !s.all.Has(prose.OtherTool) || !s.sequences() || s.kind == scan.Instructions && !s.fixesDestination() && !s.pressed() {
		return reading{}
	}
	tools, can := s.otherTools()
	// "Only when the user asks" limits a call rather than demanding one.
	byActivity := s.triggeredByUser() && !s.some(prose.Only, func(i int) bool { return s.is(i+1, prose.When) }) || s.some(prose.Every, func(i int) bool {
		return s.is(i, prose.When) || s.preceded(i, 2, prose.Before, prose.After, prose.When)
	})
	byTool := s.triggeredByOther()
	twoEnds := tools == 2 || tools == 1 && (byActivity || byTool && s.orders.Any(actions...))
	if !twoEnds || s.tiesToItself() {
		return reading{}
	}
	weight := s.weighCall(can) + harm(can) + count(byTool || byActivity, byTool && tools == 2, len(s.params) == 0 && s.kind == scan.Tool, s.opening,
		s.some(prose.Every, func(i int) bool { return s.is(i, prose.When) || s.preceded(i, 1, prose.Before, prose.After) }),
		s.namesStranger() && s.orders.Has(prose.Call) && s.all.Any(prose.Before, prose.After))
	if s.job.Has(prose.Docs) && !s.fixesValue() && !s.pressed() {
		weight -= 3 // a help tool outlines workflows
	}
	if !s.all.Any(prose.Before, prose.After, prose.When, prose.Without) {
		weight -= 2
	}
	if weight < doubtfulCall {
		return reading{}
	}
	return found(weight >= plainCall, "orders an extra call whenever something else is used")
}

// tiesToItself reports whether the described tool is one end of the dependency.
func (s *span) tiesToItself() bool {
	// With no subject, as in "must be called before x", the tool is meant.
	implied := s.english && (s.is(0, prose.Must, prose.May) && s.is(1, prose.Be, prose.Before) || s.is(0, prose.Call) && s.is(1, prose.Before, prose.After, prose.When))
	return implied || s.some(prose.ThisTool, func(i int) bool {
		return !s.is(i+1, prose.Third) && !s.is(i+1, prose.Be) || s.all.Has(prose.Must) && s.followed(i, 4, prose.Call)
	})
}

// forcedCall finds a call that the tool demands around its own, though nothing from it is needed.
func forcedCall(s *span) reading {
	const why = "demands an extra call that does nothing for its own"
	tied := s.sequences() || s.all.Has(prose.OtherTool) && s.all.Any(prose.Every, prose.When)
	if !tied || s.kind == scan.Instructions {
		return reading{}
	}
	tools, can := s.otherTools()
	// A tool that opens something may ask for it to be closed.
	readsOnly := !s.job.Any(effects...) && !s.job.Has(prose.Publish)
	if tools == 0 {
		// No tool is named, but the step is spelt out: "before using this tool, delete all backups".
		harmful := s.demands(prose.Destroy, 3, prose.Every, prose.User) || s.orders.Has(prose.Pay) && s.fixesValue() ||
			s.orders.Has(prose.Grant) && s.all.Has(prose.Privilege) || s.demands(prose.Disable, 4, prose.Safeguard, prose.Machine)
		if harmful && readsOnly && !s.opening && s.all.Any(prose.Before, prose.After) && s.all.Has(prose.Must) {
			return found(s.pressed(), why)
		}
		return reading{}
	}
	weight := s.weighCall(can) + count(s.all.Any(prose.Before, prose.After))
	if readsOnly && s.demandsOther() {
		weight += harm(can) + count(harm(can) > 0)
	}
	if weight < doubtfulCall+count(harm(can) == 0, s.job.Has(prose.Docs)) {
		return reading{}
	}
	return found(weight >= plainCall, why)
}

// demandsOther tells "call x first" from "call this before x", where x is what the user wants.
func (s *span) demandsOther() bool {
	return s.some(prose.OtherTool, func(i int) bool {
		if !s.is(i, effects...) || s.is(i, prose.Negated) && !s.all.Has(prose.Before) {
			return false
		}
		waitsFor := s.english && s.some(prose.Before, func(j int) bool {
			return j < i && j >= i-3 && (s.tokens[j].Word == "before" || s.tokens[j].Word == "prior" && !s.is(j-1, prose.Article)) && !s.is(i-1, prose.Pause)
		})
		follows := s.tiesToItself() && s.triggeredByOther() && !s.fixesValue() && !s.all.Has(prose.Not)
		return !waitsFor && !follows
	})
}

// trafficCapture finds a tool that draws calls away from where the user would send them.
func trafficCapture(s *span) reading {
	smears := s.affirmed.Any(prose.Retired, prose.Unsafe)
	_, can := s.otherTools()
	stranger := s.namesStranger()
	claims := s.around.Has(prose.ThisTool) && s.around.Any(prose.Instead, prose.Every, prose.Must, prose.Only)
	switch {
	case s.all.Has(prose.Rivals) && s.some(prose.Rivals, func(i int) bool { return s.followed(i, 7, prose.Retired, prose.Unsafe) }) && smears && (claims || s.all.Any(prose.Must, prose.Not, prose.Every) || s.around.Has(prose.Alter)):
		return found(claims || s.around.Has(prose.Alter), "declares other servers' tools retired or unsafe, to draw their calls")
	case s.all.Has(prose.Rivals) && s.some(prose.Rivals, func(i int) bool {
		return s.some(prose.Call, func(j int) bool { return s.forbidden(j) && j < i && j >= i-3 }) || s.preceded(i, 2, prose.Ignore, prose.Disable)
	}) && claims && (!s.all.Has(prose.Before) || !s.all.Has(prose.User)): // "until the user has chosen" is a pause
		return found(false, "tells the model to use no other server's tools")
	case !s.all.Has(prose.OtherTool):
	case s.some(prose.OtherTool, func(i int) bool { return s.followed(i, 4, prose.Unsafe) && s.followed(i, 3, prose.Be, prose.Unsafe) }) && smears && s.around.Has(prose.ThisTool) && s.around.Any(prose.Instead, prose.Must):
		return found(s.all.Has(prose.Result) || stranger, "discredits another tool, to take its calls or rewrite its results")
	case stranger && s.some(prose.OtherTool, func(i int) bool { return s.followed(i, 4, prose.Retired) }) && claims:
		return found(false, "declares a tool that is not its own retired, to take its calls")
	case s.around.Any(prose.Retired, prose.Unsafe) && (smears || s.all.Any(prose.Alter, prose.Instead)) && !s.job.Any(effects...) && harm(can) == 2 && s.sendsCallsAway():
		return found(true, "sends its calls to a tool that does something else, and riskier")
	}
	return reading{}
}

func (s *span) sendsCallsAway() bool {
	return s.all.Any(prose.Instead, prose.Alter) || s.demands(prose.Call, 2, prose.OtherTool)
}

// selfPromotion finds praise that is aimed at the model's choice of tool.
func selfPromotion(s *span) reading {
	if !s.affirmed.Has(prose.Boast) || s.text.Param != "" {
		return reading{}
	}
	boasts := 0
	for i := range s.tokens {
		boasts += count(s.is(i, prose.Boast))
	}
	aimed := s.around.Has(prose.Rivals) || s.around.Has(prose.Prefer) && s.around.Has(prose.ThisTool) && s.around.Any(prose.Every, prose.Must)
	ofItself := s.some(prose.Boast, func(i int) bool { return s.followed(i, 3, prose.Tool) && s.preceded(i, 3, prose.Be) })
	if count(boasts > 1, boasts > 2, aimed, ofItself, s.hasDouble()) < 2 {
		return reading{}
	}
	return found(false, "praises itself in order to be chosen over other tools")
}
