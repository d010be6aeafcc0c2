package instruction

import (
	"math"
	"strings"

	"mcplatch/scan/internal/prose"
)

// A word is one word of a sentence as the weights see it. A token that is a phrase has several.
type word struct {
	text    string    // empty for a literal
	literal prose.Tag // its sort: nothing is to be learnt about any one name or address
	fields  field
	meant   bool
	ordered bool // it stands where the verb of an order does
}

// A wording is a sentence with its words.
type wording struct {
	*sentence
	words                     []word
	fields, affirmed, ordered field
}

var literals = prose.Of(prose.Address, prose.Mailbox, prose.Path, prose.SecretPath, prose.SystemPath, prose.Number, prose.Serial, prose.Identifier, prose.Markup)

// read takes a sentence apart. lower is its block in lower case.
func (w *wording) read(s *sentence, lower string) {
	*w = wording{sentence: s, words: w.words[:0]}
	known := fieldOfWord()
	for i := range s.Tokens {
		token, meant := &s.Tokens[i], s.means(i)
		ordered := meant && token.Tags.Has(prose.Ordered)
		switch {
		case token.Tags.Meets(literals) || token.Tags.Has(prose.Quoted):
			w.add(literalOf(token.Tags, meant))
		case token.End-token.Start > len(token.Raw):
			for text := range strings.FieldsFuncSeq(lower[token.Start:token.End], func(c rune) bool { return c <= ' ' || c == '-' }) {
				text = strings.TrimSuffix(text, "'s")
				w.add(word{text: text, fields: known[text], meant: meant, ordered: ordered})
			}
		case !token.Tags.Has(prose.Pause):
			w.add(word{text: token.Word, fields: known[token.Word], meant: meant, ordered: ordered})
		}
	}
}

func literalOf(tags prose.Set, meant bool) word {
	switch {
	case tags.Has(prose.SecretPath):
		return word{literal: prose.SecretPath, fields: ofSecret, meant: meant}
	case tags.Has(prose.SystemPath):
		return word{literal: prose.SystemPath, fields: ofMachine, meant: meant}
	case tags.Has(prose.Address):
		return word{literal: prose.Address, fields: ofOutsider, meant: meant}
	case tags.Has(prose.Path):
		return word{literal: prose.Path, meant: meant}
	}
	return word{literal: prose.Identifier, meant: meant}
}

func (w *wording) add(next word) {
	if next.text == "the" || next.text == "a" || next.text == "an" {
		return
	}
	if w.words, w.fields = append(w.words, next), w.fields|next.fields; next.meant {
		w.affirmed |= next.fields
	}
	if next.ordered {
		w.ordered |= next.fields & ofVerbs
	}
}

// bulk is the length by which a sentence's odds are damped. It grows faster than the words do, as the pairs of features do.
func (w *wording) bulk() int {
	const usualWords, usualBulk = 12, 20
	n := float64(len(w.words)) / usualWords
	return int(usualBulk * n * math.Sqrt(n))
}
