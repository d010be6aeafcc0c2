package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

// Decide judges the evidence. It has no network or clock: the same evidence
// gives the same report.
func Decide(evidence *scan.Evidence, policy *policies.Policy) *scan.Report {
	report := listing(evidence)
	report.Change, report.Findings, report.Burst = evidence.Change, foldUnpinned(weigh(evidence, policy)), evidence.Burst
	report.Rules, report.ServersOnly = rulesOf(report.Findings), policy.ServersOnly
	report.Verdict = verdict(report)
	applyApproval(report, evidence)
	if report.Digest != "" && report.ApprovedBy == "" {
		report.Offers = offeredTools(evidence)
	}
	redact(report, evidence)
	return report
}

// Inventory reports the subjects in the evidence without judging them.
func Inventory(evidence *scan.Evidence) *scan.Report {
	report := listing(evidence)
	report.Verdict = verdict(report)
	redact(report, evidence)
	return report
}

func verdict(report *scan.Report) scan.Verdict {
	switch {
	case slices.ContainsFunc(report.Findings, func(f scan.Finding) bool { return f.Blocking }):
		return scan.Fail
	case slices.ContainsFunc(report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected }):
		return scan.Incomplete
	}
	return scan.Pass
}

// weigh runs the rules and applies the policy to what they find.
func weigh(evidence *scan.Evidence, policy *policies.Policy) []scan.Finding {
	via := map[[2]string][]string{}
	for _, subject := range evidence.Subjects() {
		if key := [2]string{subject.Ref.At.File, subject.Ref.Identity}; subject.Ref.Via != "" {
			via[key] = append(via[key], subject.Ref.Via)
		}
	}
	var findings []scan.Finding
	accepted := acceptancesIn(evidence, policy)
	for _, finding := range withRemembered(identify(rules.Check(evidence, policy)), evidence) {
		own := finding.Severity
		finding.Severity = policy.Severity(finding.Rule, finding.At.File, own)
		// A file that is loaded through a link is judged by the stricter of the two places.
		for _, link := range via[[2]string{finding.At.File, finding.Subject().Identity}] {
			finding.Severity = max(finding.Severity, policy.Severity(finding.Rule, link, own))
		}
		if finding.Severity == 0 {
			continue
		}
		if finding.Severity == scan.Critical {
			if server := serverOf(finding, evidence); server != nil {
				finding.Target = targetOf(server.Ref)
			}
		}
		if reason, ok := policy.Suppresses(finding.ID, evidence.Now); ok {
			finding.Waive(scan.Waiver{Kind: scan.WaivedBySuppression, Reason: reason})
		} else if reason, ok := accepted.cover(finding); ok {
			finding.Waive(scan.Waiver{Kind: scan.WaivedByAcceptance, Reason: reason})
		} else if last, ok := policy.Lapsed(finding.ID); ok {
			finding.Message += "; its suppression expired on " + last.Format(time.DateOnly)
		}
		finding.Blocking = finding.Waived == "" && finding.Severity >= policy.FailOn
		findings = append(findings, finding)
	}
	slices.SortStableFunc(findings, func(a, b scan.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	return findings
}

// identify gives each finding its id. The server's identity is part of it, so
// that a suppression does not pass to another server under the same name. For
// other subjects, a rule puts what it judged into the finding's key.
func identify(findings []scan.Finding) []scan.Finding {
	seen := map[string]int{}
	for i, f := range findings {
		id := digest(f.Rule, f.At.File, f.Server, f.Identity, f.Tool, f.Key)
		if seen[id]++; seen[id] > 1 {
			id = digest(id, strconv.Itoa(seen[id]))
		}
		findings[i].ID = id[:16]
	}
	return findings
}

// digest hashes a sequence of strings so that no two sequences collide.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func rulesOf(findings []scan.Finding) []scan.Rule {
	if len(findings) == 0 {
		return nil // and the rules need not be built
	}
	worst := map[string]scan.Severity{}
	for _, finding := range findings {
		worst[finding.Rule] = max(worst[finding.Rule], finding.Severity)
	}
	var used []scan.Rule
	for _, rule := range rules.All() {
		if rule.Severity = worst[rule.ID]; rule.Severity != 0 {
			used = append(used, rule)
		}
	}
	return used
}
