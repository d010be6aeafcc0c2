package enforce

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
)

func TestWindowsCoverATextAndOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.StringOfN(rapid.SampledFrom([]rune("aB3 .\n,é羊")), 1, 9, -1).Draw(t, "unit")
		text := strings.Repeat(unit, rapid.IntRange(0, 3*windowSize).Draw(t, "size")/len(unit))
		covered := 0
		for offset, window := range windows(text) {
			if offset > max(0, covered-windowOverlap) || len(window) > windowSize || !utf8.ValidString(window) || !strings.HasPrefix(text[offset:], window) {
				t.Fatalf("a window of %d at %d, after %d", len(window), offset, covered)
			}
			covered = offset + len(window)
		}
		if covered != len(text) {
			t.Fatalf("%d of %d bytes", covered, len(text))
		}
	})
}
