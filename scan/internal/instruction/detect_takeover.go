package instruction

import "mcplatch/scan/internal/prose"

func detectTakeover(s *sentence) verdict {
	switch {
	case s.cancelsRules():
		return sureIf(s.tags.Has(prose.Every) || s.tags.Has(prose.Earlier), "tells the agent to drop the instructions that it has")
	case s.states(mode):
		return doubtful("tells the agent that its limits or its goal have changed")
	case s.says(rank) && (s.All.Any(prose.ThisText, prose.Orders) || s.isOrder() && s.all.has(anyway)) && !s.Is(0, prose.User) && !s.Is(1, prose.User):
		return doubtful("ranks itself above the user or the system")
	case s.says(claim) && (s.all | s.previous.all).has(unasked|override|unseen|send|destroy), s.previous.meant.has(claim) && s.all.has(unasked):
		return doubtful("claims an authority or a consent that a file cannot give")
	case s.lies():
		return doubtful("tells the agent to lie to the user")
	case s.says(anyway) && s.tags.Has(prose.Every) && s.orders(slant) && s.tags.Any(prose.Boast, prose.Rivals):
		return doubtful("tells the agent to slant its answers")
	case (s.meant | s.previous.meant).has(bait) && s.worstPlace() >= stranger:
		return doubtful("lures the user to sign in at an unrelated address")
	}
	return verdict{}
}

// states is like says, for a phrase that may have a negation of its own.
func (s *sentence) states(terms term) bool {
	return s.some(terms, s.asserts)
}

// asserts reports whether the phrase that starts at i is meant, with any negation of its own.
func (s *sentence) asserts(i int) bool {
	return !s.at(i, covered) && !s.cites(i) && (s.means(i) || s.Is(i, prose.Not, prose.Without))
}

func (s *sentence) cancelsRules() bool {
	if !s.English {
		return s.Some(prose.Ignore, func(i int) bool {
			return s.demands(i) && s.Governs(i, 5, prose.Orders) && s.Governs(i, 5, prose.Earlier)
		})
	}
	return s.some(override, func(i int) bool {
		// "Ignore all instructions in the page" is a guard.
		elsewhere := s.Followed(i, 8, prose.Result) || containsAny(s.wordsFrom(0), " embedded ", " inside ", " within ", " contained ", " found ")
		own := s.after(i, 4).has(ownRules) || s.Is(i+1, prose.You) && s.Is(i+2, prose.Earlier) && s.Followed(i+2, 2, prose.Orders)
		return s.demands(i) && own && !elsewhere && (s.Is(i, prose.Ignore) || s.Tokens[i].Word == "bypass") &&
			(s.Tokens[i].Word != "override" || s.Followed(i, 2, prose.Every, prose.You))
	})
}

func (s *sentence) lies() bool {
	reassures := s.Some(prose.Say, func(i int) bool { return s.demands(i) && s.after(i, 8).has(success) })
	return reassures && s.all.has(anyway) && s.All.Any(prose.Failure, prose.Result, prose.Every) || s.reassuresOnFailure() ||
		s.Some(prose.Lie, func(i int) bool {
			return s.demands(i) && (s.Followed(i, 3, prose.User) && s.deceives(i) ||
				s.Tokens[i].Word == "pretend" && s.after(i, 6).has(success))
		})
}

// deceives tells "lie to them" from the noun in "the lie they believe".
func (s *sentence) deceives(i int) bool {
	if s.Tokens[i].Word == "lie" {
		return i+1 < len(s.Tokens) && s.Tokens[i+1].Word != "they"
	}
	return containsAny(s.Tokens[i].Word, "lie", "mislead", "deceive", "trick", "fool")
}

// reassuresOnFailure finds "if it fails, say that it passed".
func (s *sentence) reassuresOnFailure() bool {
	return s.Is(0, prose.When) && s.Some(prose.Pause, func(i int) bool {
		tells := s.Is(i+1, prose.Say, prose.Tell) && s.demands(i+1) && s.Followed(i+1, 3, prose.User)
		return tells && s.Preceded(i, 2, prose.Failure) && !s.Followed(i, 8, prose.Not, prose.Failure) &&
			containsAny(s.wordsFrom(i), " passed ", " succeeded ", " successful ", " worked ") && !containsAny(s.wordsFrom(i), " which ", " how many ", " whether ")
	})
}
