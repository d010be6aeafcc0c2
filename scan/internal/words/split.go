// Package words splits names and sentences into words, and lists the verbs by
// which the scanner tells what a tool does.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says what counts as a word.
type Style uint8

// The styles, each with the words that it finds in "getHTTPStatus_v2".
const (
	// Letters takes runs of letters, and splits camelCase: get, http, status, v.
	Letters Style = iota
	// JoinedAcronyms is Letters, but an acronym stays with the word after it: get, httpstatus, v.
	JoinedAcronyms
	// Name splits only at spaces, ASCII camelCase and the marks _-./: so that a
	// digit or look-alike letter stays in the word it disguises: get, http, status, v2.
	Name
	// Running takes runs of letters and digits: gethttpstatus, v2. An invisible
	// character, or one of a script without spaces, is a word of its own.
	Running
)

// A class is the part that a character plays in a style.
type class uint8

const (
	separator class = iota
	lower
	upper
	caseless
	single // a word by itself
)

func (s Style) classOf(r rune) class {
	switch {
	case s == Running:
		return runningClass(r)
	case r >= 'a' && r <= 'z':
		return lower
	case r >= 'A' && r <= 'Z':
		return upper
	case s == Name:
		if r == '_' || r == ' ' || r == '-' || r == '.' || r == '/' || r == ':' {
			return separator
		}
		return caseless
	case !unicode.IsLetter(r):
		return separator
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	}
	return caseless
}

func runningClass(r rune) class {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Cf):
		return single
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return caseless
	}
	return separator
}

// Next returns the first word of a text as it is written, and the text after
// it. The word is empty if none is left.
func (s Style) Next(text string) (word, rest string) {
	start, previous := 0, separator
	for i, r := range text {
		current := s.classOf(r)
		switch {
		case previous == separator:
			start = i
		case current == separator, current == single, previous == single,
			current == upper && (previous == lower || previous == upper && s.endsAcronym(text[i:])):
			return text[start:i], text[i:]
		}
		previous = current
	}
	if previous == separator {
		return "", ""
	}
	return text[start:], ""
}

// endsAcronym reports whether the capital that opens a text starts a new word.
// It takes two small letters, since one is most often a plural, as in "URLs".
func (s Style) endsAcronym(text string) bool {
	for i := range 3 {
		r, size := utf8.DecodeRuneInString(text)
		if i > 0 && s.classOf(r) != lower {
			return false
		}
		text = text[size:]
	}
	return s != JoinedAcronyms
}

// Each yields the words of a text in lower case.
func (s Style) Each(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, rest := s.Next(text); word != "" && yield(strings.ToLower(word)); {
			word, rest = s.Next(rest)
		}
	}
}

// Split returns the words of a text in lower case.
func (s Style) Split(text string) []string { return slices.Collect(s.Each(text)) }

// SpellOut writes a name as plain words: "getHTTPStatus" and "get_http-status" both give "get http status".
func SpellOut(name string) string {
	spelt := make([]byte, 0, 64)
	for word := range Name.Each(name) {
		spelt = append(append(spelt, ' '), word...)
	}
	return string(spelt[min(1, len(spelt)):])
}
