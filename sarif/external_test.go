//go:build external

package sarif

import (
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/internal/reporttest"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

func TestExternalSchema(t *testing.T) {
	validate := reporttest.Validator(t, external.Data(t, "github/schemas/sarif-schema-2.1.0.json"))
	reports := reporttest.Samples()
	reports["every rule"] = &scan.Report{Rules: rules.All()}
	for _, s := range append(reporttest.Syntax(), "") {
		reports[s] = reporttest.Foreign(s, scan.Fail)
	}
	for name, r := range reports {
		out, _ := write(t, r, Options{Version: "1.2.3"})
		if err := validate(out); err != nil {
			t.Errorf("%q: %v", name, err)
		}
	}
	if out, _ := write(t, reports["sleeper"], Options{}); validate(strings.ReplaceAll(out, `"error"`, `"grave"`)) == nil {
		t.Error("the schema accepts an unknown level")
	}
}
