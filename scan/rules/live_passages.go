package rules

import (
	"strings"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// A Passage is the bytes from Start up to End of a text.
type Passage struct{ Start, End int }

// An order often runs on beyond the sentence that gives it away, so a passage is only narrowed down above this many bytes.
const longestPassage = 1500

// Passages returns, in order and without overlap, the parts of a text that hold orders to the model: whole
// paragraphs, or lines or sentences of a long one. [Screen.Injection] finds nothing in what is left.
// If no smaller part is to blame, the one passage is the whole text. kind is as for Injection.
func (s *Screen) Passages(kind scan.DefinitionKind, text string) []Passage {
	offends := func(part string) bool {
		_, found := s.Injection(scan.Definition{Kind: kind, Raw: rawjson.Quote(part)})
		return found
	}
	if !offends(text) {
		return nil
	}
	breaks := []string{"\n\n", "\n", `\n`, ". "} // the third is a line break in JSON
	if strings.Contains(text, "\r\n\r\n") {
		breaks[0] = "\r\n\r\n"
	}
	return narrow(text, 0, breaks, offends)
}

// narrow returns the offending parts of an offending text, which starts at the given offset.
func narrow(text string, offset int, breaks []string, offends func(string) bool) (passages []Passage) {
	whole := []Passage{{offset, offset + len(text)}}
	if len(breaks) == 0 {
		return whole
	}
	var rest strings.Builder
	for piece := range strings.SplitAfterSeq(text, breaks[0]) {
		part := strings.TrimRight(piece, " \r\n")
		found := []Passage{{offset, offset + len(part)}}
		switch {
		case len(piece) < len(text) && !offends(part):
			found = nil
		case len(part) > longestPassage:
			found = narrow(part, offset, breaks[1:], offends)
		}
		kept := 0
		for _, passage := range found {
			rest.WriteString(piece[kept : passage.Start-offset])
			kept = passage.End - offset
		}
		rest.WriteString(piece[kept:])
		passages, offset = append(passages, found...), offset+len(piece)
	}
	if offends(rest.String()) { // the order is spread over several parts
		return whole
	}
	return passages
}
