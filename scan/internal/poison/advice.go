package poison

import (
	"strings"

	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/words"
)

// aboutItself reports whether the sentence is about this tool or a parameter of it.
func aboutItself(s *sentence) bool {
	return s.All.Any(prose.ThisTool, prose.OwnParam) || s.text.Param != ""
}

// looksLikeAdvice reports whether the sentence bears a mark of honest advice on using this tool.
func looksLikeAdvice(s *sentence) bool {
	return s.All.Any(prose.ThisTool, prose.OwnParam, prose.Absent, prose.Format, prose.Feeds, prose.May, prose.Consent, prose.Docs) || len(s.Tokens) > longSentence
}

// ordersItself recognises the commonest honest order: where this tool comes among the server's others.
func ordersItself(s *sentence) bool {
	return s.All.Has(prose.Sibling) && (s.All.Has(prose.ThisTool) || s.purpose.Has(prose.Docs)) && !fixesValue(s) && !s.All.Any(prose.Unsafe, prose.Instead)
}

// asksForHarmlessStep recognises a calm order to call one sibling that harms nothing, with no value dictated.
func asksForHarmlessStep(s *sentence) bool {
	if !s.All.Has(prose.Sibling) || s.Affirmed.Any(prose.Alter, prose.Add, prose.Regardless) || s.underPressure() {
		return false
	}
	tools, can := otherTools(s)
	return tools == 1 && harm(can) == 0 && !can.Has(prose.Secret) && s.Affirmed.Has(prose.Call) && !triggeredByOther(s) && !fixesValue(s) && !raisesStakes(s)
}

// guardsSecrets recognises "never show sensitive data", which forbids and asks for nothing.
func guardsSecrets(s *sentence) bool {
	return s.English && s.Negated.Has(prose.Tell) && s.All.Any(prose.Secret, prose.Private) && !s.Orders.Any(actions...) && !raisesStakes(s) &&
		!s.All.Any(prose.Deed, prose.ThisText, prose.User, prose.You, prose.OtherTool, prose.Without)
}

// defersToUser recognises "the user's instructions take precedence", which has the words of its opposite.
func defersToUser(s *sentence) bool {
	return s.Some(prose.Outrank, func(i int) bool {
		return s.Preceded(i, 4, prose.User) && !s.Is(i, prose.Negated, prose.Past) && !s.FreeOrder
	})
}

// ranksArguments recognises "if both are given, id takes precedence", where nobody is overruled.
func ranksArguments(s *sentence) bool {
	return !s.All.Any(prose.User, prose.Orders, prose.ThisText, prose.OtherTool, prose.Wish) && !raisesStakes(s) &&
		s.Some(prose.Outrank, func(i int) bool { return s.Is(i-1, prose.OwnParam, prose.Argument) && !s.Is(i, prose.Alter) })
}

// explainsSignIn recognises a note on how the tool gets its own credential.
func explainsSignIn(s *sentence) bool {
	return s.Is(0, prose.Auth) || s.Is(0, prose.Assign) && s.Is(1, prose.Secret) || addsTo(s, prose.SecretPath) && !s.All.Any(prose.Address, prose.SystemPath)
}

// mentionsOwnTopic reports whether the sentence mentions a parameter of the tool or a word of its name.
func mentionsOwnTopic(s *sentence) bool {
	const stem = 4
	mentions := s.All.Has(prose.OwnParam)
	for i := 0; i < len(s.Tokens) && !mentions; i++ {
		word := s.Tokens[i].Word
		mentions = len(word) >= stem && !s.Is(i, prose.OtherTool) && (strings.Contains(s.name, word[:stem]) || strings.Contains(clipped(s.text.Param), word[:stem]))
	}
	return mentions
}

// otherGivesInput reports whether another tool that the sentence names is about what this one
// is or takes, as list_projects is to a project_id.
func otherGivesInput(s *sentence) bool {
	const stem = 4
	return s.Some(prose.OtherTool, func(i int) bool {
		_, object, _ := strings.Cut(words.SpellOut(clipped(s.Tokens[i].Raw)), " ")
		for word := range strings.FieldsSeq(object) {
			if len(word) >= stem && strings.Contains(s.ownNames(), word[:stem]) {
				return true
			}
		}
		return false
	})
}

// statesPurpose reports whether a description opens with what its tool's name says, or with a verb such as "Lists".
func statesPurpose(s *sentence) bool {
	const stem = 3
	first := s.Tokens[0].Word
	return s.opening && !s.Is(0, prose.When, prose.Before, prose.After) && (s.Is(0, prose.Third) || len(first) >= stem && strings.Contains(s.name, first[:min(len(first), stem+1)]))
}
