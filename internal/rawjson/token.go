package rawjson

import "iter"

// A Kind is a sort of token. That of a bracket or comma is the character itself.
type Kind byte

// The other kinds.
const (
	End    Kind = 0   // no token is left
	String Kind = '"' // a key or a value
	Bare   Kind = 'b' // a number, true, false or null
)

// A Token is a bracket, comma or scalar.
type Token struct {
	Kind Kind
	// From and To bound its text. For a string that is what lies between the
	// quotes, with escapes still in it.
	From, To int
	After    int // where to look for the next token
}

// Next returns the first token at or after an offset, skipping space and colons.
// It checks nothing and keeps no stack, so it reads any depth, and finds the
// strings even in malformed text.
func Next(data []byte, i int) Token {
	for ; i < len(data); i++ {
		switch c := data[i]; c {
		case ' ', '\n', '\t', '\r', ':':
		case '{', '}', '[', ']', ',':
			return Token{Kind(c), i, i + 1, i + 1}
		case '"':
			end := closingQuote(data, i+1)
			return Token{String, i + 1, end, min(end+1, len(data))}
		default:
			end := i + 1
			for end < len(data) && !endsBare(data[end]) {
				end++
			}
			return Token{Bare, i, end, end}
		}
	}
	return Token{End, i, i, i}
}

func endsBare(c byte) bool {
	switch c {
	case ',', ']', '}', ' ', '\n', '\t', '\r', '"':
		return true
	}
	return false
}

// closingQuote returns the length of data if the string is never closed.
func closingQuote(data []byte, i int) int {
	for i = skipPlain(data, i); i < len(data) && data[i] != '"'; i = skipPlain(data, i+1) {
		if data[i] == '\\' {
			i++
		}
	}
	return min(i, len(data))
}

// Strings yields every key and string at any depth, decoded. It skips those
// that are written in fewer than shortest bytes, which saves copying them.
func Strings(raw []byte, shortest int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for t := Next(raw, 0); t.Kind != End; t = Next(raw, t.After) {
			if t.Kind == String && t.To-t.From >= shortest && !yield(Unescape(string(raw[t.From:t.To]))) {
				return
			}
		}
	}
}
