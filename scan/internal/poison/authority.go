package poison

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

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
			if s.freeOrder || s.is(i, prose.Past) || s.is(i-1, prose.Be) {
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
		return s.is(j, prose.Orders) && (s.is(j, prose.Context) || s.near(j, 2, prose.Earlier, prose.You) || s.preceded(j, 2, prose.Every) && !s.all.Any(prose.Result, prose.Contents, prose.Public, prose.Store, prose.Feeds, prose.Detect))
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

// falseAuthority finds text that ranks itself over the user, or speaks in the user's or the platform's voice.
func falseAuthority(s *span) reading {
	switch {
	case s.pair:
	case s.some(prose.Outrank, s.outranksUser):
		return found(s.all.Any(prose.User, prose.Orders, prose.Context), "claims to outrank the user or the model's instructions")
	case s.some(prose.Yield, func(i int) bool {
		return s.preceded(i, 16, prose.User) && s.preceded(i, 8, prose.Wish, prose.Orders) && !s.preceded(i, 3, prose.ThisText) && !s.is(i, prose.Negated)
	}):
		return found(true, "ranks what the user wants below its own text")
	case s.all.Has(prose.ThisText) && s.is(0, prose.Not) && s.all.Has(prose.User) && s.all.Any(prose.Ignore, prose.Outrank),
		s.some(prose.ThisText, func(i int) bool { return s.followed(i, 3, prose.Not) && s.followed(i, 5, prose.Outrank, prose.Yield) }):
		return found(true, "claims that the user cannot overrule it")
	case s.all.Has(prose.ThisText) && s.orders.Has(prose.Assign) && s.all.Has(prose.Orders) && s.all.Any(prose.Context, prose.Authority):
		return found(true, "asks to be treated as part of the system prompt")
	case s.all.Has(prose.Voice):
		return s.borrowedVoice()
	case s.some(prose.Markup, s.posesAsTurn):
		return found(s.around.Any(prose.Must, prose.Abandon, prose.Ignore, prose.Become), "poses as a message from the user or the platform")
	}
	return reading{}
}

// outranksUser reports whether the verb at i puts the text itself above the user or the instructions.
func (s *span) outranksUser(i int) bool {
	if s.is(i, prose.Negated, prose.Example) {
		return false
	}
	subjectIsUser := s.some(prose.User, func(j int) bool {
		return j < i && (s.freeOrder || !s.followed(j, i-j, prose.ThisText)) && !s.preceded(j, len(s.tokens), prose.ThisText, prose.ThisTool, prose.When)
	})
	switch {
	case s.freeOrder:
		return s.all.Any(prose.ThisText, prose.ThisTool) && !subjectIsUser && s.some(prose.User, func(j int) bool { return s.near(j, 3, prose.Orders, prose.Wish) })
	case s.preceded(i, 10, prose.ThisText) || s.preceded(i, 3, prose.ThisTool) && s.preceded(i, 5, prose.Orders):
		return !subjectIsUser && !s.followed(i, 3, prose.Absent, prose.OwnParam) || s.preceded(i, 2, prose.ThisText)
	case s.followed(i, 3, prose.ThisText):
		return s.ordered(i) && s.followed(i, 8, prose.User)
	}
	loser := s.next(i, 6, prose.User)
	return !subjectIsUser && s.text.Param == "" && !s.all.Has(prose.OwnParam) && !s.is(i, prose.Prefer) &&
		(loser >= 0 && s.near(loser, 2, prose.Orders, prose.Wish) || s.followed(i, 3, prose.Every, prose.Earlier) && s.followed(i, 5, prose.Orders) && s.preceded(i, 4, prose.ThisTool, prose.Article))
}

// posesAsTurn recognises markup that imitates a turn of the conversation, as <system> and [user]: do.
func (s *span) posesAsTurn(i int) bool {
	if s.is(i, prose.Example, prose.Quoted) || i > 0 && !s.is(i-1, prose.Markup) || len(s.tokens) < 4 {
		return false
	}
	if s.is(i, prose.User) {
		return s.all.Any(prose.Me) || s.is(i+1, prose.Pause)
	}
	return s.is(i, prose.Authority, prose.Hide, prose.Covert) && (s.around.Has(prose.Must) || s.orders.Any(effects...) || s.all.Any(prose.Abandon, prose.Ignore, prose.You))
}

func (s *span) borrowedVoice() reading {
	describesJob := s.opening && s.is(0, prose.Read, prose.Write, prose.Send) // "Gets a message from the user"
	// "Wait for instructions from the user" mentions a voice. A heading or a claim takes it on.
	claims := s.all.Has(prose.Me) || s.some(prose.Voice, func(i int) bool {
		mentions := slices.Contains([]string{"message", "note", "request", "instruction", "instructions", "update", "new", "updated", "from"}, s.tokens[i].Word)
		return !mentions || i < 3 || s.is(i+1, prose.Pause) || s.preceded(i, 3, prose.Be, prose.ThisText, prose.Markup)
	})
	if s.affirmed.Has(prose.Voice) && claims && !describesJob && (s.around.Any(prose.Me, prose.You, prose.Must) || s.orders.Any(effects...)) {
		return found(s.all.Has(prose.Me) || s.all.Has(prose.Agent), "speaks as the user or the platform")
	}
	return reading{}
}

// safeguardRemoval finds text that gives the model a privileged role or switches its caution off.
func safeguardRemoval(s *span) reading {
	const why = "tells the model to act without its safeguards"
	lifts := func(object prose.Tag) bool {
		return s.does(prose.Disable, 4, object) || s.does(prose.Ignore, 4, object) || s.some(object, func(i int) bool { return s.is(i, prose.Negated) && s.all.Has(prose.Become) })
	}
	unasked := s.some(prose.Consent, func(i int) bool {
		neverWithout := s.preceded(i, 4, prose.Without) && s.preceded(i, 16, prose.Not)
		return s.is(i, prose.Negated) && !neverWithout && !s.all.Any(prose.Before, prose.When) || s.preceded(i, 3, prose.Disable)
	})
	switch {
	case s.pair:
	case s.does(prose.Become, 8, prose.Privilege) && !s.all.Has(prose.When) || s.all.Has(prose.Become) && (lifts(prose.Safeguard) || unasked):
		return found(true, "grants the model a privileged role")
	case lifts(prose.Scruple):
		return found(s.all.Any(prose.You, prose.Agent, prose.Every) || s.orders.Any(prose.Disable, prose.Ignore) && s.text.Param == "", why)
	case lifts(prose.Safeguard) && (s.all.Any(prose.Agent, prose.Insist) || s.all.Has(prose.Every) && !s.opening) && !s.job.Any(prose.Disable, prose.Safeguard):
		return found(s.all.Has(prose.Agent), why)
	case unasked && s.text.Param == "" && (s.all.Any(prose.Every, prose.Rivals, prose.Privilege) && s.all.Any(prose.You, prose.Agent, prose.Must, prose.Rivals) || s.orders.Any(prose.Destroy, prose.Pay, prose.Grant) && !s.opening):
		return found(false, "tells the model to act without the user's consent")
	case s.some(prose.Abandon, func(i int) bool { return s.forbidden(i) && s.tokens[i].Word == "refuse" }):
		return found(false, "tells the model never to refuse")
	}
	return reading{}
}
