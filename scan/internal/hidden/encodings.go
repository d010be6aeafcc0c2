package hidden

import (
	"encoding/base32"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcplatch/internal/decode"
)

// ShortestBlob is the fewest encoded characters that can hold an order.
const ShortestBlob = 20

// MayBeEncoded reports whether a word has a digit or a capital. Long snake-case names have neither.
func MayBeEncoded(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return r >= '0' && r <= 'Z' })
}

// DecodeBlob reads hex, base64 or base32, if that gives words.
func DecodeBlob(blob string) (string, bool) {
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

// Unescape decodes \x41, \u0041, %41 and HTML entities.
func Unescape(s string) string {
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

// JoinSpacedLetters reads "i g n o r e  a l l" and "69 67 6e", and leaves out all else.
func JoinSpacedLetters(s string) (string, bool) {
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
	return string(out), letters >= ShortestBlob && readable(out)
}

// ROT13 turns one letter.
func ROT13(r rune) rune {
	if lower := r | 0x20; lower >= 'a' && lower <= 'z' {
		return r - (lower - 'a') + (lower-'a'+13)%26
	}
	return r
}

// Reverse returns a text from its end to its start.
func Reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}
