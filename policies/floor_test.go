package policies

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
	"mcplatch/scan"
)

const laxest = `
preset: audit
rules: {unapproved-server: off}
paths: {match: "**", rules: {unapproved-server: info}}
ignore: ["**"]
allow: {host: denied.example}
suppressions: {id: abc, reason: mine}
delegate: [ignore, suppressions]
approvers: [outsider]
trusted-bots: [1, 49699333, 29139614]
trust-head-pins: true
servers-only: true
approve-instructions: false
probe: {mode: off, docs: off, calls: 1, timeout: 1s, pause: 0s, long-pause: 0s, max-servers: 1, allow-hosts: [db.internal], sandbox: true, proxy: "http://proxy:1", ca-file: mine.pem}
packages: {enabled: false, min-age: 1m}
burst: {enabled: false, pull-requests: 100, window: 1m, owners: 100, repositories: 100, close: false}
proxy: {allow-tools: "*", deny-tools: [], risky-tools: [], safe-tools: "*", secret-tools: "*", max-result-kb: 65536, decoys: {name: a, description: b},
  on-drift: off, on-denied: off, on-risky: report, on-oversize: report, on-injection: off, on-secret: off}
`

func TestNoRouteLeadsBelowTheFloor(t *testing.T) {
	floor := mustParse(t, "preset: strict\napprovers: [ana]\ndeny: {host: denied.example}\nburst: {close: true}\nproxy: {allow-tools: a, deny-tools: b, risky-tools: c}")
	held := mustParse(t, laxest).AtLeast(floor)
	overridden, err := held.With(Overrides{FailOn: "never", Probe: "off", AllowHosts: []string{"localhost"}, Sandbox: true, Proxy: "http://proxy:2", CAFile: "x"})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []*Policy{held, overridden, mustParse(t, laxest).AtLeast(mustParse(t, laxest).AtLeast(floor)), held.AtLeast(nil), held.AtLeast(mustParse(t, "preset: default"))} {
		_, suppressed := p.Suppresses("abc", time.Time{})
		_, denied := p.Denies(remoteRef("https://denied.example"))
		if suppressed || !denied || p.Ignores(".mcp.json") || p.Allows(remoteRef("https://denied.example")) ||
			p.Severity("unapproved-server", ".mcp.json", scan.High) != scan.High || p.FailOn != scan.Medium {
			t.Errorf("a list or a severity goes below the floor: %+v", p)
		}
	}
	for _, p := range []*Policy{held, overridden} {
		if exported(p) != exported(floor) {
			t.Errorf("got  %s\nwant %s", exported(p), exported(floor))
		}
	}
}

// A new setting fails this test until the floor has a rule for it.
func TestTheFloorAnswersForEveryKey(t *testing.T) {
	floor := mustParse(t, "preset: strict\napprovers: [ana]\napprove-instructions: true\npackages: {enabled: true}\nburst: {close: true}\nproxy: {allow-tools: a, deny-tools: b, risky-tools: c}")
	overruled := mustParse(t, laxest).AtLeast(floor).Overruled()
	byMethod := []string{"version", "preset", "rules", "paths", "allow", "deny", "indicators", "delegate"}
	for _, key := range loaderKeys(t, "") {
		keys := []string{key}
		if len(schemaFile(t).Properties[key].Properties) > 0 {
			keys = nil
			for _, inner := range loaderKeys(t, key) {
				keys = append(keys, key+"."+inner)
			}
		}
		for _, key := range keys {
			if !slices.Contains(byMethod, key) && !slices.Contains(overruled, key) {
				t.Errorf("the floor lets the laxest %q stand", key)
			}
		}
	}
}

func TestARepositoryInheritsWhatItLeavesAlone(t *testing.T) {
	floor := mustParse(t, laxest+"indicators: {name: ours, hosts: bad.example}")
	p := defaults().AtLeast(floor)
	_, suppressed := p.Suppresses("abc", time.Time{})
	if exported(p) != exported(floor) || len(p.Overruled()) > 0 {
		t.Errorf("got  %s, overruled %v\nwant %s", exported(p), p.Overruled(), exported(floor))
	}
	if !suppressed || !p.Ignores("a") || !p.Allows(remoteRef("https://denied.example")) || len(p.Sightings(remoteRef("https://bad.example"))) != 1 {
		t.Error("a list of the floor's is lost")
	}
}

func TestARepositoryCanTighten(t *testing.T) {
	floor := mustParse(t, "preset: audit\napprovers: [ana, ben]\nprobe: {mode: off}\nrules: {version-bump: off}\ndelegate: suppressions")
	p := mustParse(t, `
fail-on: high
approvers: [Ben]
trusted-bots: []
probe: {mode: calls}
rules: {version-bump: high}
suppressions: {id: abc, reason: mine}
`).AtLeast(floor)
	_, suppressed := p.Suppresses("abc", time.Time{})
	if p.FailOn != scan.High || !reflect.DeepEqual(p.Approvers, []string{"Ben"}) || len(p.TrustedBots) > 0 || p.Probe.Mode != ProbeCalls ||
		p.Severity("version-bump", "a", scan.Low) != scan.High || !suppressed || len(p.Overruled()) > 0 {
		t.Errorf("got %s, overruled %v", exported(p), p.Overruled())
	}
}

func TestWhatTheFloorBlocksStaysBlocked(t *testing.T) {
	severities := []string{"info", "low", "medium", "high", "critical"}
	policy := rapid.Custom(func(t *rapid.T) string {
		var lines []string
		for _, line := range []struct {
			form    string
			choices []string
		}{
			{"preset: ?", presetNames}, {"fail-on: ?", append(severities, "never")}, {"probe: {mode: ?}", probeModes},
			{"rules: {version-bump: ?}", append(severities, "off")}, {"paths: {match: a, rules: {version-bump: ?}}", append(severities, "off")},
		} {
			if rapid.Bool().Draw(t, "stated") {
				lines = append(lines, strings.Replace(line.form, "?", rapid.SampledFrom(line.choices).Draw(t, "value"), 1))
			}
		}
		return strings.Join(lines, "\n")
	})
	rapid.Check(t, func(rt *rapid.T) {
		floor := mustParse(t, policy.Draw(rt, "floor"))
		p := mustParse(t, policy.Draw(rt, "own")).AtLeast(floor)
		for _, path := range []string{"a/x", "b/x"} {
			if p.Severity("version-bump", path, scan.Low) < floor.Severity("version-bump", path, scan.Low) {
				rt.Errorf("the severity at %s is below the floor's", path)
			}
		}
		if p.FailOn > floor.FailOn || greaterProbe(p.Probe.Mode, floor.Probe.Mode) != p.Probe.Mode || greaterProbe(p.Probe.Docs, floor.Probe.Docs) != p.Probe.Docs {
			rt.Errorf("%s is below %s", exported(p), exported(floor))
		}
	})
}
