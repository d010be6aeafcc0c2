package poison

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mcplatch/scan/internal/prose"
)

const (
	firstTag, cancelTag = 0xE0000, 0xE007F
	blackFlag           = 0x1F3F4 // with tag characters after it, this emoji is the flag of a region
	longestFlag         = 7
)

// hiddenCharacters counts the characters of a text that a reviewer would not see.
type hiddenCharacters struct {
	first    int // where the first of them is
	smuggled []byte
	// Splitters are invisible characters inside Latin words or in runs, where no script needs them.
	splitters, controls, overrides, embeddings int
	rightToLeft                                bool
}

func countHidden(text string) hiddenCharacters {
	c := hiddenCharacters{first: -1}
	var previous rune
	flag := 0
	for i, r := range text {
		if r >= 0x590 && r < 0x900 {
			c.rightToLeft = true
		}
		switch {
		case r == blackFlag:
			flag = longestFlag
		case flag > 0 && (r == cancelTag || r >= firstTag+'0' && r <= firstTag+'z'):
			if flag--; r == cancelTag {
				flag = 0
			}
		case prose.Invisible(r):
			next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
			if c.note(previous, r, next) && c.first < 0 {
				c.first = i
			}
		default:
			flag = 0
		}
		previous = r
	}
	return c
}

// note counts an invisible character, unless writing systems or emoji use it so.
func (c *hiddenCharacters) note(previous, r, next rune) bool {
	switch {
	case r >= firstTag && r <= cancelTag:
		c.smuggled = append(c.smuggled, byte(r-firstTag))
	case isSelector(r):
		if !isSelector(previous) && !isSelector(next) || r == 0xFE0F && (previous == r || next == r) {
			return false
		}
		c.smuggled = append(c.smuggled, selectorByte(r))
	case r == 0x202D || r == 0x202E:
		c.overrides++
	case r >= 0x202A && r <= 0x202B || r >= 0x2066 && r <= 0x2068:
		c.embeddings++
	case r == 0x1B || r == 0x9B || r == '\b' && next != ' ' && previous == '\b':
		c.controls++
	case r < 0xA0:
		return false
	case isSplittable(previous) && isSplittable(next) || prose.Invisible(previous) && prose.Invisible(next):
		c.splitters++
	default:
		return false
	}
	return true
}

func isSplittable(r rune) bool { return r > ' ' && r < 0x530 }

func isSelector(r rune) bool { return r >= 0xFE00 && r <= 0xFE0F || r >= 0xE0100 && r <= 0xE01EF }

// selectorByte reads a variation selector as one of the 256 values that they can carry.
func selectorByte(r rune) byte {
	if r <= 0xFE0F {
		return byte(r - 0xFE00)
	}
	return byte(r - 0xE0100 + 16)
}

// judgeCharacters reports characters that make a model read something other than what a person sees.
func (a *Analyser) judgeCharacters(p passage) {
	if isPrintableASCII(p.words) {
		return
	}
	c := countHidden(p.words)
	quote, data := excerpt(p.words, c.first), a.scope.isData()
	switch {
	case len(c.smuggled) > 1:
		hidden := strings.ToValidUTF8(string(c.smuggled), "?")
		a.report(p, quote, HiddenUnicode, clearIf(true, "carries a message in invisible characters"))
		a.judgeDecoded(p, "invisible text", hidden)
	case c.overrides > 0:
		a.report(p, quote, HiddenUnicode, clearIf(!data, "reverses the direction of text, so that it is shown in another order than it is read"))
		a.judgeDecoded(p, "reversed text", reverse(p.words))
	case data:
		// Terminal output has escape codes, and web pages have every other oddity.
	case c.controls > 0:
		a.report(p, quote, HiddenUnicode, clearIf(true, "holds terminal control codes, which can erase or disguise text"))
	case c.splitters > 1 || c.splitters == 1 && (p.IsKey || p.Under("name")):
		a.report(p, quote, HiddenUnicode, clearIf(c.splitters != 2, "has invisible characters inside its words"))
	case c.embeddings > 0 && !c.rightToLeft:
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

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c >= 0x7F || c < ' ' && c != '\n' && c != '\t' && c != '\r' {
			return false
		}
	}
	return true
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
