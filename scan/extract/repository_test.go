package extract

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcplatch/scan"
)

func TestTheIndexHoldsEveryFileInFoldedOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var files []scan.File
		var want []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(rapid.SliceOf(rapid.StringMatching(`[aAbB_É/]{1,4}`)).Draw(t, "paths")))) {
			files, want = append(files, scan.File{Path: name}), append(want, fold(name))
		}
		slices.Sort(want)
		if !slices.EqualFunc(foldedIndex(files), want, func(e indexed, folded string) bool { return e.folded == folded && strings.EqualFold(e.Path, folded) }) {
			t.Fatalf("got %v, want %q", foldedIndex(files), want)
		}
	})
}
