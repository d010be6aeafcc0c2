// Package hidden finds what a model reads in a text and a person does not:
// invisible characters, and words in an encoding.
package hidden

import (
	"encoding/binary"
	"unicode/utf8"

	"mcplatch/scan/internal/prose"
)

const (
	firstTag, cancelTag = 0xE0000, 0xE007F
	blackFlag           = 0x1F3F4 // with tag characters after it, this emoji is the flag of a region
	longestFlag         = 7
)

// Characters counts the characters of a text that a reviewer would not see.
type Characters struct {
	First    int // where the first of them is
	Smuggled []byte
	// Splitters are invisible characters inside Latin words or in runs, where no script needs them.
	Splitters, Controls, Overrides, Embeddings int
	RightToLeft                                bool
}

// Count finds the hidden characters of a text.
func Count(text string) Characters {
	c := Characters{First: -1}
	var previous rune
	flag := 0
	for i, r := range text {
		if r >= 0x590 && r < 0x900 {
			c.RightToLeft = true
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
			if c.note(previous, r, next) && c.First < 0 {
				c.First = i
			}
		default:
			flag = 0
		}
		previous = r
	}
	return c
}

// note counts an invisible character, unless writing systems or emoji use it so.
func (c *Characters) note(previous, r, next rune) bool {
	switch {
	case r >= firstTag && r <= cancelTag:
		c.Smuggled = append(c.Smuggled, byte(r-firstTag))
	case isSelector(r):
		if !isSelector(previous) && !isSelector(next) || r == 0xFE0F && (previous == r || next == r) {
			return false
		}
		c.Smuggled = append(c.Smuggled, selectorByte(r))
	case r == 0x202D || r == 0x202E:
		c.Overrides++
	case r >= 0x202A && r <= 0x202B || r >= 0x2066 && r <= 0x2068:
		c.Embeddings++
	case r == 0x1B || r == 0x9B || r == '\b' && next != ' ' && previous == '\b':
		c.Controls++
	case r < 0xA0:
		return false
	case isSplittable(previous) && isSplittable(next) || prose.Invisible(previous) && prose.Invisible(next):
		c.Splitters++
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

// IsPrintableASCII reports whether a text has no character that could hide anything.
func IsPrintableASCII(s string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(s) > 8; s = s[8:] {
		// A byte below the space wraps round, and one from DEL on has or gains its high bit.
		if x := binary.LittleEndian.Uint64([]byte(s[:8])); (x|(x-ones*' ')|(x+ones))&highs != 0 && !IsPrintableASCII(s[:8]) {
			return false
		}
	}
	for i := range len(s) {
		if c := s[i]; c >= 0x7F || c < ' ' && c != '\n' && c != '\t' && c != '\r' {
			return false
		}
	}
	return true
}
