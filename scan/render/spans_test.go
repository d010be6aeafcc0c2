package render

import (
	"slices"
	"strings"
	"testing"
)

func TestSidesAreCutAroundTheChange(t *testing.T) {
	long := strings.Repeat("Sums it up. ", 250)
	was, is := Sides(long+"Keeps no copy.", long+"Keeps \x00{+every+} copy.")
	changed := func(spans []Span) []Span {
		return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return !s.Changed })
	}
	if got, want := slices.Concat(changed(was), changed(is)), []Span{{"no", true}, {"<U+0000>{+every+}", true}}; !slices.Equal(got, want) {
		t.Errorf("the changes are %v, want %v", got, want)
	}
	if lead := is[0].Text; !strings.HasPrefix(lead, "… ") || len(lead) > 100 {
		t.Errorf("what stayed is shown as %q", lead)
	}
}
