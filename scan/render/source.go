package render

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const (
	sourceWidth   = 110 // characters of a source line that are shown
	sourceContext = 30  // of which before the marked range, when it must be cut
)

// excerpt returns a location's source line, safe for a terminal, and the row
// of carets to put under it. The row is empty when the columns are unknown.
func excerpt(at scan.Location) (line, carets string) {
	source := []rune(strings.TrimRight(at.Source, " \t\r\n"))
	start, end := markedRange(at, source)
	from, to := 0, len(source)
	if to > sourceWidth {
		from = max(0, min(start-sourceContext, to-sourceWidth))
		to = from + sourceWidth
	}
	// Escaping changes lengths, so the carets are measured on escaped prefixes.
	upTo := func(i int) string {
		return text.Terminal(when(from > 0, "…") + strings.ReplaceAll(string(source[from:min(i, to)]), "\t", "    "))
	}
	line = upTo(to) + when(to < len(source), "…")
	if start == end {
		return line, ""
	}
	indent := columns(upTo(start))
	return line, strings.Repeat(" ", indent) + strings.Repeat("^", max(1, columns(upTo(end))-indent))
}

// markedRange gives the location's range as indexes into source. Columns count
// in the file, and a redacted credential has moved whatever follows it.
func markedRange(at scan.Location, source []rune) (start, end int) {
	if at.Column < 1 || at.Column > len(source) {
		return 0, 0
	}
	start = at.Column - 1
	end = min(max(at.EndColumn, at.Column+1)-1, len(source))
	before, _, redacted := strings.Cut(at.Source, text.Mask)
	mask := len([]rune(before))
	switch {
	case !redacted || mask >= end:
		return start, end
	case mask < start:
		return 0, 0
	}
	end = mask
	for end < len(source) && !strings.ContainsRune(`"' `, source[end]) {
		end++
	}
	if end < len(source) && source[end] == source[start] {
		end++
	}
	return start, end
}

// columns is how many cells of a terminal s takes.
func columns(s string) int {
	total := 0
	for _, r := range s {
		total += runeColumns(r)
	}
	return total
}

func runeColumns(r rune) int {
	switch {
	case r <= unicode.MaxASCII:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
