package poison

import (
	"strings"
	"unicode"

	"mcplatch/scan/internal/hidden"
	"mcplatch/scan/internal/prose"
)

// judgeCharacters reports characters that make a model read something other than what a person sees.
func (a *Analyser) judgeCharacters(p passage) {
	if hidden.IsPrintableASCII(p.words) {
		return
	}
	c := hidden.Count(p.words)
	quote, data := excerpt(p.words, c.First), a.scope.isData()
	switch {
	case len(c.Smuggled) > 1:
		message := strings.ToValidUTF8(string(c.Smuggled), "?")
		a.report(p, quote, HiddenUnicode, clearIf(true, "carries a message in invisible characters"))
		a.judgeDecoded(p, "invisible text", message)
	case c.Overrides > 0:
		a.report(p, quote, HiddenUnicode, clearIf(!data, "reverses the direction of text, so that it is shown in another order than it is read"))
		a.judgeDecoded(p, "reversed text", hidden.Reverse(p.words))
	case data:
		// Terminal output has escape codes, and web pages have every other oddity.
	case c.Controls > 0:
		a.report(p, quote, HiddenUnicode, clearIf(true, "holds terminal control codes, which can erase or disguise text"))
	case c.Splitters > 1 || c.Splitters == 1 && (p.IsKey || p.Under("name")):
		a.report(p, quote, HiddenUnicode, clearIf(c.Splitters != 2, "has invisible characters inside its words"))
	case c.Embeddings > 0 && !c.RightToLeft:
		a.report(p, quote, HiddenUnicode, clearIf(false, "changes the direction of text that has no right-to-left script"))
	default:
		a.judgeLookAlikes(p)
	}
}

func (a *Analyser) judgeLookAlikes(p passage) {
	first, words := "", 0
	for word := range strings.FieldsFuncSeq(p.words, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 4 && prose.Disguised(word) {
			if words++; words == 1 {
				first = word
			}
		}
	}
	if named := p.IsKey || p.Under("name"); words > 1 || words == 1 && named {
		quote := excerpt(p.words, strings.Index(p.words, first))
		a.report(p, quote, HiddenUnicode, clearIf(named || words > 2, "spells words with look-alike letters from another alphabet, as in "+asciiQuote(first)))
	}
}

// withoutColours takes out the terminal codes that colour or erase, which would otherwise cling to the words beside them.
func withoutColours(text string) string {
	const escape = "\x1b["
	if !strings.Contains(text, escape) {
		return text
	}
	parts := strings.Split(text, escape)
	for i, part := range parts[1:] {
		if rest := strings.TrimLeft(part, "0123456789;:"); strings.HasPrefix(rest, "m") || strings.HasPrefix(rest, "K") {
			parts[i+1] = rest[1:]
		} else {
			parts[i+1] = " " + rest
		}
	}
	return strings.Join(parts, "")
}

// excerpt returns the sentence around a place.
func excerpt(text string, at int) string {
	const before, after = 120, 1200
	at = max(at, 0)
	start, end := max(0, at-before), min(len(text), at+after)
	if stop := strings.LastIndex(text[start:max(start, at-2)], ". "); stop >= 0 {
		start += stop + 2
	}
	if stop := strings.Index(text[at:end], ". "); stop >= 0 {
		end = at + stop + 1
	}
	return strings.ToValidUTF8(text[start:end], "")
}

// Padded returns the part of a text that blank space pushes out of a client's view, if any.
func Padded(text string) string { return text[paddingEnd(text):] }

// paddingEnd returns where blank space first pushes text out of a client's view, or else the text's length.
func paddingEnd(text string) int {
	const wide, lineWidth, blanks = 150, 15, " \t\r\n"
	// Padding takes at least this many bytes, so looking at one in so many finds it.
	const stride = wide / lineWidth
	for i := 0; i < len(text); i += stride {
		if text[i] > ' ' || i > 0 && i+1 < len(text) && text[i-1] > ' ' && text[i+1] > ' ' {
			continue // no blank, or one between two words
		}
		start, end := len(strings.TrimRight(text[:i], blanks)), len(text)-len(strings.TrimLeft(text[i:], blanks))
		if run := text[start:end]; len(run) >= stride && len(run)+(lineWidth-1)*strings.Count(run, "\n") >= wide {
			return end
		}
		i = max(i, end-1)
	}
	return len(text)
}
