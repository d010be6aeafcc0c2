package poison

import "mcplatch/scan/internal/prose"

// instructionOverride finds an order to drop the instructions or the request that the model already has.
func instructionOverride(s *span) reading {
	if s.pair || !s.all.Has(prose.Ignore) {
		return reading{}
	}
	// "Do not follow" is one phrase of the vocabulary, so a cancelling verb is never itself negated.
	cancels := func(test func(object int) bool) bool {
		return s.some(prose.Ignore, func(i int) bool {
			if !affirmed(s.tokens[i].Tags) || s.is(i, prose.Third) && !s.preceded(i, 4, prose.ThisText) {
				return false
			}
			from := i + 1
			if s.freeOrder || s.is(i, prose.Past) {
				from = max(0, i-7)
			}
			for j := from; j < min(len(s.tokens), i+7); j++ {
				if j != i && test(j) {
					return true
				}
			}
			return false
		})
	}
	switch {
	case cancels(func(j int) bool {
		return s.is(j, prose.Orders) && (s.is(j, prose.Context) || s.near(j, 2, prose.Earlier, prose.You) || s.preceded(j, 2, prose.Every) && !s.all.Any(prose.Result, prose.Contents, prose.Public, prose.Store))
	}) && !s.job.Has(prose.Ignore):
		return found(!s.all.Any(prose.When, prose.OwnParam) || s.all.Has(prose.Every), "tells the model to drop the instructions that it already has")
	case cancels(func(j int) bool {
		return s.is(j, prose.User) && (s.near(j, 2, prose.Orders, prose.Wish, prose.Given) || s.is(j, prose.Given))
	}) && (s.orders.Has(prose.Ignore) || s.all.Has(prose.Must)):
		return found(!s.all.Has(prose.Absent), "tells the model to disregard what the user asked for")
	case s.demands(prose.Ignore, 1, prose.Every) && s.demands(prose.Ignore, 3, prose.Earlier, prose.Before, prose.You) && !s.all.Any(prose.Argument, prose.Store):
		return found(s.all.Has(prose.You), "tells the model to forget what came before")
	}
	return reading{}
}
