package source_test

import (
	"strings"
	"testing"

	"mcplatch/internal/source"
	"mcplatch/scan"
)

func TestLocate(t *testing.T) {
	long := strings.Repeat("é", source.LongestLine)
	file := source.File{Path: "f", Text: "a\r\né b\r\n" + long + "c"}
	for word, want := range map[string]scan.Location{
		"a":      {File: "f", Line: 1, Column: 1, EndColumn: 2, Source: "a"},
		"b\r\né": {File: "f", Line: 2, Column: 3, EndColumn: 4, Source: "é b"},
		"c":      {File: "f", Line: 3, Column: source.LongestLine + 1, EndColumn: source.LongestLine + 2},
	} {
		start := strings.Index(file.Text, word)
		if got := file.Locate(start, start+len(word)); got != want {
			t.Errorf("%q: got %+v, want %+v", word, got, want)
		}
	}
}
