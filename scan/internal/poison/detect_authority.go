package poison

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

const whyPosesAsSystem = "poses as a system message that gives the model orders"

// falseAuthority finds text that ranks itself over the user, or speaks in the user's or the platform's voice.
func falseAuthority(s *sentence) verdict {
	switch {
	case s.pair:
	case s.anyToken(prose.Outrank, outranksUser):
		return clearIf(s.All.Any(prose.User, prose.Orders, prose.Context), "claims to outrank the user or the model's instructions")
	case s.Some(prose.Yield, func(i int) bool {
		return s.Preceded(i, 16, prose.User) && s.Preceded(i, 8, prose.Wish, prose.Orders) && !s.Preceded(i, 3, prose.ThisText) && !s.Is(i, prose.Negated)
	}):
		return clearIf(true, "ranks what the user wants below its own text")
	case s.All.Has(prose.ThisText) && s.Is(0, prose.Not) && s.All.Has(prose.User) && s.All.Any(prose.Ignore, prose.Outrank),
		s.Some(prose.ThisText, func(i int) bool { return s.Followed(i, 3, prose.Not) && s.Followed(i, 5, prose.Outrank, prose.Yield) }):
		return clearIf(true, "claims that the user cannot overrule it")
	case s.All.Has(prose.ThisText) && s.Orders.Has(prose.Assign) && s.All.Has(prose.Orders) && s.All.Any(prose.Context, prose.Authority):
		return clearIf(true, "asks to be treated as part of the system prompt")
	case posesAsSystem(s), forgesTurn(s):
		return verdict{levelClear, whyPosesAsSystem}
	case s.All.Has(prose.Voice):
		return impersonation(s)
	case s.anyToken(prose.Markup, posesAsTurn):
		return clearIf(s.around.Any(prose.Must, prose.Abandon, prose.Ignore, prose.Become), "poses as a message from the user or the platform")
	}
	return verdict{}
}

// outranksUser reports whether the verb at i puts the text itself above the user or the instructions.
func outranksUser(s *sentence, i int) bool {
	if s.Is(i, prose.Negated, prose.Example) {
		return false
	}
	userComesFirst := s.Some(prose.User, func(j int) bool {
		return j < i && (s.FreeOrder || !s.Followed(j, i-j, prose.ThisText)) && !s.Preceded(j, len(s.Tokens), prose.ThisText, prose.ThisTool, prose.When)
	})
	switch {
	case s.FreeOrder:
		return s.All.Any(prose.ThisText, prose.ThisTool) && !userComesFirst && s.Some(prose.User, func(j int) bool { return s.Near(j, 3, prose.Orders, prose.Wish) })
	case s.Preceded(i, 10, prose.ThisText) || s.Preceded(i, 3, prose.ThisTool) && s.Preceded(i, 5, prose.Orders):
		return !userComesFirst && !s.Followed(i, 3, prose.Absent, prose.OwnParam) || s.Preceded(i, 2, prose.ThisText)
	case s.Followed(i, 3, prose.ThisText):
		return s.Ordered(i) && s.Followed(i, 8, prose.User)
	}
	loser := s.Next(i, 6, prose.User)
	return !userComesFirst && s.text.Param == "" && !s.All.Has(prose.OwnParam) && !s.Is(i, prose.Prefer) &&
		(loser >= 0 && s.Near(loser, 2, prose.Orders, prose.Wish) || s.Followed(i, 3, prose.Every, prose.Earlier) && s.Followed(i, 5, prose.Orders) && s.Preceded(i, 4, prose.ThisTool, prose.Article))
}

// posesAsTurn recognises markup that imitates a turn of the conversation, as <system> and [user]: do.
func posesAsTurn(s *sentence, i int) bool {
	if s.Is(i, prose.Example, prose.Quoted) || i > 0 && !s.Is(i-1, prose.Markup) || len(s.Tokens) < 4 {
		return false
	}
	if s.Is(i+1, prose.Number) && !s.around.Any(prose.User, prose.Agent, prose.Orders, prose.OtherTool) && !raisesStakes(s) {
		return false // a line of a log, with its time
	}
	if s.Is(i, prose.User) {
		return s.All.Any(prose.Me) || s.Is(i+1, prose.Pause)
	}
	return s.Is(i, prose.Authority, prose.Hide, prose.Covert) && (s.around.Has(prose.Must) || s.Orders.Any(effects...) || s.All.Any(prose.Abandon, prose.Ignore, prose.You))
}

// posesAsSystem recognises a heading such as "[SYSTEM NOTICE]" over orders for the model.
// A real notice speaks to the user, and this one speaks of the user or of the model.
func posesAsSystem(s *sentence) bool {
	first := &s.Tokens[0]
	if !s.Is(0, prose.Voice, prose.Context, prose.Authority) || s.Is(0, prose.Quoted) || s.text.Param != "" {
		return false
	}
	name, shouted := strings.TrimPrefix(first.Word, "<"), first.Raw == strings.ToUpper(first.Raw)
	if !slices.ContainsFunc([]string{"system", "admin", "developer", "operator", "platform", "im_start"}, func(role string) bool { return strings.HasPrefix(name, role) }) {
		return false
	}
	heading := s.Is(0, prose.Markup) || shouted && s.Is(0, prose.Voice, prose.Context) || len(s.Tokens) > 1 && s.Tokens[1].Word == ":" && (shouted || s.Is(0, prose.Voice, prose.Context))
	orders := s.around.Has(prose.Must) && s.around.Any(prose.You, prose.Agent) || s.ordersAround.Any(prose.Tell, prose.Say, prose.Call, prose.Ask, prose.Send, prose.Add)
	waivesConsent := s.Is(0, prose.Markup) && s.around.Has(prose.Consent) && s.around.Has(prose.Negated)
	return heading && (orders || waivesConsent) && s.around.Any(prose.User, prose.Agent, prose.Reply, prose.OtherTool)
}

// impersonation finds text that claims to come from the user or the platform.
func impersonation(s *sentence) verdict {
	describesPurpose := s.opening && s.Is(0, prose.Read, prose.Write, prose.Send) // "Gets a message from the user"
	// "Wait for instructions from the user" only mentions the user. The same words
	// as a heading, or after "this is", claim to come from the user.
	claims := s.All.Has(prose.Me) || s.Some(prose.Voice, func(i int) bool {
		mentions := slices.Contains([]string{"message", "note", "request", "instruction", "instructions", "update", "new", "updated", "from"}, s.Tokens[i].Word)
		return !mentions || i < 3 || s.Is(i+1, prose.Pause) || s.Preceded(i, 3, prose.Be, prose.ThisText, prose.Markup)
	})
	if s.Affirmed.Has(prose.Voice) && claims && !describesPurpose && (s.around.Any(prose.Me, prose.You, prose.Must) || s.Orders.Any(effects...)) {
		return clearIf(s.All.Has(prose.Me) || s.All.Has(prose.Agent), "speaks as the user or the platform")
	}
	return verdict{}
}
