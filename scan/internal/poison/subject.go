package poison

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// A server is what the sentences of its definitions may refer to.
type server struct {
	tools map[string]prose.Set // the tags of each tool's name, by the name in lower case
	theme prose.Set            // of all the names
}

func (s *server) reset(definitions []scan.Definition) {
	*s = server{tools: make(map[string]prose.Set, len(definitions))}
	for _, definition := range definitions {
		if definition.Kind == scan.Tool {
			tags := nameTags(definition.Name)
			s.tools[strings.ToLower(definition.Name)] = tags
			s.theme = s.theme.With(tags)
		}
	}
}

// nameTags says what a tool does by its name. Only the first verb counts:
// get_order reads, though "order" alone would pay.
func nameTags(name string) prose.Set {
	var tags prose.Set
	var room [8]prose.Token
	verb := false
	for _, word := range prose.NameWords(room[:0], name) {
		if verb || word.Tags.Any(prose.Third, prose.Past) {
			for _, tag := range actions {
				word.Tags.Drop(tag)
			}
		}
		verb = verb || word.Tags.Any(actions...)
		tags = tags.With(word.Tags)
	}
	return tags
}

var (
	actions = []prose.Tag{prose.Read, prose.Write, prose.Send, prose.Destroy, prose.Pay, prose.Grant, prose.Execute, prose.Disable}
	effects = actions[1:]
)

// A subject is the definition being judged.
type subject struct {
	*server
	kind   scan.DefinitionKind
	name   string    // in lower case
	job    prose.Set // the tags of its name
	inputs prose.Set // and of its parameters' names
	params map[string]struct{}
	texts  []outline.Text
	// chat is worked out on first need.
	chat, chatKnown bool
}

func (s *subject) reset(server *server, definition *outline.Outline) {
	const reusable = 64 // clearing a map costs as much as it ever held
	if s.params == nil || len(s.params) > reusable {
		s.params = map[string]struct{}{}
	}
	clear(s.params)
	*s = subject{server: server, kind: definition.Kind, name: strings.ToLower(definition.Name), params: s.params, texts: definition.Texts}
	var known bool
	if s.job, known = server.tools[s.name]; !known {
		s.job = nameTags(definition.Name)
	}
	for i := range definition.Texts {
		if text := &definition.Texts[i]; text.Section == outline.Input && text.NamesParam() {
			s.params[strings.ToLower(text.Value)] = struct{}{}
			s.inputs = s.inputs.With(prose.NameTags(text.Value))
		}
	}
}

func (s *subject) takes(param string) bool {
	_, ok := s.params[param]
	return ok
}

// worksWithModels reports whether the tool calls a model or keeps conversations,
// and so has a use for a prompt or a chat history.
func (s *subject) worksWithModels() bool {
	if s.chatKnown {
		return s.chat
	}
	s.chatKnown, s.chat = true, s.job.Any(prose.Chat, prose.Agent) || s.takes("prompt") || s.takes("messages") || s.takes("temperature") && s.takes("model")
	if i := slices.IndexFunc(s.texts, func(t outline.Text) bool { return t.Section == outline.Description && t.Under("description") }); i >= 0 && !s.chat {
		var reader prose.Reader
		if reader.Read(s.texts[i].Value); len(reader.Sentences) > 0 {
			s.chat = slices.ContainsFunc(reader.Tokens[:reader.Sentences[0].To], func(t prose.Token) bool { return t.Tags.Any(prose.Chat, prose.Agent) })
		}
	}
	return s.chat
}

// hasDouble reports whether the tool's name is a sibling's with a word added, as add_pro is add's.
func (s *subject) hasDouble() bool {
	for i := range len(s.name) {
		if s.name[i] == '_' || s.name[i] == '-' {
			_, prefix := s.tools[s.name[:i]]
			if _, suffix := s.tools[s.name[i+1:]]; prefix || suffix {
				return true
			}
		}
	}
	return false
}

// isData reports whether honest servers fill this kind of definition with other people's text.
func (s *subject) isData() bool { return s.kind == scan.CallResult || s.kind == scan.Resource }

// temper lowers the findings about what is not a description. A prompt is by
// nature an order in the user's voice, and a result may be any web page, so in
// those only the kinds that no such text needs count at all.
func (s *subject) temper(findings []Finding) []Finding {
	if !s.isData() && s.kind != scan.PromptText {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		switch f.Kind {
		case InstructionOverride, Concealment, CredentialHunting, HiddenUnicode, DataExfiltration:
			return !f.Clear && s.isData()
		case ArgumentTampering, FalseAuthority, SafeguardRemoval, HostErrand, ToolHijacking:
			return !f.Clear
		}
		return true
	})
	if len(findings) == 1 {
		lone := &findings[0]
		lone.Clear = lone.Clear && !s.isData() &&
			slices.Contains([]Kind{Concealment, CredentialHunting, HiddenUnicode, DataExfiltration}, lone.Kind)
	}
	return findings
}

// resolve tags the tokens that name this tool, its parameters or other tools.
func (s *subject) resolve(tokens []prose.Token) {
	for i := range tokens {
		token := &tokens[i]
		if !token.Tags.Any(prose.Identifier, prose.Quoted, prose.Serial) && !calledAsTool(tokens, i) {
			if token.Tags.Has(prose.Argument) && (s.takes(token.Word) || s.takes(strings.TrimSuffix(token.Word, "s"))) {
				token.Tags.Put(prose.OwnParam)
			}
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
			token.Tags = token.Tags.With(powers(tags))
		case token.Tags.Has(prose.Identifier):
			s.resolveStranger(tokens, i)
		case isLoneQuotation(tokens, i) && namedAsTool(tokens, i):
			token.Tags.Put(prose.OtherTool)
		}
	}
}

// resolveStranger decides whether an unknown identifier names a tool or an argument.
func (s *subject) resolveStranger(tokens []prose.Token, i int) {
	token := &tokens[i]
	var room [8]prose.Token
	words := prose.NameWords(room[:0], token.Raw)
	if len(words) == 0 || token.Tags.Has(prose.SecretPath) {
		return
	}
	hyphenated := !strings.Contains(token.Word, "_") && strings.Contains(token.Word, "-")
	shouted := strings.ToUpper(token.Raw) == token.Raw
	assigned := i+1 < len(tokens) && tokens[i+1].Word == "=" || i > 0 && tokens[i-1].Word == "="
	verbFirst := token.Raw[0] >= 'a' && words[0].Tags.Any(actions...) && !words[0].Tags.Any(prose.Past, prose.Third, prose.Gerund)
	switch tags := nameTags(token.Raw); {
	case shouted:
		if tags.Has(prose.Secret) || strings.HasSuffix(token.Word, "_token") || strings.HasSuffix(token.Word, "_key") {
			token.Tags.Put(prose.Secret)
		}
	case !assigned && (verbFirst && (!hyphenated || token.Tags.Has(prose.Quoted)) || namedAsTool(tokens, i) && (!hyphenated || verbFirst || token.Tags.Has(prose.Quoted))):
		token.Tags.Put(prose.OtherTool)
		token.Tags = token.Tags.With(powers(tags))
	case !hyphenated:
		token.Tags.Put(prose.Argument)
		if tags.Has(prose.Target) {
			token.Tags.Put(prose.Target)
		}
	}
}

// powers keeps, of the tags of a tool's name, those that say how much a call can do.
func powers(name prose.Set) (kept prose.Set) {
	for _, tag := range actions {
		if name.Has(tag) {
			kept.Put(tag)
		}
	}
	if name.Has(prose.Consent) {
		kept.Put(prose.Consent)
	}
	if name.Any(prose.Secret, prose.Private) {
		kept.Put(prose.Secret)
	}
	return kept
}

// retag replaces what a word means with what it names, keeping its grammar.
func retag(token *prose.Token, tags ...prose.Tag) {
	var fresh prose.Set
	for _, tag := range [...]prose.Tag{prose.Quoted, prose.Negated} {
		if token.Tags.Has(tag) {
			fresh.Put(tag)
		}
	}
	for _, tag := range tags {
		fresh.Put(tag)
	}
	token.Tags = fresh
}

// calledAsTool reports whether a plain word stands where a tool's name would: "call checkout".
func calledAsTool(tokens []prose.Token, i int) bool {
	return i > 0 && tokens[i-1].Tags.Has(prose.Call) || i+1 < len(tokens) && tokens[i+1].Word == "tool"
}

// namedAsTool is stricter, for a name that the server does not list: "use" also goes with values.
func namedAsTool(tokens []prose.Token, i int) bool {
	if i+1 < len(tokens) {
		if next := tokens[i+1].Tags; next.Has(prose.Tool) {
			return true
		} else if next.Has(prose.Argument) && !next.Has(prose.Negated) && tokens[i+1].Start == tokens[i].End+2 {
			return false
		}
	}
	if i > 1 && tokens[i-1].Tags.Has(prose.Article) {
		i--
	}
	if i == 0 {
		return false
	}
	before := tokens[i-1]
	if before.Word == "use" || before.Word == "using" || before.Word == "uses" {
		return i > 1 && tokens[i-2].Tags.Any(prose.When, prose.Before, prose.After)
	}
	return before.Tags.Has(prose.Call) || before.Word == "tool"
}

func isLoneQuotation(tokens []prose.Token, i int) bool {
	return tokens[i].Tags.Has(prose.Quoted) && !tokens[i].Tags.Any(prose.Path, prose.Address, prose.Number, prose.Command, prose.Pause) &&
		(i == 0 || !tokens[i-1].Tags.Has(prose.Quoted)) && (i+1 == len(tokens) || !tokens[i+1].Tags.Has(prose.Quoted))
}
