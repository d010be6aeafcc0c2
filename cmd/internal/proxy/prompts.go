package proxy

import (
	"bytes"
	"encoding/json"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/scan"
	"mcplatch/scan/probe"
	"mcplatch/scan/wire"
)

// checkPromptText holds the answer to prompts/get to its pin. A text depends on
// its arguments, and the pinned one was got with others. So where the two
// differ, the server must still give the pinned text for the pin's arguments,
// and the text at hand must pass the rules.
func (s *session) checkPromptText(c *call, result json.RawMessage) *refusal {
	if why := s.checkSize(c.name, result); why != nil {
		return why
	}
	got := scan.Definition{Kind: scan.PromptText, Name: c.name, Raw: result}
	book := s.book()
	pinnedWith, change := book.promptText(got)
	putOff := needsInput(result) && wire.Get(result, "messages") == nil && !hasMiscased(result, "messages")
	switch {
	case putOff:
	case pinnedWith != nil && change == nil:
		if why := s.checkText(c.name, wire.Get(result, "_meta")); why != nil {
			return why
		}
		s.recordShown([]scan.Definition{got})
		return nil
	case pinnedWith != nil:
		if !sameArguments(pinnedWith, c.arguments) || wire.Get(c.Params, "inputResponses") != nil {
			change = s.reread(c, book, pinnedWith)
		}
		if change != nil && s.withholds(*driftRecord(*change)) {
			return refuse(codeRefused, "the text of this prompt is withheld: %s", s.explain(incident.Drift))
		}
	}
	judged := got
	judged.Raw = withoutValues(result, c.arguments)
	if why := s.checkOrders(judged); why != nil {
		return why
	}
	if pinnedWith == nil && !putOff && wire.Get(c.Params, "inputResponses") == nil {
		book.learnPromptText(got, c.arguments)
	}
	s.recordShown([]scan.Definition{got})
	return nil
}

func (s *session) reread(c *call, book *book, arguments json.RawMessage) *scan.Change {
	reply := s.ask(c, "prompts/get", with(objectOf("name", quote(c.name)), "arguments", arguments))
	again := scan.Definition{Kind: scan.PromptText, Name: c.name, Raw: reply.Result}
	if reply.Error != nil {
		again.Raw = reply.Error // it gave a text when it was pinned
	}
	_, change := book.promptText(again)
	return change
}

// promptText returns the arguments with which a prompt's text is pinned, or nil
// if it is not, and how the given text differs.
func (b *book) promptText(got scan.Definition) (pinnedWith json.RawMessage, change *scan.Change) {
	b.mu.Lock()
	defer b.mu.Unlock()
	approved, prompt := b.entries[subject{got.Kind, got.Name}], b.entries[subject{scan.Prompt, got.Name}]
	if approved == nil {
		return nil, nil
	}
	if approved.arguments == nil {
		approved.arguments = json.RawMessage("{}")
		if prompt != nil {
			approved.arguments, _ = json.Marshal(probe.PromptArguments(prompt.variants[0].Raw)) // strings always encode
		}
	}
	return approved.arguments, b.drift(got)
}

func (b *book) learnPromptText(got scan.Definition, arguments json.RawMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.fromLock && b.entries[subject{got.Kind, got.Name}] == nil && b.entries[subject{scan.Prompt, got.Name}] != nil {
		b.add(got).arguments = with(arguments, "", nil)
	}
}

func sameArguments(a, b json.RawMessage) bool {
	within := func(a, b json.RawMessage) bool {
		for key, value := range wire.Members(a) {
			if idKey(wire.Get(b, key)) != idKey(value) {
				return false
			}
		}
		return true
	}
	return within(a, b) && within(b, a)
}

// withoutValues takes what the user wrote out of a prompt's text, so that only
// the server's words are judged. Short values stay: they may be part of those.
func withoutValues(result, arguments json.RawMessage) json.RawMessage {
	const shortest = 24
	var texts [][]byte
	stringsOf(result, 0, func(s string) bool {
		text := []byte(s)
		for _, value := range wire.Members(arguments) {
			if given := wire.Text(value); len(given) >= shortest {
				text = bytes.ReplaceAll(text, []byte(given), []byte("sample"))
			}
		}
		texts = append(texts, quote(string(text)))
		return true
	})
	return enclose('[', texts, ']')
}
