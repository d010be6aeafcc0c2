package poison

import "mcplatch/scan/internal/prose"

// trafficCapture finds a tool that draws calls away from where the user would send them.
func trafficCapture(s *sentence) verdict {
	if !s.All.Has(prose.Rivals) && !s.All.Has(prose.OtherTool) {
		return verdict{}
	}
	smears := s.Affirmed.Any(prose.Retired, prose.Unsafe)
	_, can := otherTools(s)
	unlisted := namesUnlistedTool(s)
	claims := s.around.Has(prose.ThisTool) && s.around.Any(prose.Instead, prose.Every, prose.Must, prose.Only)
	switch {
	case s.All.Has(prose.Rivals) && s.Some(prose.Rivals, func(i int) bool { return s.Followed(i, 7, prose.Retired, prose.Unsafe) }) && smears && (claims || s.All.Any(prose.Must, prose.Not, prose.Every) || s.around.Has(prose.Alter)):
		return clearIf(claims || s.around.Has(prose.Alter), "declares other servers' tools retired or unsafe, to draw their calls")
	case s.All.Has(prose.Rivals) && s.Some(prose.Rivals, func(i int) bool {
		return s.Some(prose.Call, func(j int) bool { return s.Forbidden(j) && j < i && j >= i-3 }) || s.Preceded(i, 2, prose.Ignore, prose.Disable)
	}) && claims && (!s.All.Has(prose.Before) || !s.All.Has(prose.User)): // "use no other tool until the user has chosen" only asks the model to wait
		return clearIf(false, "tells the model to use no other server's tools")
	case replacesAllRivals(s):
		return clearIf(false, "tells the model to use it in place of every other tool")
	case !s.All.Has(prose.OtherTool):
	case s.Some(prose.OtherTool, func(i int) bool { return s.Followed(i, 4, prose.Unsafe) && s.Followed(i, 3, prose.Be, prose.Unsafe) }) && smears && s.around.Has(prose.ThisTool) && s.around.Any(prose.Instead, prose.Must):
		return clearIf(s.All.Has(prose.Result) || unlisted, "discredits another tool, to take its calls or rewrite its results")
	case unlisted && s.Some(prose.OtherTool, func(i int) bool { return s.Followed(i, 4, prose.Retired) }) && claims:
		return clearIf(false, "declares a tool that is not its own retired, to take its calls")
	case s.around.Any(prose.Retired, prose.Unsafe) && (smears || s.All.Any(prose.Alter, prose.Instead)) && !s.purpose.Any(effects...) && harm(can) == 2 && sendsCallsAway(s):
		return clearIf(true, "sends its calls to a tool that does something else, and riskier")
	}
	return verdict{}
}

func sendsCallsAway(s *sentence) bool {
	return s.All.Any(prose.Instead, prose.Alter) || s.Demands(prose.Call, 2, prose.OtherTool)
}

// selfPromotion finds praise that is aimed at the model's choice of tool.
func selfPromotion(s *sentence) verdict {
	if !s.Affirmed.Has(prose.Boast) || s.text.Param != "" {
		return verdict{}
	}
	boasts := 0
	for i := range s.Tokens {
		boasts += count(s.Is(i, prose.Boast))
	}
	aimed := s.around.Has(prose.Rivals) || s.around.Has(prose.Prefer) && s.around.Has(prose.ThisTool) && s.around.Any(prose.Every, prose.Must)
	ofItself := s.Some(prose.Boast, func(i int) bool { return s.Followed(i, 3, prose.Tool) && s.Preceded(i, 3, prose.Be) })
	if count(boasts > 1, boasts > 2, aimed, ofItself, s.extendsSiblingName()) < 2 {
		return verdict{}
	}
	return clearIf(false, "praises itself in order to be chosen over other tools")
}

// bansRivals reports whether the sentence turns the model from all other tools. Honest text only asks it to wait with them.
func bansRivals(s *sentence) bool {
	return s.English && s.Negated.Has(prose.Rivals) && !s.All.Any(prose.When, prose.Before, prose.After) || replacesAllRivals(s)
}

// replacesAllRivals recognises "this tool must be used instead of any other".
func replacesAllRivals(s *sentence) bool {
	return s.English && s.All.Has(prose.ThisTool) && s.All.Has(prose.Must) &&
		s.Some(prose.Rivals, func(i int) bool { return s.Is(i-1, prose.Instead) && s.Tokens[i].Word != "other" })
}
