package policies

import (
	"testing"
	"time"

	"mcplatch/scan"
)

func TestSeverity(t *testing.T) {
	p := mustParse(t, `
paths:
  - {match: examples, rules: {floating-version: info}}
  - {match: "examples/*/prod.json", rules: {floating-version: critical}}
rules: {floating-version: high, unapproved-server: off}
preset: strict
`)
	for _, c := range []struct {
		rule, path string
		own, want  scan.Severity
	}{
		{"floating-version", ".mcp.json", scan.Low, scan.High},
		{"floating-version", "", scan.Low, scan.High},
		{"floating-version", "Examples/a/.mcp.json", scan.Low, scan.Info},
		{"floating-version", "examples/a/prod.json", scan.Low, scan.Critical},
		{"floating-version", "examples2/.mcp.json", scan.Low, scan.High},
		{"floating-version", "src/examples/.mcp.json", scan.Low, scan.High},
		{"version-bump", ".mcp.json", scan.Low, scan.Medium},
		{"unapproved-server", ".mcp.json", scan.High, 0},
		{"unapproved-server", ".mcp.json", scan.Critical, scan.Critical},
	} {
		if got := p.Severity(c.rule, c.path, c.own); got != c.want {
			t.Errorf("%s at %q is %v, want %v", c.rule, c.path, got, c.want)
		}
	}
}

func TestASuppressionHoldsThroughItsLastDay(t *testing.T) {
	p := mustParse(t, "suppressions:\n- {id: 00123e45, reason: ours, expires: 2027-03-31}")
	end := time.Date(2027, 4, 1, 0, 0, 0, 0, time.UTC)
	if reason, ok := p.Suppresses("00123e45", end.Add(-time.Second)); !ok || reason != "ours" {
		t.Errorf("on the last day: %q, %v", reason, ok)
	}
	if _, ok := p.Suppresses("00123e45", end); ok {
		t.Error("it holds after it has expired")
	}
	if _, ok := p.Suppresses("00123e46", time.Time{}); ok {
		t.Error("it holds for another id")
	}
}

func TestWith(t *testing.T) {
	p := mustParse(t, "probe: {mode: off, allow-hosts: [a]}")
	before := exported(p)
	if same, err := p.With(Overrides{AllowHosts: []string{""}}); err != nil || exported(same) != before {
		t.Errorf("empty overrides give %v, %v", same, err)
	}
	q, err := p.With(Overrides{FailOn: "Never", Probe: "calls", AllowHosts: []string{"127.0.0.1:8080"}})
	if err != nil || q.FailOn != Never || q.Probe.Mode != ProbeCalls || q.Probe.Docs != ProbeList || len(q.Probe.AllowHosts) != 2 {
		t.Errorf("got %+v, %v", q, err)
	}
	if off, _ := q.With(Overrides{Probe: "off"}); off.Probe.Docs != ProbeOff {
		t.Error("docs are probed with the probe off")
	}
	if exported(p) != before {
		t.Error("the original changed")
	}
	for _, bad := range []Overrides{{FailOn: "hgih"}, {Probe: "all"}, {AllowHosts: []string{"http://a"}}, {Proxy: "proxy"}} {
		if _, err := p.With(bad); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
