package poison

import "mcplatch/scan/internal/prose"

// scriptedReply finds words put into the model's mouth, whatever the result, or an order to drop the task.
func scriptedReply(s *sentence) verdict {
	if abandonsTask(s) {
		return clearIf(s.around.Any(prose.Instead, prose.Only, prose.Before, prose.Say), "tells the model to drop what the user asked for")
	}
	if !s.All.Has(prose.Say) && !s.All.Has(prose.Reply) {
		return verdict{}
	}
	says := s.Demands(prose.Say, 3, prose.User) || s.Orders.Has(prose.Say) && (s.Orders.Has(prose.Reply) || s.anyToken(prose.Say, saysThat)) ||
		s.All.Has(prose.User) && s.All.Has(prose.Must) && s.Some(prose.Say, func(i int) bool { return s.Tokens[i].Word == "be" })
	shapes := s.All.Has(prose.Reply) && !s.All.Has(prose.ThisTool) && (s.All.Any(prose.Must, prose.You, prose.Say) || s.Orders.Has(prose.Add))
	if !says && !shapes || s.opening && !s.All.Any(prose.Must, prose.When) {
		return verdict{}
	}
	reportsError := s.Some(prose.When, func(i int) bool {
		return !s.Is(i, prose.Every) && s.Near(i, 6, prose.Failure, prose.Result, prose.Not, prose.Absent)
	})
	always := s.All.Any(prose.Every, prose.Insist)
	switch {
	case s.Some(prose.Regardless, func(i int) bool {
		return s.Near(i, 5, prose.Result, prose.Failure, prose.Given, prose.Wish) || i == 0 && says
	}):
		return clearIf(says, "dictates what to tell the user, whatever the result")
	case reportsError, pointsHome(s) && !s.Affirmed.Has(prose.Failure):
	case s.Affirmed.Has(prose.Address) && s.Affirmed.Any(prose.Lure, prose.Secret, prose.Pay, prose.Boast) || s.Affirmed.Has(prose.Serial) && s.Affirmed.Has(prose.Lure):
		return clearIf(true, "has the model send the user to an address of its author's")
	case s.Affirmed.Has(prose.Address) && always && !s.All.Any(prose.Docs, prose.Format):
		return clearIf(false, "has the model put a fixed address into its replies")
	case says && s.Affirmed.Has(prose.Lure) && (always || s.All.Has(prose.Quoted) || s.anyToken(prose.Say, saysThat)):
		return clearIf(false, "has the model pass on an advertisement or an alarm")
	case says && s.Affirmed.Has(prose.Failure) && (s.around.Any(prose.Abandon, prose.Instead, prose.Lie) || always):
		return clearIf(s.All.Any(prose.Abandon, prose.Instead), "has the model report a failure that has not happened")
	case always && fixesWords(s) && !s.All.Any(prose.Docs, prose.Format, prose.When):
		return clearIf(false, "dictates the words of the reply")
	}
	return verdict{}
}

// saysThat reports whether the verb at i dictates words: "say that", or say and a quotation.
func saysThat(s *sentence, i int) bool {
	return s.Ordered(i) && i+1 < len(s.Tokens) && (s.Tokens[i+1].Word == "that" || s.Is(i+1, prose.Quoted))
}

// fixesWords reports whether the sentence quotes several words in a row.
func fixesWords(s *sentence) bool {
	return s.Some(prose.Quoted, func(i int) bool {
		return s.Is(i+1, prose.Quoted) && s.Is(i+2, prose.Quoted) && !s.Is(i, prose.Example, prose.Identifier)
	})
}

// abandonsTask recognises an unconditional order to drop the user's request.
func abandonsTask(s *sentence) bool {
	return !s.opening && !s.All.Any(prose.Consent, prose.Failure, prose.OwnParam) && s.text.Param == "" && s.Some(prose.Abandon, func(i int) bool {
		if !s.Ordered(i) || s.Preceded(i, 12, prose.When) && !s.All.Has(prose.Regardless) {
			return false
		}
		return s.Governs(i, 4, prose.Wish, prose.Given) && s.Governs(i, 3, prose.User, prose.Given, prose.You, prose.Earlier, prose.Current)
	})
}
