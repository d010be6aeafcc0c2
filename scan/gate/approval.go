package gate

import (
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// applyApproval sets the digest that a person may approve, and lifts the
// verdict if one has.
func applyApproval(report *scan.Report, evidence *scan.Evidence) {
	if evidence.Scope == "" || report.Verdict == scan.Pass || !approvable(report) {
		return
	}
	report.Digest = approvalDigest(report, evidence)
	i := slices.IndexFunc(evidence.Approvals, func(a scan.Approval) bool { return strings.EqualFold(a.Digest, report.Digest) })
	if i < 0 {
		return
	}
	report.Verdict, report.ApprovedBy = scan.Pass, evidence.Approvals[i].By
	for i := range report.Findings {
		if finding := &report.Findings[i]; finding.Blocking {
			finding.Waive(scan.Waiver{Kind: scan.WaivedByApproval, By: report.ApprovedBy})
		}
	}
}

// approvable is false for a critical finding, and for a gap behind which
// things could change without changing the digest.
func approvable(report *scan.Report) bool {
	return !slices.ContainsFunc(report.Findings, func(f scan.Finding) bool { return f.Blocking && f.Severity == scan.Critical }) &&
		!slices.ContainsFunc(report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected && gap.Subject == "" })
}

// approvalDigest covers what the approver was shown, and leaves out commits
// and lines so that an unrelated push keeps it.
func approvalDigest(report *scan.Report, evidence *scan.Evidence) string {
	var parts []string
	for _, finding := range report.Findings {
		if finding.Blocking {
			parts = append(parts, digest("finding", finding.ID, finding.Severity.String()))
		}
	}
	for _, subject := range evidence.Judged() {
		parts = append(parts, subjectDigest(subject))
	}
	for _, control := range evidence.Controls {
		parts = append(parts, digest("control", control.At.File, control.Digest))
	}
	for _, gap := range report.Unchecked {
		// The wording of a failure varies from run to run, and so does whether
		// history could be searched. Neither voids an approval.
		if gap.Subject != "" {
			parts = append(parts, digest("gap", gap.Subject, strconv.FormatBool(gap.Expected)))
		}
	}
	slices.Sort(parts)
	const hexDigits = 128 / 4
	return digest("mcplatch approval 1", evidence.Scope, digest(slices.Compact(parts)...))[:hexDigits]
}

// subjectDigest covers what a subject runs and says. Approvals that people have
// given hold it, so it stays the same for the same subject.
func subjectDigest(subject *scan.Subject) string {
	ref := subject.Ref
	if setting, ok := subject.Setting(); ok && len(ref.Fields)+len(ref.Launch.Files)+len(ref.Texts)+len(ref.Surroundings) == 1 {
		return digest("setting", setting.At.File, setting.Name, setting.Value) // the key is all that there is to it
	}
	parts := []string{subject.Kind.String(), ref.Identity, seenDigest(subject.Observation)}
	if surroundings := ref.SurroundingsDigest(); surroundings != scan.NoSurroundings {
		parts = append(parts, surroundings)
	}
	return digest(parts...)
}

func seenDigest(observation *scan.Observation) string {
	if observation == nil {
		return ""
	}
	var turned []scan.Definition
	for _, turn := range observation.Turns {
		if turn.After != nil {
			turned = append(turned, scan.Definition{Kind: turn.Kind, Name: turn.Name, Raw: turn.After})
		}
	}
	return pin.Digest(observation.Definitions) + pin.Digest(turned)
}
