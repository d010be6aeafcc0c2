package extract

import (
	"sort"
	"strings"
	"unicode/utf8"

	"mcplatch/scan"
)

const (
	longestSourceLine = 400
	columnStride      = 256
)

// A source turns byte offsets in a file into locations, at a cost that does
// not grow with the length of a line.
type source struct {
	path, text string
	lineStarts []int32
	runesAt    []int32 // how many characters precede each stride of bytes
}

func (s *source) index() {
	s.lineStarts = []int32{0}
	runes := int32(0)
	for i := range len(s.text) + 1 {
		if i%columnStride == 0 {
			s.runesAt = append(s.runesAt, runes)
		}
		if i == len(s.text) {
			break
		}
		if utf8.RuneStart(s.text[i]) {
			runes++
		}
		if s.text[i] == '\n' {
			s.lineStarts = append(s.lineStarts, int32(i+1))
		}
	}
}

func (s *source) runesBefore(offset int) int {
	runes := int(s.runesAt[offset/columnStride])
	for i := offset - offset%columnStride; i < offset; i++ {
		if utf8.RuneStart(s.text[i]) {
			runes++
		}
	}
	return runes
}

// locate describes the bytes from start to end, as far as they lie on one line.
func (s *source) locate(start, end int) scan.Location {
	if s.lineStarts == nil {
		s.index()
	}
	start = min(start, len(s.text))
	line := sort.Search(len(s.lineStarts), func(i int) bool { return int(s.lineStarts[i]) > start })
	lineStart, lineEnd := int(s.lineStarts[line-1]), len(s.text)
	if line < len(s.lineStarts) {
		lineEnd = int(s.lineStarts[line]) - 1
	}
	text := strings.TrimSuffix(s.text[lineStart:lineEnd], "\r")
	end = max(start, min(end, lineStart+len(text)))
	before := s.runesBefore(lineStart) - 1
	at := scan.Location{File: s.path, Line: line, Column: s.runesBefore(start) - before, EndColumn: s.runesBefore(end) - before}
	if len(text) <= longestSourceLine {
		at.Source = text
	}
	return at
}

// align maps each offset of decoded text to the raw text that it came from by
// dropping quotes, escapes and indentation. What cannot be matched nearby stays
// at the last place that could.
func align(decoded, raw string) []int32 {
	const reach = 8
	offsets := make([]int32, len(decoded)+1)
	at := 0
	for i := range len(decoded) {
		if c := decoded[i]; c > ' ' {
			for at < len(raw) && raw[at] <= ' ' {
				at++
			}
			next := at
			for passed := 0; next < len(raw) && next-at < longestSourceLine && raw[next] != c && passed < reach; next++ {
				if raw[next] > ' ' {
					passed++
				}
			}
			if next < len(raw) && raw[next] == c {
				offsets[i], at = int32(next), next+1
				continue
			}
		}
		offsets[i] = int32(at)
	}
	offsets[len(decoded)] = int32(at)
	return offsets
}
