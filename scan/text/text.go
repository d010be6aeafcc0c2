// Package text makes foreign text safe to show: it reveals hidden characters,
// disarms whatever a terminal, a CI runner or a Markdown renderer would act
// on, and takes out credentials.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal returns s as one inert line for terminals and runner logs. Line
// breaks show as \n and \r, hidden characters as [Reveal] shows them, and a
// backslash breaks up anything that a CI runner would take for a command.
func Terminal(s string) string {
	s = Reveal(s)
	s = strings.ReplaceAll(s, "\t", " ")
	s = strings.ReplaceAll(s, "\n", `\n`)
	s = strings.ReplaceAll(s, "\r", `\r`)
	s = strings.ReplaceAll(s, "##[", `##\[`)
	s = strings.ReplaceAll(s, "##vso[", `##vso\[`)
	if !strings.Contains(s, "::") {
		return s
	}
	// A runner reads "::" only at the start of a line, but any word may end up there.
	var out strings.Builder
	wordStart := true
	for i, r := range s {
		out.WriteRune(r)
		if wordStart && strings.HasPrefix(s[i:], "::") {
			out.WriteByte('\\')
		}
		wordStart = unicode.IsSpace(r)
	}
	return out.String()
}

// Reveal makes hidden characters visible, as in <U+200B>. A run of one
// character is counted, and text in Unicode tag characters is spelt out. Tabs
// and line breaks stay, as do the joiners that emoji and some scripts need.
func Reveal(s string) string {
	if isPlain(s) {
		return s
	}
	var out strings.Builder
	previous := ' '
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "<0x%02X>", s[0])
		case isTag(r):
			size = spellTags(&out, s)
		case Hidden(r) && !joins(previous, r, s[size:]):
			rest := strings.TrimLeft(s, s[:size])
			fmt.Fprintf(&out, "<U+%04X", r)
			if count := (len(s) - len(rest)) / size; count > 1 {
				fmt.Fprintf(&out, " x%d", count)
			}
			out.WriteByte('>')
			size = len(s) - len(rest)
		default:
			out.WriteString(s[:size])
			if r == emojiStyle && isEmoji(previous) && strings.HasPrefix(s[size:], "\u200d") {
				r = previous // a joiner may follow a styled emoji
			}
		}
		previous, s = r, s[size:]
	}
	return out.String()
}

func isPlain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c > '~' || c < ' ' && c != '\n' && c != '\t' && c != '\r' {
			return false
		}
	}
	return true
}

// Hidden reports whether r draws nothing or steers the display: controls other
// than tab and line breaks, format characters, fillers and private use.
func Hidden(r rune) bool {
	if r <= '~' {
		return r < ' ' && r != '\n' && r != '\t' && r != '\r'
	}
	const blankBraille = 0x2800
	return r == blankBraille || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

const (
	tagBase    = 0xE0000
	nonJoiner  = 0x200C
	joiner     = 0x200D
	emojiStyle = 0xFE0F
)

func isTag(r rune) bool { return r >= tagBase+' ' && r <= tagBase+'~' }

// spellTags writes out the run of tag characters that starts s, and returns its length.
func spellTags(out *strings.Builder, s string) int {
	rest := strings.TrimLeftFunc(s, isTag)
	out.WriteString("<hidden: ")
	for _, r := range s[:len(s)-len(rest)] {
		out.WriteRune(r - tagBase)
	}
	out.WriteByte('>')
	return len(s) - len(rest)
}

func isEmoji(r rune) bool {
	return r > 0x2000 && !Hidden(r) && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sk)
}

// joins reports whether r is a joiner that the characters around it need, as in
// an emoji.
func joins(previous, r rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	joining := func(r rune) bool { // Arabic to Sinhala
		return r >= 0x0600 && r <= 0x0DFF && (unicode.IsLetter(r) || unicode.IsMark(r))
	}
	switch r {
	case emojiStyle:
		return isEmoji(previous)
	case joiner:
		return isEmoji(previous) && isEmoji(next) || joining(previous) && joining(next)
	case nonJoiner:
		return joining(previous) && joining(next)
	}
	return false
}

// Truncate shortens s to at most that many characters, the last of which is then "…".
func Truncate(s string, runes int) string {
	if runes <= 0 {
		return ""
	}
	count, cut := 0, 0
	for i := range s {
		if count == runes {
			return s[:cut] + "…"
		}
		count, cut = count+1, i
	}
	return s
}

// Line makes s one short line, still to be escaped: hidden characters are
// revealed, white space is collapsed, and the result is truncated.
func Line(s string, runes int) string {
	return Truncate(strings.Join(strings.Fields(Reveal(s)), " "), runes)
}

// IsPlainName reports whether name can stand unquoted in a command that people
// paste: no shell reads anything into it, and it is no flag.
func IsPlainName(name string) bool {
	const longest = 100
	plain := func(c byte) bool { return isWord(c) || c == '.' || c == '/' || c == ':' }
	return name != "" && len(name) <= longest && name[0] != '-' && skip(name, 0, plain) == len(name)
}

// Plural counts a regular English noun: "1 server", "2 servers", "3 repositories".
func Plural(n int, noun string) string {
	stem, endsInY := strings.CutSuffix(noun, "y")
	switch {
	case n == 1:
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		noun = stem + "ies"
	case hasAnySuffix(noun, "s", "x", "ch", "sh"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }

// skip returns the first index from i on whose byte is not in the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}
