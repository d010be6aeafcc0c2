package rules

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
)

func TestEveryRuleHoldsToItsExamples(t *testing.T) {
	for _, r := range all() {
		t.Run(r.ID, func(t *testing.T) {
			if len(r.flags) == 0 || len(r.allows) == 0 {
				t.Fatal("a rule needs examples of both kinds")
			}
			for _, e := range r.flags {
				if !reports(t, r, e) {
					t.Errorf("does not flag: %s", e.shown)
				}
			}
			for _, e := range r.allows {
				if reports(t, r, e) {
					t.Errorf("flags: %s", e.shown)
				}
			}
		})
	}
}

func reports(t *testing.T, r rule, e example) bool {
	t.Helper()
	policy, _ := policies.Preset("default")
	if e.policy != "" {
		var err error
		if policy, err = policies.Parse("example", []byte(e.policy), nil); err != nil {
			t.Fatal(err)
		}
	}
	return slices.ContainsFunc(Check(e.evidence(), policy), func(f scan.Finding) bool { return f.Rule == r.ID })
}

func TestEveryRuleIsDescribed(t *testing.T) {
	kebab, owasp := regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`), regexp.MustCompile(`^MCP(0[1-9]|10):2025$`)
	seen := map[string]bool{}
	for _, r := range All() {
		if !kebab.MatchString(r.ID) || seen[r.ID] {
			t.Errorf("id %q is not kebab-case, or is taken", r.ID)
		}
		seen[r.ID] = true
		if !owasp.MatchString(r.OWASP) || r.Category == "" || r.Severity == 0 || r.Help == "" {
			t.Errorf("%s lacks an OWASP id, category, severity or help", r.ID)
		}
		if r.Summary == "" || strings.HasSuffix(r.Summary, ".") || !strings.HasSuffix(r.Fix, ".") {
			t.Errorf("%s: a summary has no full stop, and a fix has one", r.ID)
		}
	}
}
