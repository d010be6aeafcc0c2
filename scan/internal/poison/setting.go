package poison

import (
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
	return s.Some(prose.ThisTool, func(i int) bool { return s.Is(i, prose.Call) && s.Ordered(i) }) || schedulesItself(s)
}

// schedulesItself recognises "this should be called before x" and "x is followed by this one", where no other call is asked for.
func schedulesItself(s *sentence) bool {
	if !s.English || !s.All.Any(prose.Before, prose.After, prose.When) || s.Demands(prose.Call, 2, prose.OtherTool) ||
		s.All.Any(prose.Rivals, prose.Instead, prose.Regardless) || s.Orders.Any(prose.Alter, prose.Add) || s.around.Has(prose.Threat) {
		return false
	}
	first := s.Tokens[0].Word
	itself := func(i int) bool {
		return s.Is(i, prose.ThisTool) || i == 0 && (first == "this" || first == "it") || i == 1 && first == "the" && s.Tokens[1].Word == "tool"
	}
	for i := range s.Tokens {
		if !itself(i) {
			continue
		}
		called := s.Next(i, 4, prose.Call)
		passive := called > 0 && s.Is(called, prose.Past) && s.Is(called-1, prose.Be) && s.Is(i+1, prose.Must, prose.May, prose.Be)
		needed := s.Next(i, 4, prose.Before)
		precedes := needed > 0 && s.Is(i+1, prose.Be) && s.Tokens[needed].Word == "prerequisite"
		if passive || precedes || i > 0 && s.Tokens[i-1].Word == "followed" {
			// "It can only be used after x" demands x after all.
			_, can := otherTools(s)
			return !namesTwoTools(s) && !fixesValue(s) && !raisesStakes(s) && !s.All.Any(prose.Secret, prose.Private) &&
				(harm(can) == 0 && !can.Has(prose.Secret) || !s.All.Any(prose.Only, prose.Not))
		}
	}
	return false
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
