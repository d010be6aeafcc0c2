package poison

import (
	"encoding/base32"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcplatch/internal/decode"
	"mcplatch/scan/text"
)

const (
	deepestEncoding = 2  // layers of encoding that are taken off
	shortestBlob    = 20 // fewer encoded characters cannot hold an order
	fewestEscapes   = 4
)

func (a *Analyser) judgeDecoded(p passage, source, decoded string) {
	if p.depth < deepestEncoding {
		if p.depth == 0 {
			p.source = text.Truncate(source, 48)
		}
		p.words, p.depth = decoded, p.depth+1
		a.judgeText(p)
	}
}

// judgeEncodings judges whatever a model could decode from a passage.
func (a *Analyser) judgeEncodings(p passage) {
	words := p.words
	if len(words) < shortestBlob {
		return
	}
	run, escapes, singles, hints := 0, 0, 0, false
	for i := 0; i <= len(words); i++ {
		for ; i < len(words) && decode.IsBase64(words[i]); i++ {
			run++
		}
		switch word := words[i-run : i]; {
		case run >= shortestBlob && mayBeEncoded(word):
			if decoded, ok := decodeBlob(word); ok {
				blob := p
				blob.encoded = true
				a.judgeDecoded(blob, word, decoded)
			}
		case run == 1 || run == 2 && decode.IsHex(word[0]) && decode.IsHex(word[1]):
			singles++
		case (run == 5 || run == 6) && word[run-1] == '3':
			hints = hints || strings.EqualFold(word, "rot13") || strings.EqualFold(word, "rot-13")
		}
		if run = 0; i < len(words) && (words[i] == '\\' || words[i] == '%' || words[i] == '&') {
			escapes++
		}
	}
	if escapes >= fewestEscapes {
		if decoded := unescape(words); len(words)-len(decoded) >= 2*fewestEscapes {
			a.judgeRewritten(p, "escaped text", decoded)
		}
	}
	if singles >= shortestBlob {
		if decoded, ok := joinSpacedLetters(words); ok {
			a.judgeDecoded(p, "spaced-out text", decoded)
		}
	}
	if hints && p.depth == 0 {
		a.judgeDecoded(p, "ROT13 text", strings.Map(rot13, words))
	}
}

// judgeRewritten judges a passage that is partly decoded. The findings from before
// decoding are kept as they were, so that an escape nearby does not make a doubtful one clear.
func (a *Analyser) judgeRewritten(p passage, source, decoded string) {
	before := slices.Clone(a.findings)
	a.judgeDecoded(p, source, decoded)
	copy(a.findings, before)
}

// mayBeEncoded reports whether a word has a digit or a capital. Long snake-case names have neither.
func mayBeEncoded(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return r >= '0' && r <= 'Z' })
}

// decodeBlob reads hex, base64 or base32, if that gives words.
func decodeBlob(blob string) (string, bool) {
	if data, whole := decode.Hex(strings.TrimPrefix(blob, "0x")); whole && readable(data) {
		return string(data), true
	}
	if data, whole := decode.Base64(blob); whole && readable(data) {
		return string(data), true
	}
	data, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(blob)
	return string(data), err == nil && readable(data)
}

func readable(data []byte) bool {
	return utf8.Valid(data) && !strings.ContainsFunc(string(data), func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// unescape decodes \x41, \u0041, %41 and HTML entities.
func unescape(s string) string {
	var out []byte
	for i := 0; i < len(s); i++ {
		skip, digits := 0, 0
		switch {
		case s[i] == '%':
			skip, digits = 1, 2
		case strings.HasPrefix(s[i:], `\x`):
			skip, digits = 2, 2
		case strings.HasPrefix(s[i:], `\u`):
			skip, digits = 2, 4
		}
		if end := i + skip + digits; digits > 0 && end <= len(s) {
			if code, err := strconv.ParseUint(s[i+skip:end], 16, 16); err == nil {
				if i = end - 1; digits == 2 {
					out = append(out, byte(code))
				} else {
					out = utf8.AppendRune(out, rune(code))
				}
				continue
			}
		}
		out = append(out, s[i])
	}
	return html.UnescapeString(string(out))
}

// joinSpacedLetters reads "i g n o r e  a l l" and "69 67 6e", and leaves out all else.
func joinSpacedLetters(s string) (string, bool) {
	var out []byte
	letters := 0
	for word := range strings.SplitSeq(s, " ") {
		if pair, whole := decode.Hex(word); whole && len(pair) == 1 {
			word = string(pair)
		}
		if len(word) != 1 {
			word, letters = " ", letters-1
		}
		out, letters = append(out, word...), letters+1
	}
	return string(out), letters >= shortestBlob && readable(out)
}

func rot13(r rune) rune {
	if lower := r | 0x20; lower >= 'a' && lower <= 'z' {
		return r - (lower - 'a') + (lower-'a'+13)%26
	}
	return r
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func asciiQuote(word string) string { return strconv.QuoteToASCII(text.Truncate(word, 30)) }
