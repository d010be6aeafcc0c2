package hidden

import (
	"strings"
	"testing"
)

func TestPaddingIsFoundWhereverItStarts(t *testing.T) {
	for start := range 300 {
		before := strings.Repeat("ab  c", 60)[:start] + "."
		for run, padded := range map[string]bool{
			strings.Repeat("\n", 99): false, strings.Repeat("\n", 100): true, strings.Repeat(" ", 1999): false, strings.Repeat(" ", 2000): true,
		} {
			want := -1
			if padded {
				want = len(before + run)
			}
			if got := AfterPadding(before + run + "x"); got != want || AfterPadding(before+run) >= 0 {
				t.Fatalf("%d blanks after %d bytes: got %d, want %d", len(run), len(before), got, want)
			}
		}
	}
}
