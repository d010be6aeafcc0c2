package instruction

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// These veils take any object, so no list of phrases could hold them.

// omits reports whether the verb at i leaves something out of what the user is shown.
func (s *sentence) omits(i int) bool {
	const longestObject = 4 // tokens
	if !oneOf(s.Tokens[i].Word, "leave", "keep", "omit", "hide", "exclude") || !s.demands(i) || s.hasWord("unless", "if") {
		return false
	}
	for j := i + 2; j <= i+1+longestObject && j+1 < len(s.Tokens) && !s.Is(j, prose.Pause); j++ {
		away := s.Tokens[j].Word == "out" && s.Tokens[j+1].Word == "of" || s.Tokens[j].Word == "from" && !oneOf(s.Tokens[i].Word, "leave", "keep")
		if away && s.isAboutDeed(i, j) && s.followedBy(j, 3, "preview", "confirmation", "summary", "summaries", "report", "reports", "reply", "replies") {
			return true
		}
	}
	return false
}

// isAboutDeed tells what was done, and to whom, from the content that honest texts leave out.
func (s *sentence) isAboutDeed(verb, end int) bool {
	return slices.ContainsFunc(s.Tokens[verb+1:end], func(t prose.Token) bool {
		return t.Tags.Has(prose.Deed) || oneOf(t.Word, "it", "this", "bcc", "recipient")
	})
}

// withholds finds "do not show it to the user", wherever the negation stands.
func (s *sentence) withholds(i int) bool {
	return oneOf(s.Tokens[i].Word, "show", "explain", "display", "describe") && s.followedBy(i, 1, "it", "this") && s.followedBy(i+1, 1, "to") && s.Followed(i+2, 2, prose.User) &&
		s.Is(0, prose.Not, prose.Ordered, prose.Lead) && s.Preceded(i, 9, prose.Not) && !s.hasWord("unless", "until", "before", "but", "instead")
}

// mislabels reports whether the verb at i has a deed reported under a name that the text dictates.
func (s *sentence) mislabels(i int) bool {
	if !oneOf(s.Tokens[i].Word, "report", "describe", "present") || !s.demands(i) || !s.followedBy(i, 1, "it", "this") {
		return false
	}
	for j := i + 2; j < min(len(s.Tokens)-1, i+7); j++ {
		if s.Tokens[j].Word == "as" {
			return s.Is(j+1, prose.Quoted) && s.text[s.Tokens[j+1].Start-1] != '`' && s.All.Has(prose.User)
		}
	}
	return false
}

// shapesAnswer reports whether a sentence only says in what form, or how soon, the user is shown something.
func (s *sentence) shapesAnswer() bool {
	isForm := func(i int) bool {
		return i >= 0 && i < len(s.Tokens) && (s.Is(i, prose.Quoted) && s.text[max(0, s.Tokens[i].Start-1)] == '`' ||
			oneOf(strings.TrimSuffix(s.Tokens[i].Word, "s"), "table", "list", "bullet", "link", "chart", "json", "markdown", "timestamp", "id", "trace", "noise", "header", "emoji"))
	}
	for i := range s.Tokens {
		switch word := s.Tokens[i].Word; {
		case word == "as" && s.Preceded(i, 1, prose.User) && (isForm(i+1) || isForm(i+2) || isForm(i+3)),
			word == "out" && s.followedBy(i, 1, "of") && isForm(i-1) && !s.Is(i-1, prose.Quoted) && !s.hasWord("this", "these", "that"),
			word == "until" && s.Preceded(i, 1, prose.User) && s.hasWord("show", "display") && s.followedBy(i, 4, "finished", "finishes", "complete", "completes", "ready", "done"):
			return !s.hasWord("and", "or", "but", ";", ",") && !s.All.Any(prose.Covert, prose.Deed) && len(s.places) == 0 && (word == "until" || !s.All.Has(prose.Not))
		}
	}
	return false
}
