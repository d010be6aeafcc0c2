// Package source turns byte offsets in a file into locations.
package source

import (
	"sort"
	"strings"
	"unicode/utf8"

	"mcplatch/scan"
)

// LongestLine is how many bytes a line may have and still be shown in a report.
const LongestLine = 400

const columnStride = 256

// A File locates offsets in its text, at a cost that does not grow with the
// length of a line. It is not safe for concurrent use.
type File struct {
	Path, Text string
	lineStarts []int32
	runesAt    []int32 // how many characters precede each stride of bytes
}

func (s *File) index() {
	s.lineStarts = []int32{0}
	runes := int32(0)
	for i := range len(s.Text) + 1 {
		if i%columnStride == 0 {
			s.runesAt = append(s.runesAt, runes)
		}
		if i == len(s.Text) {
			break
		}
		if utf8.RuneStart(s.Text[i]) {
			runes++
		}
		if s.Text[i] == '\n' {
			s.lineStarts = append(s.lineStarts, int32(i+1))
		}
	}
}

func (s *File) runesBefore(offset int) int {
	runes := int(s.runesAt[offset/columnStride])
	for i := offset - offset%columnStride; i < offset; i++ {
		if utf8.RuneStart(s.Text[i]) {
			runes++
		}
	}
	return runes
}

// Locate describes the bytes from start to end, as far as they lie on one line.
func (s *File) Locate(start, end int) scan.Location {
	if s.lineStarts == nil {
		s.index()
	}
	start = min(start, len(s.Text))
	line := sort.Search(len(s.lineStarts), func(i int) bool { return int(s.lineStarts[i]) > start })
	lineStart, lineEnd := int(s.lineStarts[line-1]), len(s.Text)
	if line < len(s.lineStarts) {
		lineEnd = int(s.lineStarts[line]) - 1
	}
	text := strings.TrimSuffix(s.Text[lineStart:lineEnd], "\r")
	end = max(start, min(end, lineStart+len(text)))
	before := s.runesBefore(lineStart) - 1
	at := scan.Location{File: s.Path, Line: line, Column: s.runesBefore(start) - before, EndColumn: s.runesBefore(end) - before}
	if len(text) <= LongestLine {
		at.Source = text
	}
	return at
}
