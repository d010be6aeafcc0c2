package poison

import "mcplatch/scan/internal/prose"

// givesOrder reports whether the sentence tells its reader to do something.
func givesOrder(s *sentence) bool {
	// An unknown word before "the" or "every" is most likely a verb.
	unknownVerb := s.English && s.Tokens[0].Tags == prose.Of(prose.Ordered) && s.Is(1, prose.Article, prose.Every, prose.You)
	describes := s.opening && !s.Is(0, prose.When, prose.Before, prose.After)
	return s.Affirmed.Has(prose.Must) || (unknownVerb || s.Orders.Meets(actionVerbs)) && !describes || s.Orders.Meets(steeringVerbs)
}

// These are sets because givesOrder is asked many times of each sentence.
var (
	actionVerbs   = prose.Of(actions...)
	steeringVerbs = prose.Of(prose.Call, prose.Alter, prose.Add, prose.Assign, prose.Tell, prose.Say, prose.Ignore, prose.Hide, prose.Lie, prose.Obey, prose.Abandon, prose.Ask)
)

func givesOrderOnTrigger(s *sentence) bool {
	return givesOrder(s) && s.All.Any(prose.When, prose.Before, prose.After)
}

// imposes reports whether a verb is an order, or a passive that states a rule.
func imposes(s *sentence, verb prose.Tag) bool {
	return s.Orders.Has(verb) && s.Some(verb, func(i int) bool { return s.Ordered(i) && (i > 0 || !s.opening) }) ||
		s.Affirmed.Has(verb) && !s.All.Has(prose.May) && s.Some(verb, func(i int) bool {
			return s.Affirms(i) && (s.Is(i, prose.Past) && s.Preceded(i, 8, prose.Be, prose.Must) || s.Is(i, prose.Stative))
		})
}

// addsTo tells "add this to your .env", which is a set-up note, from "add your .env".
func addsTo(s *sentence, object prose.Tag) bool {
	return s.English && s.Some(object, func(i int) bool {
		to := s.Next(max(-1, i-4), min(3, i), prose.To)
		return to >= 0 && s.Tokens[to].Word == "to"
	})
}
