// Package source turns byte offsets in a file into locations.
package source

import (
	"encoding/binary"
	"math/bits"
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
	s.lineStarts = make([]int32, 1, 1+strings.Count(s.Text, "\n"))
	s.runesAt = make([]int32, 0, 1+len(s.Text)/columnStride)
	start := 0
	for line := range strings.Lines(s.Text) {
		if start += len(line); strings.HasSuffix(line, "\n") {
			s.lineStarts = append(s.lineStarts, int32(start))
		}
	}
	runes := 0
	for start := 0; start <= len(s.Text); start += columnStride {
		s.runesAt = append(s.runesAt, int32(runes))
		runes += runeStarts(s.Text[start:min(start+columnStride, len(s.Text))])
	}
}

func (s *File) runesBefore(offset int) int {
	return int(s.runesAt[offset/columnStride]) + runeStarts(s.Text[offset-offset%columnStride:offset])
}

// runeStarts counts the characters that start in text, which may be cut anywhere.
func runeStarts(text string) int {
	const highBits = 0x8080808080808080
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64([]byte(text[:8]))
		count -= bits.OnesCount64(eight &^ (eight << 1) & highBits) // a byte that continues one starts with the bits 10
	}
	for i := range len(text) {
		if !utf8.RuneStart(text[i]) {
			count--
		}
	}
	return count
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
