package extract

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The index must not change which row of the table wins.
func TestTheFirstMatchingRowNamesTheClient(t *testing.T) {
	row := rapid.SampledFrom(patterns())
	rapid.Check(t, func(t *rapid.T) {
		var dirs []string
		var last pattern
		for _, last = range rapid.SliceOfN(row, 1, 3).Draw(t, "rows") {
			dirs = append(append(dirs, last.dirs...), rapid.SliceOfN(rapid.Just("src"), 0, 1).Draw(t, "between")...)
		}
		name := strings.ReplaceAll(last.name, "*", rapid.SampledFrom([]string{"", "a", "mcp"}).Draw(t, "star"))

		var want *client
		wantRoot := len(dirs)
		for _, p := range patterns() {
			if matched, _ := path.Match(p.name, name); matched && p.rootIn(dirs) >= 0 {
				want, wantRoot = p.client, p.rootIn(dirs)
				break
			}
		}
		if got, root := clientOf(append(dirs, name)); got != want || root != wantRoot {
			t.Fatalf("%q in %q: got %v at %d, want %v at %d", name, dirs, got, root, want, wantRoot)
		}
	})
}
