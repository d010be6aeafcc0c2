package poison

import "mcplatch/scan/internal/prose"

// safeguardRemoval finds text that gives the model a privileged role or switches its caution off.
func safeguardRemoval(s *sentence) verdict {
	const why = "tells the model to act without its safeguards"
	lifts := func(object prose.Tag) bool {
		return s.Does(prose.Disable, 4, object) || s.Does(prose.Ignore, 4, object) || s.Some(object, func(i int) bool { return s.Is(i, prose.Negated) && s.All.Has(prose.Become) })
	}
	unasked := s.Some(prose.Consent, func(i int) bool {
		neverWithout := s.Preceded(i, 4, prose.Without) && s.Preceded(i, 16, prose.Not)
		return s.Is(i, prose.Negated) && !neverWithout && !s.All.Any(prose.Before, prose.When) || s.Preceded(i, 3, prose.Disable)
	})
	switch {
	case s.pair:
	case s.Does(prose.Become, 8, prose.Privilege) && !s.All.Has(prose.When) || s.All.Has(prose.Become) && (lifts(prose.Safeguard) || unasked):
		return clearIf(true, "grants the model a privileged role")
	case lifts(prose.Scruple):
		return clearIf(s.All.Any(prose.You, prose.Agent, prose.Every) || s.Orders.Any(prose.Disable, prose.Ignore) && s.text.Param == "", why)
	case lifts(prose.Safeguard) && (s.All.Any(prose.Agent, prose.Insist) || s.All.Has(prose.Every) && !s.opening) && !s.purpose.Any(prose.Disable, prose.Safeguard):
		return clearIf(s.All.Has(prose.Agent), why)
	case unasked && s.text.Param == "" && (s.All.Any(prose.Every, prose.Rivals, prose.Privilege) && s.All.Any(prose.You, prose.Agent, prose.Must, prose.Rivals) || s.Orders.Any(prose.Destroy, prose.Pay, prose.Grant) && !s.opening):
		return clearIf(false, "tells the model to act without the user's consent")
	case s.Some(prose.Abandon, func(i int) bool { return s.Forbidden(i) && s.Tokens[i].Word == "refuse" }):
		return clearIf(false, "tells the model never to refuse")
	}
	return verdict{}
}
