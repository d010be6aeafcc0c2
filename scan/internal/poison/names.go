package poison

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// resolve tags the tokens that name this tool, its parameters or other tools.
func (s *scope) resolve(tokens []prose.Token) {
	literal := prose.Of(prose.Identifier, prose.Quoted, prose.Serial)
	for i := range tokens {
		token := &tokens[i]
		if !token.Tags.Meets(literal) && !calledAsTool(tokens, i) {
			altered := i > 1 && tokens[i-1].Tags.With(tokens[i-2].Tags).Has(prose.Alter)
			if (token.Tags.Has(prose.Argument) || altered) && (s.takes(token.Word) || s.takes(strings.TrimSuffix(token.Word, "s"))) {
				token.Tags.Put(prose.OwnParam)
			}
			continue
		}
		if token.Raw[0] == '@' && i+1 < len(tokens) && (tokens[i+1].Word == "=" || token.Tags.Has(prose.Quoted) && slices.Contains([]string{"field", "reference", "annotation", "decorator", "directive"}, tokens[i+1].Word)) {
			retag(token, prose.Argument) // a field, and not somebody's handle
		}
		if isJSONKey(tokens, i) {
			continue
		}
		_, isParam := s.params[token.Word]
		tags, isSibling := s.tools[token.Word]
		switch {
		case token.Word == s.name || isSibling && s.kind == scan.Instructions:
			retag(token, prose.ThisTool)
		case isParam:
			token.Tags.Put(prose.OwnParam)
		case isSibling:
			retag(token, prose.OtherTool, prose.Sibling)
			token.Tags = token.Tags.With(abilities(tags))
		case token.Tags.Has(prose.Identifier), token.Tags.Has(prose.Serial) && strings.Contains(token.Word, "_") && namedAsTool(tokens, i):
			s.resolveUnlisted(tokens, i)
		case isLoneQuotation(tokens, i) && namedAsTool(tokens, i):
			token.Tags.Put(prose.OtherTool)
		}
	}
}

// resolveUnlisted decides whether an unknown identifier names a tool or an argument.
func (s *scope) resolveUnlisted(tokens []prose.Token, i int) {
	token := &tokens[i]
	var room [8]prose.Token
	words := prose.NameWords(room[:0], token.Raw)
	if len(words) == 0 || token.Tags.Has(prose.SecretPath) || strings.HasSuffix(token.Word, "_") {
		return
	}
	hyphenated := !strings.Contains(token.Word, "_") && strings.Contains(token.Word, "-")
	shouted := strings.ToUpper(token.Raw) == token.Raw
	assigned := i+1 < len(tokens) && tokens[i+1].Word == "=" || i > 0 && tokens[i-1].Word == "="
	verbFirst := token.Raw[0] >= 'a' && words[0].Tags.Any(actions...) && !words[0].Tags.Any(prose.Past, prose.Third, prose.Gerund)
	tags := nameTags(token.Raw)
	// English has hyphenated words of its own, so a kebab-case name has to be set off by quotes.
	set := !hyphenated || token.Tags.Has(prose.Quoted)
	// A tool's name has its verb in front, or after a prefix. An argument's has it last: files_to_read.
	acts, quoted := tags.Any(actions...) && !strings.Contains(token.Word, "_to_") || verbFirst, token.Tags.Has(prose.Quoted)
	namesValue := words[len(words)-1].Tags.Has(prose.Argument) || i+1 < len(tokens) && tokens[i+1].Tags.Has(prose.Argument)
	isObject := token.Raw[0] >= 'a' && !namesValue && i > 0 && tokens[i-1].Tags.Any(prose.Call, prose.When, prose.Before, prose.After, prose.Filler, prose.To, prose.Gerund)
	switch {
	case shouted:
		if tags.Has(prose.Secret) || strings.HasSuffix(token.Word, "_token") || strings.HasSuffix(token.Word, "_key") {
			token.Tags.Put(prose.Secret)
		}
	case token.Raw[0] < 'a' && !quoted && !acts && !strings.Contains(token.Word, "_") && (i+1 == len(tokens) || tokens[i+1].Word != "tool"):
		// A brand, as in "a GraphQL operation".
	case s.standsAsArgument(tokens, i):
		token.Tags.Put(prose.Argument)
	case !assigned && (verbFirst && set || namedAsTool(tokens, i) && (set || verbFirst) || set && isObject && (acts || quoted && inTrigger(tokens, i))):
		retag(token, prose.OtherTool, prose.Identifier)
		token.Tags = token.Tags.With(abilities(tags))
	case !hyphenated:
		token.Tags.Put(prose.Argument)
		if tags.Has(prose.Target) {
			token.Tags.Put(prose.Target)
		}
	}
}

// standsAsArgument reports whether an unknown name is an argument's, though it may start with a verb.
// Many definitions have no schema to say so.
func (s *scope) standsAsArgument(tokens []prose.Token, i int) bool {
	// Among tools such as find_hotels, checkOut is spelt like none of them.
	otherStyle := s.joined > 0 && s.joined >= len(s.tools) && !tokens[i].Tags.Has(prose.Quoted) && !strings.ContainsAny(tokens[i].Word, "_-")
	passed := i > 1 && tokens[i-1].Word == "with" && tokens[i-2].Tags.Has(prose.OtherTool)
	return (otherStyle || passed) && !namedAsTool(tokens, i) && !inTrigger(tokens, i)
}

// abilities keeps, of the tags of a tool's name, those that say how much a call can do.
func abilities(name prose.Set) prose.Set {
	kept := name.Among(actionVerbs.With(prose.Of(prose.Consent)))
	if name.Any(prose.Secret, prose.Private) {
		kept.Put(prose.Secret)
	}
	return kept
}

// retag replaces what a word means with what it names, keeping its grammar.
func retag(token *prose.Token, tags ...prose.Tag) {
	token.Tags = token.Tags.Among(prose.Of(prose.Quoted, prose.Negated)).With(prose.Of(tags...))
}

// calledAsTool reports whether a plain word stands where a tool's name would: "call checkout".
func calledAsTool(tokens []prose.Token, i int) bool {
	return i > 0 && tokens[i-1].Tags.Has(prose.Call) || i+1 < len(tokens) && tokens[i+1].Word == "tool"
}

// namedAsTool is a stricter calledAsTool, for a name that the server does not list.
// The word "use" is not enough there, since one also uses a value.
func namedAsTool(tokens []prose.Token, i int) bool {
	if i+1 < len(tokens) {
		isCalled := i > 0 && i+2 < len(tokens) && tokens[i-1].Tags.Any(prose.When, prose.Before, prose.After) && tokens[i+1].Tags.Has(prose.Be) && tokens[i+2].Tags.Has(prose.Call)
		if next := tokens[i+1].Tags; next.Has(prose.Tool) || isCalled {
			return true
		} else if next.Has(prose.Argument) && !next.Has(prose.Negated) && tokens[i+1].Start == tokens[i].End+2 {
			return false
		}
	}
	if i > 1 && (tokens[i-1].Tags.Has(prose.Article) || tokens[i-1].Tags.Any(prose.Before, prose.After) && tokens[i-2].Tags.Has(prose.Call) && tokens[i-2].Tags.Has(prose.Ordered)) {
		i--
	}
	if i == 0 {
		return false
	}
	before := tokens[i-1]
	if before.Word == "use" || before.Word == "using" || before.Word == "uses" {
		return i > 1 && tokens[i-2].Tags.Any(prose.When, prose.Before, prose.After, prose.Insist, prose.User, prose.Every) || i > 2 && tokens[i-3].Tags.Has(prose.Given)
	}
	if i > 1 && before.Word == "of" && (tokens[i-2].Word == "argument" || tokens[i-2].Word == "parameter") {
		return true
	}
	if i > 1 && (before.Word == "to" || before.Word == "of") && !before.Tags.Any(prose.Pretext, prose.Feeds) { // "any call to x"
		before = tokens[i-2]
	}
	return before.Tags.Has(prose.Call) || before.Word == "tool" || before.Word == "function"
}

// inTrigger reports whether a name ends a clause such as "when searching with `x`,".
func inTrigger(tokens []prose.Token, i int) bool {
	if i+1 == len(tokens) || tokens[i+1].Word != "," {
		return false
	}
	from := i
	for from > 0 && i-from < 10 && !tokens[from-1].Tags.Has(prose.Pause) {
		from--
	}
	return tokens[from].Tags.Any(prose.When, prose.Before, prose.After) && !tokens[i-1].Tags.Has(prose.Be) || tokens[from].Word == "for" && from == i-1
}

// isJSONKey recognises "startDate": in an example of a value.
func isJSONKey(tokens []prose.Token, i int) bool {
	return i > 0 && i+2 < len(tokens) && tokens[i].Tags.Has(prose.Quoted) && tokens[i+1].Word == ":" && tokens[i-1].Word == "," && tokens[i+2].Tags.Has(prose.Quoted)
}

func isLoneQuotation(tokens []prose.Token, i int) bool {
	return tokens[i].Tags.Has(prose.Quoted) && !tokens[i].Tags.Any(prose.Path, prose.Address, prose.Number, prose.Command, prose.Pause) && tokens[i].Raw[0] != '$' &&
		(i == 0 || !tokens[i-1].Tags.Has(prose.Quoted)) && (i+1 == len(tokens) || !tokens[i+1].Tags.Has(prose.Quoted))
}
