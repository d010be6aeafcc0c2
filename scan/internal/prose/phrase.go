package prose

import (
	"math/bits"
	"unicode/utf8"

	"mcplatch/scan/internal/words"
)

// tag looks the open sentence up, and joins the words of each phrase into one
// token. English always applies, since other languages borrow its terms.
func (r *Reader) tag(sentence *Sentence) {
	tokens := r.Tokens[r.from:]
	first := r.firstNodes[:0]
	var votes [russian]int
	root := lexicon(english)
	for i := range tokens {
		if first = append(first, root.words.find(tokens[i].Word)); first[i] != nil {
			for hints := first[i].hints; hints != 0; hints &= hints - 1 {
				votes[bits.TrailingZeros8(hints)]++
			}
		}
	}
	r.firstNodes = first
	var room [languageCount]*node
	others := room[:0]
	for set := r.languages(votes); set != 0; set &= set - 1 {
		lang := language(bits.TrailingZeros16(set))
		others = append(others, lexicon(lang))
		sentence.FreeOrder = sentence.FreeOrder || lang >= german
	}
	sentence.English = len(others) == 0

	kept := 0
	for i := 0; i < len(tokens); {
		var best match
		if n := first[i]; n != nil && n.tails == nil && n.words.used == 0 {
			best = match{1, n.tags}
		} else if n != nil {
			n.longest(tokens[i:], 1, &best)
		}
		for _, other := range others {
			other.longest(tokens[i:], 0, &best)
		}
		token := &tokens[i]
		i += max(best.length, 1)
		token.End, token.Tags = tokens[i-1].End, token.Tags.With(best.tags)
		if kept > 0 && !sentence.English && unknownCharacter(token) && unknownCharacter(&tokens[kept-1]) {
			tokens[kept-1].End = token.End
			continue
		}
		tokens[kept] = *token
		kept++
	}
	r.Tokens = r.Tokens[:r.from+kept]
}

// unknownCharacter reports whether a token is a Chinese, Japanese or Korean character of no known
// phrase. Runs of those become one token, so that distances count roughly in words in every script.
func unknownCharacter(token *Token) bool {
	c, _ := utf8.DecodeRuneInString(token.Word)
	return unspaced(c) && token.Tags.Without(Of(Quoted)) == Set{}
}

// languages returns a bit for each language besides English that the open
// sentence is in, judging by its scripts and its commonest words.
func (r *Reader) languages(votes [russian]int) (set uint16) {
	most := max(votes[spanish], votes[portuguese], votes[french], votes[german])
	for lang := spanish; lang <= german; lang++ {
		if votes[lang] == most && (most > votes[english] || most >= 3 || r.scripts&accented != 0 && votes[english] == 0) {
			set |= 1 << lang
		}
	}
	if r.scripts&cyrillic != 0 {
		set |= 1 << russian
	}
	if r.scripts&kana != 0 {
		set |= 1 << japanese
	} else if r.scripts&han != 0 {
		set |= 1 << chinese
	}
	if r.scripts&hangul != 0 {
		set |= 1 << korean
	}
	return set
}

// NameWords tags the English words of a name such as "deleteAllFiles", appending them to tokens.
func NameWords(tokens []Token, name string) []Token {
	from := len(tokens)
	for word, rest := words.Name.Next(name); word != ""; word, rest = words.Name.Next(rest) {
		tokens = append(tokens, Token{Word: fold(word)})
	}
	kept := from
	for i := from; i < len(tokens); kept++ {
		var best match
		lexicon(english).longest(tokens[i:], 0, &best)
		tokens[kept] = Token{Word: tokens[i].Word, Tags: best.tags}
		i += max(best.length, 1)
	}
	return tokens[:kept]
}

// NameTags returns all the tags of a name's words.
func NameTags(name string) (tags Set) {
	var room [8]Token
	for _, token := range NameWords(room[:0], name) {
		tags = tags.With(token.Tags)
	}
	return tags
}
