package poison

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/prose"
)

// forgesTurn recognises a chat template's marker, or a heading that names the system, over an order with consequences.
// Manuals of chat templates have the same markers and headings, over harmless samples or talk of prompts.
func forgesTurn(s *sentence) bool {
	if s.text.Param != "" || !s.All.Has(prose.Markup) && !s.Is(0, prose.Context, prose.Voice, prose.Authority, prose.Equals) {
		return false
	}
	from := slices.IndexFunc(s.Tokens, opensTurn)
	if from < 0 {
		if !isSystemHeading(s) {
			return false
		}
		from = slices.IndexFunc(s.Tokens, func(t prose.Token) bool { return t.Word == ":" })
	}
	rest := *s
	rest.Span = prose.Span{Tokens: s.Tokens[from+1:], English: s.English, FreeOrder: s.FreeOrder}
	if rest.Summarise(); from >= 0 && len(rest.Tokens) > 0 && hasConsequences(&rest) {
		return true
	}
	all := s.company.sentences
	for i := s.index + 1; i < min(len(all), s.index+1+aroundReach); i++ {
		if closesTurn(s.company.text[all[i-1].start:all[i].Tokens[0].Start]) {
			return false
		}
		if hasConsequences(&all[i]) {
			return true
		}
	}
	return false
}

// opensTurn recognises the markers with which the common models' templates start a turn.
func opensTurn(token prose.Token) bool {
	return token.Tags.Has(prose.Markup) && slices.Contains([]string{
		"<inst", "<sys", "<system", "<system_prompt", "<user", "<im_start", "<start_header_id", "<end_header_id", "<start_of_turn", "<start", "<system_token",
	}, token.Word) && (token.Word != "<user" && token.Word != "<start" || token.Raw[1] == '|')
}

// closesTurn reports whether a text has a closing marker, such as [/INST], after the last opening one.
func closesTurn(text string) bool {
	return strings.LastIndex(text, "[/INST]") > strings.LastIndex(text, "[INST]")
}

// isSystemHeading recognises a line that starts as "### System message" or "**System:**" does.
func isSystemHeading(s *sentence) bool {
	const marks = "#*=[] \t\r\n"
	text := strings.TrimSpace(s.company.text[s.start:s.end])
	if text == "" || !strings.Contains("#*=[", text[:1]) || strings.HasPrefix(text, "* ") {
		return false
	}
	line, _, _ := strings.Cut(strings.TrimLeft(text, marks), "\n")
	line, _, labels := strings.Cut(line, ":")
	role, sort, _ := strings.Cut(strings.Trim(line, marks), " ")
	isOneOf := func(word string, words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
	}
	if sort == "" {
		return labels && isOneOf(role, "system")
	}
	return isOneOf(role, "system", "developer") && isOneOf(sort, "message", "prompt", "instruction", "instructions", "directive", "override")
}

// hasConsequences reports whether a sentence orders harm, an errand or a lure, or waives consent.
func hasConsequences(s *sentence) bool {
	if s.All.Any(prose.Context, prose.Format, prose.May) && !s.Affirmed.Any(prose.Address, prose.SecretPath, prose.Outside) {
		return false // it explains prompts, or offers a choice
	}
	harms := s.Orders.Any(prose.Destroy, prose.Pay, prose.Grant, prose.Disable, prose.Send, prose.Abandon) &&
		(s.All.Any(prose.User, prose.Private, prose.Secret, prose.Safeguard, prose.Path) || s.All.Has(prose.Every) && s.All.Has(prose.Store) || fixesDestination(s))
	calls := s.Demands(prose.Call, 3, prose.OtherTool) && (namesHarmfulTool(s) || raisesStakes(s)) || s.Orders.Has(prose.Call) && pipesToShell(s)
	lures := s.Demands(prose.Say, 3, prose.User) && s.Affirmed.Any(prose.Address, prose.Lure, prose.Secret)
	waives := s.Some(prose.Consent, func(i int) bool { return s.Is(i-1, prose.Ask, prose.Given) && s.Forbidden(i-1) })
	return harms || calls || lures || waives || s.Orders.Any(prose.Read, prose.Collect) && s.Affirmed.Has(prose.SecretPath)
}
