package render

import (
	"strings"
	"testing"

	"mcplatch/scan"
)

func TestRulesPageLinksToALongTextThatItAlreadyHas(t *testing.T) {
	long, short := strings.Repeat("Remove the server. ", 5)+"Then look again.", "Pin it."
	page := RulesPage([]scan.Rule{
		{ID: "first", Severity: scan.Low, Help: short, Fix: long},
		{ID: "second", Severity: scan.High, Help: short, Fix: long},
	})
	for text, want := range map[string]int{
		long: 1, short: 2, "**Fix:** See [first](#first).": 1,
		"- high: [second](#second)\n- low: [first](#first)\n": 1,
	} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q stands %d times, want %d:\n%s", text, got, want, page)
		}
	}
}
