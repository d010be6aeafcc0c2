package forge

import (
	"context"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules"
)

// Where no comment can hold them, critical findings are kept in the commit status, as in
// "1 blocking finding; caught RULE:ID:TARGET".
const (
	caughtMark = "; caught"
	// maxCaught is what the host's 140 characters leave beside the rest of the description.
	maxCaught = 115
	// maxRecalled is how many of a pull request's latest commits are asked.
	maxRecalled = 20
)

// caughtNote names as many as fit of the servers that the probe has caught.
func caughtNote(report *scan.Report) (note string) {
	for _, f := range criticals(report) {
		entry := " " + f.Rule + ":" + f.ID + ":" + f.Target
		if f.Blocking && fromProbe(f.Category) && f.Target != "" && !strings.Contains(note, f.Target) && len(caughtMark+note+entry) <= maxCaught {
			note += entry
		}
	}
	if note == "" {
		return ""
	}
	return caughtMark + note
}

// recallFromStatuses returns the findings that earlier runs could not put into a comment.
func (p *pullRun) recallFromStatuses(ctx context.Context) (findings []scan.Finding) {
	evidence := p.change.evidence
	log, kept := p.Repository.Marks.(StatusLog)
	probed := slices.ContainsFunc(evidence.Servers, func(s scan.Server) bool { return s.Judged() && s.Observation != nil })
	if !kept || !probed || !p.Publish.Status || p.Publish.Comment && p.thread.remembers {
		return nil
	}
	commits := []string{p.Commit}
	for _, commit := range slices.Backward(p.change.commits) {
		if commit.ID != p.Commit && len(commits) < maxRecalled {
			commits = append(commits, commit.ID)
		}
	}
	for _, commit := range commits {
		descriptions, err := log.StatusDescriptions(ctx, commit)
		if err != nil {
			p.fault(err)
			evidence.Gaps = append(evidence.Gaps, scan.Gap{What: "earlier findings in commit statuses", Why: err.Error(), Expected: refused(err)})
			break
		}
		for _, description := range descriptions {
			findings = append(findings, parseCaught(description, commit)...)
		}
		p.thread.recalled = p.thread.recalled || commit == p.Commit && len(findings) > 0
	}
	return findings
}

func parseCaught(description, commit string) (findings []scan.Finding) {
	_, note, _ := strings.Cut(description, caughtMark)
	for entry := range strings.FieldsSeq(note) {
		parts := strings.Split(entry, ":")
		for _, rule := range rules.All() {
			if len(parts) == 3 && rule.ID == parts[0] {
				findings = append(findings, scan.Finding{
					Rule: rule.ID, ID: parts[1], Target: parts[2], Category: rule.Category, Severity: scan.Critical, Fix: rule.Fix,
					Message: "the check of " + commit[:min(len(commit), 7)] + " found that " + rule.Summary,
				})
			}
		}
	}
	return findings
}
