package rawjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape decodes the text between a string's quotes. Text without escapes is
// returned as it is. Otherwise half a surrogate pair and invalid UTF-8 become
// U+FFFD, as in encoding/json, and an unknown escape stays as written.
func Unescape(body string) string {
	if strings.IndexByte(body, '\\') < 0 {
		return body
	}
	return unescape(body, false)
}

// UnescapeWTF8 decodes as JavaScript does, so that two strings which a client
// tells apart stay different: half a surrogate pair is kept, in the three bytes
// that WTF-8 gives it. Invalid UTF-8 always becomes U+FFFD.
func UnescapeWTF8(body string) string { return unescape(body, true) }

func unescape(body string, keepSurrogates bool) string {
	if !utf8.ValidString(body) {
		body = string([]rune(body))
	}
	plain := strings.IndexByte(body, '\\')
	if plain < 0 {
		return body
	}
	var text strings.Builder
	text.Grow(len(body))
	for ; plain >= 0; plain = strings.IndexByte(body, '\\') {
		text.WriteString(body[:plain])
		r, size := DecodeEscape(body[plain:])
		if keepSurrogates && utf16.IsSurrogate(r) {
			text.Write([]byte{0xED, 0x80 | byte(r>>6)&0x3F, 0x80 | byte(r)&0x3F})
		} else {
			text.WriteRune(r)
		}
		body = body[plain+size:]
	}
	text.WriteString(body)
	return text.String()
}

// DecodeEscape reads the escape that text starts with. A surrogate pair is one
// escape. An unknown escape is read as a plain backslash, of size 1.
func DecodeEscape(text string) (r rune, size int) {
	if first, ok := codeUnit(text); ok {
		if second, ok := codeUnit(text[6:]); ok && utf16.DecodeRune(first, second) != utf8.RuneError {
			return utf16.DecodeRune(first, second), 12
		}
		return first, 6
	}
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	return '\\', 1
}

func codeUnit(text string) (rune, bool) {
	if len(text) < 6 || text[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}
