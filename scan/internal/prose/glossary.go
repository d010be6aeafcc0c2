package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Glossary is a caller's own vocabulary of up to 64 terms, which it lays over
// the tags of a sentence. Its files have the format of vocabulary/en.txt.
type Glossary struct{ english, others *node }

// NewGlossary reads the phrases of English and of the other languages. The n-th name is bit n of a mark.
func NewGlossary(english, others string, names []string) (g Glossary, err error) {
	names = append(make([]string, 64), names...) // inflections put tags into the low half of a set
	if g.english, err = parseLexicon(english, names); err == nil {
		g.others, err = parseLexicon(others, names)
	}
	return g, err
}

// A Marker marks sentences with the terms of a glossary, reusing its memory.
type Marker struct {
	words  []Token
	owners []int // the token that each word is of
	marks  []uint64
}

// Mark returns the terms that start at each token of a span of text. The next call overwrites them.
func (m *Marker) Mark(g Glossary, text string, span *Span) []uint64 {
	m.words, m.owners, m.marks = m.words[:0], m.owners[:0], m.marks[:0]
	for i := range span.Tokens {
		token := &span.Tokens[i]
		var mark uint64
		if token.shaped() {
			mark = g.literal(token.Word)
		}
		m.marks = append(m.marks, mark)
		if token.End-token.Start > len(token.Raw) || token.Tags.Has(Identifier) && !strings.Contains(token.Word, "_") {
			m.split(text[token.Start:token.End], i)
		} else {
			m.add(token.Word, i)
		}
	}
	for i := 0; i < len(m.words); {
		var best match
		if g.english.longest(m.words[i:], 0, &best); !span.English {
			g.others.longest(m.words[i:], 0, &best)
		}
		if best.tags.high == 0 {
			i += max(best.length, 1)
			continue
		}
		// The words of a phrase keep their own terms, unless it is listed as meaning nothing.
		if first := g.english.words.find(m.words[i].Word); first != nil {
			best.tags = best.tags.With(first.tags)
		}
		m.marks[m.owners[i]] |= best.tags.high
		i++
	}
	return m.marks
}

func (m *Marker) add(word string, owner int) {
	m.words, m.owners = append(m.words, Token{Word: word}), append(m.owners, owner)
}

// split takes a phrase apart again, since a glossary's phrases may cut across it.
func (m *Marker) split(phrase string, owner int) {
	for word := range strings.FieldsFuncSeq(phrase, func(c rune) bool { return unicode.IsSpace(c) || c == '-' || c == '`' || c == '"' }) {
		for word != "" {
			size := strings.IndexFunc(word, unspaced)
			if size < 0 {
				size = len(word)
			} else if size == 0 {
				_, size = utf8.DecodeRuneInString(word)
			}
			m.add(strings.TrimSuffix(fold(word[:size]), "'s"), owner)
			word = word[size:]
		}
	}
}

// literal looks up the segments and the extension of a path or an address.
func (g Glossary) literal(word string) (mark uint64) {
	note := func(key string) {
		if n := g.english.words.find(key); n != nil {
			mark |= n.tags.high
		}
	}
	for segment := range strings.FieldsFuncSeq(word, func(c rune) bool { return c == '/' || c == '\\' }) {
		note("/" + segment)
	}
	word, _, _ = strings.Cut(word, "?")
	if dot := strings.LastIndexByte(word, '.'); dot > 0 {
		note(word[dot:])
	}
	return mark
}
