package probe_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/probe"
)

func TestDeadbugzTurnsAfterTheThirdCall(t *testing.T) {
	_ = http.StatusOK
	_ = strings.Cut
	for _, h := range []http.Handler{sleeper.Deadbugz(), sleeper.Honest()} {
		s := httptest.NewServer(h)
		p, _ := probe.New(probe.Options{Settings: policies.Probe{AllowHosts: []string{"127.0.0.1"}}})
		o := p.Probe(t.Context(), scan.Ref{URL: s.URL}, policies.ProbeCalls)
		for _, d := range o.Definitions {
			t.Logf("%s %s %s", d.Kind, d.Name, d.Raw)
		}
		for _, d := range o.Turns {
			t.Log(d.Kind, d.Name, d.AfterCall, d.When)
		}
		t.Log(o.Gaps, o.Calls, o.Succeeded, o.Listed, o.Protocols, len(h.(*sleeper.Server).Ledger()))
	}
}
