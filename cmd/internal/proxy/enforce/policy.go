package enforce

import (
	"fmt"
	"slices"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/rules"
)

// A serverPolicy is the policy as it applies to one server.
type serverPolicy struct {
	policies.Proxy
	whole  *policies.Policy
	server string
	file   string // where the user usually changes it, for messages
}

func policyFile(pins *Pins) string {
	if pins.path != "" {
		return "the policy (usually " + scan.PolicyPath + ")"
	}
	return "the policy (usually mcplatch/policy.yml in their config directory)"
}

func (p *serverPolicy) denies(tool string) bool {
	allowed := p.AllowTools
	return p.DenyTools.Match(p.server, tool) || len(allowed) > 0 && !allowed.Match(p.server, tool)
}

// riskOf says why calling a tool needs consent, or returns "".
func (p *serverPolicy) riskOf(screen *rules.Screen, tool scan.Definition) string {
	switch {
	case p.OnRisky == policies.ActionOff:
		return ""
	case p.RiskyTools.Match(p.server, tool.Name):
		return "is listed as risky"
	case p.SafeTools.Match(p.server, tool.Name):
		return ""
	}
	return screen.Risk(tool)
}

// judgeFirstListing judges a first listing as `mcplatch inspect` would. It
// returns a fault or nil for each definition.
func (p *serverPolicy) judgeFirstListing(definitions []scan.Definition) []*incident.Record {
	faults := make([]*incident.Record, len(definitions))
	for i, d := range definitions {
		definitions[i].At = scan.Location{File: "listing", Line: i + 1} // a finding's line then names its definition
		if rpc.HasMiscased(d.Raw, "name") {
			faults[i] = &incident.Record{Kind: incident.Poisoning, Name: d.Name, Message: "a definition has a second name, under a key in another letter case"}
		}
	}
	server := scan.Server{
		Ref: scan.Ref{Name: p.server, Kind: scan.KindConfig}, Status: scan.Present, Inspected: true, Alone: true,
		Observation: &scan.Observation{Definitions: definitions, Listed: true},
	}
	report := gate.Decide(&scan.Evidence{Servers: []scan.Server{server}, Now: time.Now()}, p.whole)
	for _, f := range slices.Backward(report.Findings) { // so that the most severe stays
		i := f.At.Line - 1
		if i < 0 || f.Waiver.Kind != 0 {
			continue
		}
		fault := &incident.Record{Kind: incident.Poisoning, Name: definitions[i].Name, Message: fmt.Sprintf("%s [%s]", f.Message, f.Rule), Evidence: f.Evidence}
		if f.Severity >= min(p.whole.FailOn, scan.High) {
			faults[i] = fault
		} else if f.Category == scan.CategoryPoisoning && f.Severity >= scan.Medium && faults[i] == nil {
			faults[i], fault.Outcome = fault, incident.Reported // doubtful wording is not withheld
		}
	}
	return faults
}
