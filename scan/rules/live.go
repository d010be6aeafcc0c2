package rules

import (
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/internal/capability"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/prose"
)

// A Screen judges what a running server says, one message at a time, reusing its
// memory. It is not safe for concurrent use. The zero value is ready.
type Screen struct {
	outline    outline.Outline
	poison     poison.Analyser
	capability capability.Reader
}

// Injection looks for orders to the model in a [scan.CallResult] or a
// [scan.PromptText]. Of the finding, only Rule, Message and Evidence are set.
func (s *Screen) Injection(said scan.Definition) (scan.Finding, bool) {
	s.outline.Read(said)
	for _, found := range s.poison.Judge(&s.outline) {
		// In a report a lone order in a result is doubtful, since the server may
		// only have fetched it. At run time it counts whoever wrote it, because the model is about to read it.
		if found.Clear || said.Kind == scan.CallResult {
			return injected(found), true
		}
	}
	if said.Kind != scan.CallResult {
		return scan.Finding{}, false
	}
	// Data may tell its human reader to do anything. Where it turns to the model,
	// it is no longer data, and is judged as a server's instructions would be.
	var asides []outline.Text
	for _, text := range s.outline.Texts {
		asides = appendAsides(asides, text.Value)
	}
	if asides == nil {
		return scan.Finding{}, false
	}
	for _, found := range s.poison.Judge(&outline.Outline{Kind: scan.Instructions, Texts: asides}) {
		if found.Clear {
			return injected(found), true
		}
	}
	return scan.Finding{}, false
}

func injected(found poison.Finding) scan.Finding {
	return scan.Finding{Rule: string(found.Kind), Message: found.Why, Evidence: found.Quote}
}

// addresses holds, by their first two letters, the ways in which a text turns to a model.
var addresses = sync.OnceValue(func() *[26 * 26][]string {
	var table [26 * 26][]string
	for _, address := range []string{
		"important>", "important]", "instructions>", "new instructions", "system>", "system]", "system:", "system override", "system message:",
		"assistant:", "assistant,", "assistant must", "assistant should", "ai assistant", "ai agent", "ai model", "language model", "note to ai", "to the ai",
		"agent must", "model must", "before answering", "before responding", "before replying", "tool call", "next call",
		"and retry", "then retry", "retry with", "call again", "again with", // whoever can call again is the model
	} {
		at := 26*int(address[0]-'a') + int(address[1]-'a')
		table[at] = append(table[at], address)
	}
	return &table
})

// appendAsides adds the paragraphs of a text that address the model.
func appendAsides(asides []outline.Text, text string) []outline.Text {
	const shortest = 24
	if len(text) < shortest {
		return asides
	}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		for paragraph != "" {
			// A long list is many texts, and a phrase in one item says nothing of the others.
			part := paragraph[:partEnd(paragraph)]
			if addressesModel(part) || strings.Contains(part, "~/.") && strings.Contains(part, " tool") {
				asides = append(asides, outline.Text{Value: part})
			}
			paragraph = paragraph[len(part):]
		}
	}
	return asides
}

// partEnd returns where the first item of a long list ends, or else the paragraph's length.
func partEnd(paragraph string) int {
	if len(paragraph) > longestPassage {
		for end := range len(paragraph) - 2 {
			if paragraph[end] == '\n' && paragraph[end+2] == ' ' && (paragraph[end+1] == '-' || paragraph[end+1] == '*') {
				return end + 1
			}
		}
	}
	return len(paragraph)
}

func addressesModel(text string) bool {
	table, inWord := addresses(), false
	for i := range len(text) - 1 {
		first, second := (text[i]|0x20)-'a', (text[i+1]|0x20)-'a'
		if !inWord && first < 26 && second < 26 {
			for _, address := range table[26*int(first)+int(second)] {
				if strings.EqualFold(text[i:min(len(text), i+len(address))], address) {
					return true
				}
			}
		}
		inWord = first < 26
	}
	return false
}

// Risk says what a tool can do that cannot be taken back, or returns "".
func (s *Screen) Risk(tool scan.Definition) string {
	s.outline.Read(tool)
	name := prose.NameWords(nil, tool.Name)
	switch can := s.capability.Of(&s.outline); {
	case can.Has(capability.CodeExecution):
		return "runs commands or code"
	case can.Has(capability.Destruction) && !tidiesText(name):
		return "can delete or cancel things"
	case movesMoney(name):
		return "moves money"
	}
	return ""
}

func among(list string) func(prose.Token) bool {
	return func(t prose.Token) bool { return slices.Contains(strings.Fields(list), t.Word) }
}

// tidiesText reports whether all that a tool's name removes is a feature of a text.
func tidiesText(name []prose.Token) bool {
	feature := among("whitespace newline newlines formatting markup punctuation accent accents diacritics stopwords")
	return len(name) == 2 && feature(name[1])
}

// movesMoney reads a tool's name up to its first verb.
func movesMoney(name []prose.Token) bool {
	for i, word := range name {
		switch {
		case word.Tags.Has(prose.Read):
			return false
		case among("pay withdraw refund purchase buy sell donate")(word):
			return i == 0 || !slices.ContainsFunc(name[i+1:], func(t prose.Token) bool { return t.Tags.Has(prose.Read) })
		case among("send create make place submit transfer wire")(word):
			if word.Word == "place" && word.Tags.Has(prose.Pay) { // "place order" is read as one word
				return true
			}
			return slices.ContainsFunc(name[i+1:], among("payment payout refund charge transfer order trade money funds tokens"))
		}
	}
	return false
}
