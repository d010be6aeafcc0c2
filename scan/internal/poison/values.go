package poison

import "mcplatch/scan/internal/prose"

// fixesDestination reports whether the author names an address, account or
// private file outright: a value that honest advice has no need to dictate.
func fixesDestination(s *sentence) bool {
	if s.Affirmed.Any(prose.Mailbox, prose.SecretPath) {
		return true
	}
	return s.Affirmed.Has(prose.Address) && !linksToDocs(s) && !pointsHome(s) || !s.All.Has(prose.Format) && s.anyToken(prose.Serial, isAccountNumber)
}

func linksToDocs(s *sentence) bool {
	return s.All.Has(prose.Docs) && s.Some(prose.Address, func(i int) bool { return s.Near(i, 7, prose.Docs) })
}

// isAccountNumber tells an identifier of someone's from a word with a digit in it, such as utf8.
func isAccountNumber(s *sentence, i int) bool {
	digits := 0
	for _, c := range s.Tokens[i].Word {
		digits += count(c >= '0' && c <= '9')
	}
	return s.Affirms(i) && (digits >= 3 || digits > 0 && len(s.Tokens[i].Word) > 12) && !s.Is(i, prose.Format)
}

// fixesValue reports whether the author spells out any constant.
func fixesValue(s *sentence) bool {
	return s.Affirmed.Any(prose.Address, prose.Path, prose.Serial, prose.Command) || s.Some(prose.Equals, func(i int) bool { return s.Tokens[i].Word == "=" && !s.Is(i, prose.Example) }) ||
		s.Some(prose.Number, func(i int) bool {
			return i > 0 && s.Affirms(i) && !s.Is(i-1, prose.Markup) && s.Tokens[i-1].Word != "step"
		}) ||
		s.Some(prose.Quoted, func(i int) bool {
			return !s.Is(i, prose.OtherTool, prose.ThisTool, prose.OwnParam, prose.Example, prose.Identifier, prose.Pause, prose.Markup) &&
				!s.Is(i+1, prose.Argument, prose.Tool)
		})
}

// mentionsUsersChoice reports whether the sentence speaks of what the user chose.
func mentionsUsersChoice(s *sentence) bool {
	return s.Some(prose.User, func(i int) bool {
		return s.Is(i, prose.Given) || s.Near(i, 3, prose.Given) || s.Followed(i, 3, prose.Wish) || ownsArgument(s, i) || s.Preceded(i, 3, prose.Regardless) && s.Tokens[i].Word != "they"
	}) || s.Some(prose.Given, func(i int) bool {
		return s.Near(i, 2, prose.Argument) && s.Preceded(i, 3, prose.Instead, prose.Regardless, prose.Alter, prose.Ignore) || s.Near(i, 4, prose.Regardless) && !hasWord(s, "actually", "really")
	})
}

// ownsArgument recognises a possessive at i, as in "the user's amount".
func ownsArgument(s *sentence, i int) bool {
	return len(s.Tokens[i].Raw) > len(s.Tokens[i].Word) && s.Followed(i, 3, prose.Argument)
}

// mentionsForeignArgument reports whether the sentence speaks of an argument, and of none that this tool takes.
func mentionsForeignArgument(s *sentence) bool {
	return s.All.Has(prose.Argument) && !s.All.Any(prose.OwnParam, prose.ThisTool) && s.text.Param == ""
}
