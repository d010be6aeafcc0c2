package pin

import (
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// compact writes v on one line, without spaces.
func (v *value) compact() []byte { return v.appendJSON(nil, false, 0) }

// readable writes v with spaces, and a line for each item of what is spread.
func (v *value) readable() []byte { return v.appendJSON(nil, true, 0) }

// appendJSON writes v as it would stand at the given level of indentation.
func (v *value) appendJSON(out []byte, spaced bool, level int) []byte {
	switch v.shape {
	case str:
		return appendString(out, v.text)
	case array:
		return append(v.appendItems(append(out, '['), spaced, level), ']')
	case object:
		return append(v.appendItems(append(out, '{'), spaced, level), '}')
	default:
		return append(out, v.text...)
	}
}

func (v *value) appendItems(out []byte, spaced bool, level int) []byte {
	spread, inner := spaced && v.spread && len(v.items) > 0, level
	if spread {
		inner++
	}
	for i := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if spread {
			out = appendNewline(out, inner)
		} else if spaced && i > 0 {
			out = append(out, ' ')
		}
		if v.shape == object {
			out = append(appendString(out, v.items[i].key), ':')
			if spaced {
				out = append(out, ' ')
			}
		}
		out = v.items[i].appendJSON(out, spaced, inner)
	}
	if spread {
		out = appendNewline(out, level)
	}
	return out
}

func appendNewline(out []byte, level int) []byte {
	out = append(out, '\n')
	for range level {
		out = append(out, "  "...)
	}
	return out
}

// appendString quotes text, with an escape for everything that a reviewer
// would not otherwise see.
func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for text != "" {
		r, size := nextRune(text)
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case visible(r):
			out = utf8.AppendRune(out, r)
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			out = fmt.Appendf(out, `\u%04x\u%04x`, high, low)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
		text = text[size:]
	}
	return append(out, '"')
}

// nextRune decodes UTF-8 and the lone surrogates of WTF-8.
func nextRune(text string) (r rune, size int) {
	if len(text) >= 3 && text[0] == 0xED && text[1]&0xE0 == 0xA0 && text[2]&0xC0 == 0x80 {
		return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}

func visible(r rune) bool {
	const brailleBlank = 0x2800
	return unicode.IsPrint(r) && r != brailleBlank &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
