package render

import "strings"

// A Span is a stretch of a text that is compared with another.
type Span struct {
	Text    string `json:"text"`
	Changed bool   `json:"changed,omitempty"` // the other text lacks it
}

// Sides compares two texts word by word, and cuts each around its changes as the terminal report
// does. Hidden characters are revealed, and the spans are still to be escaped.
func Sides(before, after string) (was, is []Span) {
	const edge = "\x00" // a revealed text holds none
	mark := func(words []string) string {
		body, spaced := strings.CutSuffix(plain(words), " ")
		return when(body != "", edge+body+edge) + when(spaced, " ")
	}
	split := func(marked string) (spans []Span) {
		for i, part := range strings.Split(marked, edge) {
			if part != "" {
				spans = append(spans, Span{part, i%2 == 1})
			}
		}
		return spans
	}
	before, after = sides(before, after, mark, mark)
	return split(before), split(after)
}
