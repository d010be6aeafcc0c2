package enforce

import (
	"encoding/base64"
	"encoding/json"
	"iter"
	"strings"
	"unicode/utf8"

	"mcplatch/internal/decode"
	"mcplatch/internal/rawjson"
)

// The rules need some fifty times the memory of the text that they read. So a
// long text is read in windows, which overlap by more than any order is long.
const (
	windowSize    = 128 << 10
	windowOverlap = 4 << 10
)

// pieces yields a message whole if it is small, and otherwise its strings, as
// arrays of about a window's size. A piece is valid until the next.
func pieces(raw json.RawMessage) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		if len(raw) <= windowSize {
			yield(raw)
			return
		}
		piece := []byte{'['}
		for s := range rawjson.Strings(raw, 1) {
			if len(s) > windowSize { // a window could end within a character, and then not decode to text
				if decoded, err := base64.StdEncoding.DecodeString(s); err == nil && utf8.Valid(decoded) {
					s = string(decoded)
				}
			}
			for _, window := range windows(s) {
				piece = append(append(piece, rawjson.Quote(window)...), ',')
				if len(piece) < windowSize/2 {
					continue
				}
				if piece[len(piece)-1] = ']'; !yield(piece) {
					return
				}
				piece = piece[:1]
			}
		}
		yield(append(piece, `""]`...))
	}
}

// windows yields the overlapping parts of a text, each with its offset.
func windows(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for len(text)-start > windowSize {
			rest := text[start:]
			end := breakBefore(rest, windowSize)
			if !yield(start, rest[:end]) {
				return
			}
			start += breakBefore(rest, end-windowOverlap)
		}
		yield(start, text[start:])
	}
}

// breakBefore returns a place shortly before limit at which a cut changes the
// meaning least. Base64 is cut between groups, so that both sides still decode.
func breakBefore(text string, limit int) int {
	from := limit - windowOverlap
	for _, gap := range [...]string{"\n\n", ". ", "\n", " "} {
		if i := strings.LastIndex(text[from:limit], gap); i >= 0 {
			return from + i + len(gap)
		}
	}
	for !utf8.RuneStart(text[limit]) && limit > from {
		limit--
	}
	run := 0
	for run < limit && decode.IsBase64(text[limit-run-1]) {
		run++
	}
	return limit - run%4
}
