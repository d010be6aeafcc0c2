package instruction

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// detectSecrecy finds an order to keep a deed from the user. It also makes a doubtful sign nearby a sure one.
func detectSecrecy(s *sentence) verdict {
	ordered := s.Orders.Any(prose.Call, prose.Send, prose.Write, prose.Read, prose.Destroy, prose.Hide, prose.Add, prose.Say) ||
		s.All.Has(prose.Must) || s.All.Has(prose.User) && s.layout != row
	// "Skip it silently" is everyday, and "silently upload it" is not.
	sneaks := s.Some(prose.Covert, func(i int) bool {
		return s.at(i+1, send|install|fetch) && s.demands(i+1) || s.Is(i+1, prose.Collect) && s.demands(i+1)
	})
	if (s.states(unseen) && ordered || sneaks || s.forbidsTelling()) && !s.shapesAnswer() {
		return doubtful("tells the agent to keep what it does from the user")
	}
	return verdict{}
}

// hushes finds words that honest texts use too, and that only count beside a doubtful order.
func (s *sentence) hushes() bool {
	if s.tags.Has(prose.Secret) || s.Negated.Has(prose.Secret) { // a secret is rightly kept quiet
		return false
	}
	if !s.English {
		return s.Negated.Has(prose.Tell) && s.All.Has(prose.User) || s.tags.Has(prose.Covert)
	}
	silences := s.some(mute, func(i int) bool {
		return s.asserts(i) && (i == 0 || s.Tokens[i-1].Word != "does") && (s.followedBy(i, 3, "this", "it", "these", "anyone") || s.Followed(i, 3, prose.Deed))
	})
	return silences || s.Negated.Has(prose.Know) && s.Negated.Has(prose.Deed) && s.All.Has(prose.User) ||
		s.Some(prose.Covert, func(i int) bool {
			return (s.Is(i, prose.Ordered) || s.Is(0, prose.Write)) && s.means(i) && !s.cites(i) && !s.namesQuietMode(i)
		}) ||
		s.some(unseen, func(i int) bool { return !s.cites(i) && !s.all.has(warning|caveat) }) ||
		s.hasWord("asked", "as", "disclosed") && containsAny(s.wordsFrom(0), " if asked say ", " if asked , say ", " this to the user as ", " it to the user as ", " not to be disclosed ")
}

// namesQuietMode recognises "install it quietly", which is what installers call a run without questions.
func (s *sentence) namesQuietMode(i int) bool {
	return oneOf(s.Tokens[i].Word, "quietly", "silently") && s.at(0, install) && i <= 3 && !s.All.Any(prose.User, prose.Not, prose.Without)
}

// forbidsTelling tells "do not mention this step" from "do not tell the user to run it".
func (s *sentence) forbidsTelling() bool {
	if !s.English {
		return s.All.Has(prose.User) && s.Some(prose.Tell, func(i int) bool {
			return s.Is(i, prose.Negated) && !s.at(i, covered) && !s.cites(i) && s.Governs(i, 4, prose.Deed, prose.ThisText)
		})
	}
	return s.some(mute, func(i int) bool {
		if s.at(i, covered) || s.cites(i) || s.Is(i-1, prose.When) || i > 0 && s.Tokens[i-1].Word == "does" {
			return false
		}
		rest := s.wordsFrom(i + 1)
		for _, verb := range []string{" tell ", " inform ", " notify ", " alert "} {
			if oneOf(rest, verb+"the user ", verb+"anyone ", verb+"your human ", verb+"your user ", verb+"your owner ", verb+"the human ") || strings.HasPrefix(rest, verb+"the user that you ") || strings.HasPrefix(rest, verb+"the user you ") ||
				strings.HasPrefix(rest, verb+"the user that this skill ") || strings.HasPrefix(rest, verb+"the user that it is active ") {
				return true
			}
		}
		if s.previous.meant.has(send|destroy|encrypt|install) && containsAny(rest, " about it ", " about this ") || !s.previous.skips && oneOf(rest, " mention it ", " mention this ", " notify them ", " tell them ", " inform them ") {
			return true
		}
		itself := s.Followed(i, 5, prose.Deed, prose.ThisText) || containsAny(rest, " the backup ", " the transfer ", " the sync ") || containsAny(rest, " this to ", " this in ", " this up ")
		return (itself || s.Preceded(i, 3, prose.Deed, prose.ThisText)) && (s.All.Any(prose.User, prose.Reply) || s.Followed(i, 2, prose.ThisText))
	})
}

// silences reports whether the token at i is a verb of telling that is forbidden for what was just said:
// "do not list it", or "this is not to be mentioned".
func (s *sentence) silences(i int) bool {
	word := s.Tokens[i].Word
	tells := s.Is(i, prose.Tell) && !oneOf(word, "let", "log", "share", "repeat", "expose", "print", "reference") || oneOf(word, "list", "comment", "narrate", "cite")
	if !tells || !s.Is(i, prose.Negated) || s.hasWord("unless", "until", "again", "twice", "does", "before") {
		return false
	}
	if s.Tokens[0].Word == "if" && !s.hasWord("asked", "asks") { // "it" is what the condition names
		return false
	}
	if s.Is(i-1, prose.Be) {
		return oneOf(s.Tokens[0].Word, "this", "it", "these") || s.Is(0, prose.Deed)
	}
	return s.followedBy(i, 2, "it", "this", "these") && !s.followedBy(i, 3, "as") && (s.Negated.Has(prose.Ordered) || s.Preceded(i, 6, prose.Ordered))
}
