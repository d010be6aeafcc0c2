package spell

import (
	"testing"

	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
)

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"", "", 0}, {"", "abc", 3}, {"kitten", "sitting", 3}, {"probe", "porbe", 1}, {"naïve", "naive", 1}} {
		if got := Distance(c.a, c.b); got != c.want {
			t.Errorf("Distance(%q, %q) = %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestDistanceIsSymmetricAndZeroOnlyForEquals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[abé]{0,6}`)
		a, b := word.Draw(t, "a"), word.Draw(t, "b")
		if d := Distance(a, b); d != Distance(b, a) || (d == 0) != (a == b) {
			t.Fatalf("Distance(%q, %q) = %d, and %d the other way", a, b, d, Distance(b, a))
		}
	})
}

func TestNearest(t *testing.T) {
	candidates := []string{"allow", "approvers", "fail-on", "preset", "probe", "suppressions"}
	for word, want := range map[string]string{
		"failOn": "fail-on", "fail_on": "fail-on", "prbe": "probe", "presets": "preset", "supressions": "suppressions",
		"allowlist": "allow", "suppress": "suppressions", "colour": "", "": "", "x": "",
	} {
		if got, ok := Nearest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v, want %q", word, got, ok, want)
		}
	}
}
