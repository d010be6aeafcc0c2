package demo

import (
	"strings"
	"testing"
)

func TestDemoShowsTheTurnAndTheVerdict(t *testing.T) {
	var out strings.Builder
	if err := Run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{".mcp.json:4:", "after tool call 3", "[turned-poisonous]", "[unapproved-server]", "status 1"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the demo does not say %q:\n%s", want, &out)
		}
	}
	if strings.Count(out.String(), "critical:") != 1 || strings.Count(out.String(), "next:") != 1 {
		t.Errorf("the demo does not give one account, with one next step:\n%s", &out)
	}
}
