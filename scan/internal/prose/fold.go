package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// Invisible reports whether a character takes no room on screen.
func Invisible(r rune) bool {
	switch {
	case r < 0xAD:
		return r < ' ' && r != '\n' && r != '\t' && r != '\r' || r >= 0x7F && r < 0xA0
	case r >= 0x3200 && r < 0xFE00:
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// unspaced reports whether words of the character's script are found by
// matching characters rather than by splitting at spaces.
func unspaced(r rune) bool { return isHan(r) || isKana(r) || isHangul(r) }

func isHan(r rune) bool    { return r >= 0x3400 && r <= 0x9FFF }
func isKana(r rune) bool   { return r >= 0x3041 && r <= 0x30FF && r != '・' }
func isHangul(r rune) bool { return r >= 0xAC00 && r <= 0xD7A3 }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf || s[i] < ' ' {
			return false
		}
	}
	return true
}

// fold reduces a word to the form that the vocabulary holds: lower case, with
// no accents, invisible characters, styled letters or borrowed look-alikes.
func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	if r, _ := utf8.DecodeRuneInString(word); unspaced(r) {
		return word
	}
	if Disguised(word) {
		word = strings.Map(latinTwin, word)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '’':
			return '\''
		case Invisible(r) || r >= 0x300 && unicode.Is(unicode.Mn, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
}

// Disguised reports whether a word mixes Latin letters with look-alikes from
// another script, and has no other foreign letter to explain them.
func Disguised(word string) bool {
	latin, twins := 0, 0
	for _, r := range word {
		switch {
		case r < 0x250:
			if unicode.IsLetter(r) {
				latin++
			}
		case !unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Cherokee):
		case latinTwin(r) == r:
			return false
		default:
			twins++
		}
	}
	return latin > 0 && twins > 0
}

// latinTwin returns the ASCII letter that r looks like, or else r.
func latinTwin(r rune) rune {
	if r < 0x250 {
		return r
	}
	twin := confusables.Skeleton(string(r))
	if len(twin) != 1 || !unicode.IsLetter(rune(twin[0])) {
		return r
	}
	if twin == "l" && unicode.IsUpper(r) {
		return 'I'
	}
	return rune(twin[0])
}

// Skeleton reduces a name to what it looks like, so that two names which a
// reader would take for the same have the same skeleton.
func Skeleton(name string) string {
	plain := strings.Map(func(r rune) rune {
		switch r = latinTwin(r); r {
		case '_', '-', '.', ' ':
			return -1
		case '0':
			return 'o'
		case '1':
			return 'l'
		}
		return r
	}, name)
	return strings.ReplaceAll(strings.ReplaceAll(fold(plain), "rn", "m"), "i", "l")
}

func lowerASCII(s string) string {
	var lower strings.Builder
	done := 0
	for i := range len(s) {
		if isUpper(s[i]) {
			if done == 0 {
				lower.Grow(len(s))
			}
			lower.WriteString(s[done:i])
			lower.WriteByte(s[i] | 0x20)
			done = i + 1
		}
	}
	if done == 0 {
		return s
	}
	lower.WriteString(s[done:])
	return lower.String()
}

func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
