package render

import (
	"strings"
	"testing"

	"mcplatch/scan"
)

func TestRulesPageGroupsByCategoryAndPutsTheWorstFirst(t *testing.T) {
	page := RulesPage([]scan.Rule{
		{ID: "mild", Category: "drift", Severity: scan.Low, Summary: "it is mild"},
		{ID: "other", Category: "burst", Severity: scan.High, Summary: "it is apart"},
		{ID: "grave", Category: "drift", Severity: scan.High, Summary: "it is grave"},
	})
	rest := page
	for _, want := range []string{"Category: drift", "**high**", `id="grave"`, "**low**", `id="mild"`, "Category: burst", "**high**", `id="other"`} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order:\n%s", want, page)
		}
	}
}
