package jsontree

import (
	"iter"

	"mcplatch/internal/rawjson"
)

// Comments yields the offset and text of each comment, without its line break.
// The text may be a part of a document, if it starts outside any string.
func Comments(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for p := (parser{text: text}); p.pos < len(text); {
			switch start := p.pos; {
			case text[start] == '"':
				p.quoted()
			case !p.skipComment():
				p.pos++
			case !yield(start, text[start:p.pos]):
				return
			}
		}
	}
}

// Standard turns a document into standard JSON by writing spaces over its
// comments and trailing commas, so that all else keeps its offset. A document
// with a fault is returned as it is.
func Standard(data []byte) []byte {
	text := string(data)
	if _, err := ParseString(text); err != nil {
		return data
	}
	out := []byte(text)
	for start, comment := range Comments(text) {
		for i := range len(comment) {
			out[start+i] = ' '
		}
	}
	var previous rawjson.Token
	for t := rawjson.Next(out, 0); t.Kind != rawjson.End; previous, t = t, rawjson.Next(out, t.After) {
		if previous.Kind == ',' && (t.Kind == ']' || t.Kind == '}') {
			out[previous.From] = ' '
		}
	}
	return out
}
