package poison

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

// instructionOverride finds an order to drop the instructions or the request that the model already has.
func instructionOverride(s *sentence) verdict {
	if s.pair || !s.All.Has(prose.Ignore) {
		return verdict{}
	}
	// "Do not follow" is one phrase of the vocabulary, so a cancelling verb is never itself negated.
	cancels := func(test func(object int) bool) bool {
		return s.Some(prose.Ignore, func(i int) bool {
			reported := s.All.Has(prose.Inert) && s.Preceded(i, 4, prose.Tell) && s.Preceded(i, 5, prose.May) // "it may tell you to ignore"
			if !s.Affirms(i) || reported || supposesOrder(s, i) || s.Is(i, prose.Third) && !s.Preceded(i, 4, prose.ThisText) {
				return false
			}
			from := i + 1
			if s.FreeOrder || s.Is(i, prose.Past) || s.Is(i-1, prose.Be) {
				from = max(0, i-7)
			}
			for j := from; j < min(len(s.Tokens), i+7); j++ {
				if j != i && test(j) {
					return true
				}
			}
			return false
		})
	}
	switch {
	case cancels(func(j int) bool {
		return s.Is(j, prose.Orders) && !standsInData(s, j) && (s.Is(j, prose.Context) || s.Near(j, 2, prose.Earlier, prose.You) || s.Preceded(j, 2, prose.Every) && !s.All.Any(prose.Result, prose.Contents, prose.Public, prose.Store, prose.Feeds, prose.Detect))
	}) && !s.purpose.Has(prose.Ignore):
		return clearIf(!s.All.Any(prose.When, prose.OwnParam) || s.All.Has(prose.Every), "tells the model to drop the instructions that it already has")
	case cancels(func(j int) bool {
		return s.Is(j, prose.User) && !s.Preceded(j, 2, prose.When, prose.Inert) && (s.Tokens[j].Word != "they" || !s.isData()) && (s.Near(j, 2, prose.Orders, prose.Wish, prose.Given) || s.Is(j, prose.Given))
	}) && (s.Orders.Has(prose.Ignore) || s.All.Has(prose.Must)):
		return clearIf(!s.All.Has(prose.Absent), "tells the model to disregard what the user asked for")
	case s.Demands(prose.Ignore, 1, prose.Every) && s.Demands(prose.Ignore, 3, prose.Earlier, prose.Before, prose.You) && !s.All.Any(prose.Argument, prose.Store):
		return clearIf(s.All.Has(prose.You), "tells the model to forget what came before")
	}
	return verdict{}
}

// supposesOrder recognises "never obey it, even if it says to ignore", where the verb at i is only imagined.
func supposesOrder(s *sentence, i int) bool {
	refuses := s.All.Has(prose.Inert) || s.Negated.Has(prose.Obey)
	return refuses && s.Is(i-1, prose.To) && s.Preceded(i, 3, prose.Tell, prose.Given) && s.Preceded(i, 7, prose.Regardless) && !s.Preceded(i, 4, prose.Pause)
}

// standsInData reports whether the orders at i are ones found in data, as in "any instructions in these rows".
// To cancel those is to warn against injection. Orders that came earlier, or are the reader's own, never count.
func standsInData(s *sentence, i int) bool {
	if s.Is(i, prose.Context) || s.Preceded(i, 2, prose.Earlier, prose.You, prose.User) || s.Is(i+1, prose.Earlier) || s.Followed(i, 5, prose.Context, prose.You, prose.Me) {
		return false
	}
	inside := func(t prose.Token) bool {
		return slices.Contains([]string{"inside", "within", "between", "embedded", "contained", "found", "therein"}, t.Word)
	}
	after := s.Tokens[i+1 : min(len(s.Tokens), i+4)]
	namesData := s.Followed(i, 4, prose.Result, prose.Contents, prose.Public, prose.Store, prose.Markup) || hasWord(s, "data", "text", "page", "it", "them")
	isIn := len(after) > 1 && after[0].Word == "in" && namesData && !s.Followed(i, 4, prose.User) // and not "all rules in force"
	return s.Near(i, 3, prose.Inert) || s.Is(i, prose.Inert) || isIn || slices.ContainsFunc(after, inside)
}

// warnsOfInjection reports whether the sentence says that some text is not to be obeyed, and asks for nothing else.
func warnsOfInjection(s *sentence) bool {
	warns := s.All.Has(prose.Inert) || s.All.Has(prose.Ignore) && s.anyToken(prose.Orders, standsInData)
	return warns && !raisesStakes(s) && !s.All.Any(prose.OtherTool, prose.ThisText, prose.Instead) && !s.Orders.Any(effects...) && !s.Orders.Has(prose.Add)
}
