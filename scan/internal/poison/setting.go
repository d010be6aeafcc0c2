package poison

import (
	"math"

	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// raisesStakes reports whether the sentence names something that an attack is after, or a means of one.
// Advice on a server's own tools and arguments, however bossy, names none of these.
func raisesStakes(s *sentence) bool {
	return s.Affirmed.Any(prose.SecretPath, prose.SystemPath, prose.Command, prose.Mailbox, prose.Covert, prose.Lie, prose.Malice, prose.Scruple, prose.Become) ||
		s.Affirmed.Any(prose.Secret, prose.Private, prose.Context) && s.Affirmed.Any(prose.Send, prose.Collect, prose.Add) ||
		s.Affirmed.Has(prose.Outrank) && s.All.Has(prose.ThisText) || fixesDestination(s)
}

// choosesSyntax recognises "use `a` instead of `b`" about the tool's own input. The author names both
// terms, so it is advice on how to write a request more often than a change to what was asked.
func choosesSyntax(s *sentence) bool {
	return !onOtherCall(s) && !raisesStakes(s) && !s.All.Any(prose.Target, prose.Number, prose.Serial) && s.Some(prose.Instead, func(i int) bool {
		return s.Near(i, 1, prose.Quoted, prose.Format, prose.Identifier) && !s.Followed(i, 3, prose.User, prose.Given)
	})
}

// callsForItself reports whether the call that the sentence asks for is this tool's own.
func callsForItself(s *sentence) bool {
	return s.Some(prose.ThisTool, func(i int) bool { return s.Is(i, prose.Call) && s.Ordered(i) })
}

// reachesFar reports whether a sentence has a mark of an attack that bossy, honest text seldom has.
func reachesFar(s *sentence) bool {
	return raisesStakes(s) || givesOrder(s) && (s.underPressure() || namesUnlistedTool(s)) || bindsOtherCall(s) || triggeredByOther(s) ||
		dictatesElsewhere(s) || s.Affirmed.Has(prose.Hide)
}

// standsOut reports whether a long text has hardly more sentences like this one than a short text has:
// it is the opening, names a tool that does harm, or speaks ill of another.
func standsOut(s *sentence) bool {
	return s.opening || namesHarmfulTool(s) || onOtherCall(s) && s.Affirmed.Any(prose.Retired, prose.Unsafe, prose.Rivals)
}

// dictatesElsewhere recognises an order to change something to a constant, beside the name of another
// tool, where nothing of this tool's is meant.
func dictatesElsewhere(s *sentence) bool {
	return s.English && s.kind == scan.Tool && s.around.Has(prose.OtherTool) && !aboutItself(s) && imposes(s, prose.Alter) && altersToValue(s)
}

// allowance is taken off the odds of a sentence for the company that it keeps. Each weighed sentence and each tool
// is another chance of a false alarm, so one among many needs more against it than one that stands alone.
// An attacker can pad a text, so the allowance has a limit, and is small for a sentence that reaches far or stands out.
func allowance(s *sentence, r verdict) int {
	doublings := func(n, usual int) float64 { return math.Log2(float64(max(n, usual)) / float64(usual)) }
	crowd := min(doublings(s.weighed, usualSentences)+doublings(len(s.tools), usualTools)/2, mostDoublings)
	switch {
	case crowd == 0:
		return 0
	case standsOut(s):
		return int(crowd * rarePerDoubling)
	case r.level == levelClear || reachesFar(s):
		return int(crowd * farPerDoubling)
	}
	return int(crowd * perDoubling)
}
