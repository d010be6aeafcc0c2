package gate

import (
	"cmp"
	"fmt"
	"slices"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// Acceptable returns, by id, the findings that a person may accept in a pin. Each has
// the acceptances that it takes, without a reason. Their texts are not redacted.
func Acceptable(evidence *scan.Evidence, policy *policies.Policy) map[string][]scan.Acceptance {
	acceptable := map[string][]scan.Acceptance{}
	if !policy.HonoursAcceptances() {
		return acceptable
	}
	for _, finding := range weigh(evidence, policy) {
		if !mayBeAccepted(finding) {
			continue
		}
		if server := serverOf(finding, evidence); server != nil {
			acceptable[finding.ID] = acceptancesFor(finding, server)
		}
	}
	return acceptable
}

// mayBeAccepted is true of a doubtful or high finding that a server's own text caused.
func mayBeAccepted(f scan.Finding) bool {
	aboutText := f.Category == scan.CategoryPoisoning && f.Definition.Kind != "" || f.Rule == ruleid.ChangedDuringProbe
	return aboutText && f.Severity >= scan.Medium && f.Severity < scan.Critical
}

// acceptancesFor covers every form that the definition took, as one finding stands for
// them all. A finding that names none counts the changes that are not shown one by one.
func acceptancesFor(f scan.Finding, server *scan.Server) (wanted []scan.Acceptance) {
	var texts []scan.Definition
	changed := f.Rule == ruleid.ChangedDuringProbe
	if !changed {
		texts = slices.Clip(server.Definitions())
	}
	for _, turn := range cmp.Or(server.Observation, &scan.Observation{}).Turns {
		if changed || turn.After != nil {
			texts = append(texts, scan.Definition{Kind: turn.Kind, Name: turn.Name, Raw: turn.After})
		}
	}
	for _, d := range texts {
		switch {
		case f.Definition.Kind != "" && (f.Definition.Kind != d.Kind || f.Definition.Name != d.Name):
		case d.Kind == scan.CallResult:
			return nil // the next call gives another text
		default:
			wanted = append(wanted, scan.Acceptance{Rule: f.Rule, Definition: d})
		}
	}
	return wanted
}

// acceptances holds, by identity, the servers whose pins accept findings.
type acceptances map[string]acceptingServer

type acceptingServer struct {
	*scan.Server
	accepted []scan.Acceptance
}

// acceptancesIn takes the change's own pin only from an author who may approve by pinning.
func acceptancesIn(evidence *scan.Evidence, policy *policies.Policy) acceptances {
	found := acceptances{}
	for i := range evidence.Servers {
		server := &evidence.Servers[i]
		p := server.TrustedPin()
		if server.HeadPin != nil && evidence.TrustHeadPins && policy.TrustHeadPins {
			p = server.HeadPin
		}
		if server.Judged() && p != nil && len(p.Accepted) > 0 && (p.Shared || policy.HonoursAcceptances()) {
			found[server.Ref.Identity] = acceptingServer{server, p.Accepted}
		}
	}
	return found
}

// cover reports whether a finding is accepted, and why.
func (a acceptances) cover(f scan.Finding) (reason string, ok bool) {
	server, accepts := a[f.Identity]
	if !accepts || !mayBeAccepted(f) {
		return "", false
	}
	reason, ok = pin.Accepts(server.accepted, acceptancesFor(f, server.Server))
	return shownReason(reason), ok
}

func shownReason(reason string) string { return text.Truncate(text.Redact(reason), 300) }

// summarizeAcceptances gives a line to each finding that a pin newly accepts.
func summarizeAcceptances(edit pinEdit) (lines []string) {
	if edit.after == nil {
		return nil
	}
	var before []scan.Acceptance
	if edit.before != nil {
		before = edit.before.Accepted
	}
	for _, a := range pin.Added(before, edit.after.Accepted) {
		what := string(a.Definition.Kind)
		if a.Definition.Name != "" {
			what += " " + quoted(a.Definition.Name)
		}
		lines = append(lines, fmt.Sprintf("accepts %s in %s of %s: %q", a.Rule, what, quoted(edit.after.Name), shownReason(a.Reason)))
	}
	return slices.Compact(lines)
}
