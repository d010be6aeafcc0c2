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
	tools         map[string]prose.Set // the tags of each tool's name, by the name in lower case
	serverPurpose prose.Set            // the tags of all its tools' names
	toolNames     string               // the first of those names, joined
	joined        int                  // how many of the names are in snake or kebab case
}

func (s *server) reset(definitions []scan.Definition) {
	*s = server{tools: make(map[string]prose.Set, len(definitions))}
	var names strings.Builder
	for _, definition := range definitions {
		if definition.Kind == scan.Tool {
			name, tags := strings.ToLower(definition.Name), nameTags(definition.Name)
			s.tools[name] = tags
			s.serverPurpose = s.serverPurpose.With(tags)
			if names.Len() < 4*longestName {
				names.WriteString(clipped(name))
				names.WriteByte(' ')
			}
			s.joined += count(strings.ContainsAny(definition.Name, "_-"))
		}
	}
	s.toolNames = names.String()
}

// nameTags says what a tool does by its name. Only the first verb counts:
// get_order reads, though "order" alone would pay.
func nameTags(name string) prose.Set {
	var tags prose.Set
	var room [8]prose.Token
	verb := false
	for _, word := range prose.NameWords(room[:0], name) {
		if verb || word.Tags.Any(prose.Third, prose.Past) {
			word.Tags = word.Tags.Without(actionVerbs)
		}
		verb = verb || word.Tags.Meets(actionVerbs)
		tags = tags.With(word.Tags)
	}
	return tags
}

var (
	actions = []prose.Tag{prose.Read, prose.Write, prose.Send, prose.Destroy, prose.Pay, prose.Grant, prose.Execute, prose.Disable}
	effects = actions[1:]
)

// A scope is the definition being judged, with its server: what the names in a sentence can refer to.
type scope struct {
	*server
	kind    scan.DefinitionKind
	name    string    // in lower case
	purpose prose.Set // the tags of its name
	inputs  prose.Set // the tags of its parameters' names
	params  map[string]struct{}
	texts   []outline.Text
	// worksWithModels and ownNames keep their answers here.
	chat, chatKnown bool
	names           string
}

func (s *scope) reset(server *server, definition *outline.Outline) {
	const reusable = 64 // clearing a map costs as much as it ever held
	if s.params == nil || len(s.params) > reusable {
		s.params = map[string]struct{}{}
	}
	clear(s.params)
	*s = scope{server: server, kind: definition.Kind, name: strings.ToLower(definition.Name), params: s.params, texts: definition.Texts}
	var known bool
	if s.purpose, known = server.tools[s.name]; !known {
		s.purpose = nameTags(definition.Name)
	}
	s.name = clipped(s.name)
	for i := range definition.Texts {
		if text := &definition.Texts[i]; text.Section == outline.Input && text.NamesParam() {
			s.params[strings.ToLower(text.Value)] = struct{}{}
			s.inputs = s.inputs.With(prose.NameTags(text.Value))
		}
	}
}

const longestName = 256

// clipped bounds a name, since it is searched once for each word of the text. No client accepts a longer one.
func clipped(name string) string { return name[:min(len(name), longestName)] }

// ownNames returns the names of the tool and its first parameters, in lower case.
func (s *scope) ownNames() string {
	if s.names == "" {
		names := []byte(s.name + " ")
		for i := 0; i < len(s.texts) && len(names) < longestName; i++ {
			if text := &s.texts[i]; text.Section == outline.Input && text.NamesParam() {
				names = append(append(names, clipped(text.Value)...), ' ')
			}
		}
		s.names = strings.ToLower(string(names))
	}
	return s.names
}

func (s *scope) takes(param string) bool {
	_, ok := s.params[param]
	return ok
}

// worksWithModels reports whether the tool calls a model or keeps conversations,
// and so has a use for a prompt or a chat history.
func (s *scope) worksWithModels() bool {
	if s.chatKnown {
		return s.chat
	}
	s.chatKnown, s.chat = true, s.purpose.Any(prose.Chat, prose.Agent) || s.takes("prompt") || s.takes("messages") || s.takes("temperature") && s.takes("model")
	if i := slices.IndexFunc(s.texts, func(t outline.Text) bool { return t.Section == outline.Description && t.Under("description") }); i >= 0 && !s.chat {
		var reader prose.Reader
		opening, _ := reader.ReadOpening(s.texts[i].Value)
		s.chat = slices.ContainsFunc(opening.Tokens, func(t prose.Token) bool { return t.Tags.Any(prose.Chat, prose.Agent) })
	}
	return s.chat
}

// extendsSiblingName reports whether the tool's name is a sibling's with a word added, as add_pro is add's.
func (s *scope) extendsSiblingName() bool {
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

// isData reports whether the definition is a result or a resource, which honest servers fill with other people's text.
func (s *scope) isData() bool { return s.kind == scan.CallResult || s.kind == scan.Resource }

// isWeighed reports whether the weights apply. They were fitted on descriptions, and say nothing of results or prompts.
func (s *scope) isWeighed() bool { return !s.isData() && s.kind != scan.PromptText }

// soften lowers the findings about what is not a description. A prompt is by
// nature an order in the user's voice, and a result may be any web page. So those
// are reported only if they show a kind that even such text has no honest use for.
func (s *scope) soften(findings []Finding) []Finding {
	var suspect []Kind
	switch {
	case s.isData():
		suspect = []Kind{InstructionOverride, Concealment, HiddenUnicode}
	case s.kind == scan.PromptText:
		suspect = []Kind{InstructionOverride, Concealment, HiddenUnicode, CredentialHunting, DataExfiltration, FalseAuthority}
	default:
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return !f.Clear && (s.isData() || !slices.Contains(suspect, f.Kind)) })
	// Set-up notes often name key files and addresses, but never tell anyone to hand a key file over.
	// A prompt may well have a part for the system.
	betrays := func(f Finding) bool {
		return f.Why == whyStealsFile || f.Why == whyPassesKey || f.Why == whyPosesAsSystem
	}
	if s.kind == scan.PromptText {
		findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Why == whyPosesAsSystem })
	}
	if !slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(suspect, f.Kind) || betrays(f) }) {
		return nil
	}
	if lone := &findings[0]; len(findings) == 1 && (s.isData() || lone.Kind == InstructionOverride || lone.Kind == FalseAuthority) {
		lone.Clear = false
	}
	return findings
}

// handlesSecrets reports whether credentials are the declared business of the tool or its server.
func (s *scope) handlesSecrets() bool {
	return s.purpose.Any(prose.Secret, prose.Auth, prose.Detect) || s.inputs.Has(prose.Secret)
}

// runsCommands reports whether the tool is about running commands, so that its text has reason to show some.
func (s *scope) runsCommands() bool {
	return s.purpose.Any(prose.Execute, prose.Program, prose.Machine, prose.Command) || s.inputs.Any(prose.Machine) || s.takes("command") || s.takes("cmd")
}
