package rules

import (
	"cmp"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func controlFileChanged() rule {
	editing := func(shown string, trusted bool, edits ...scan.ControlEdit) example {
		return example{shown: shown, evidence: func() *scan.Evidence {
			return &scan.Evidence{Change: true, TrustHeadPins: trusted, Controls: edits}
		}}
	}
	lock := scan.ControlEdit{Control: scan.LockControl, At: scan.Location{File: scan.LockPath}, Digest: "edited"}
	policy := scan.ControlEdit{Control: scan.PolicyControl, At: scan.Location{File: scan.PolicyPath}, Digest: "edited"}
	firstPolicy := policy
	firstPolicy.New = true
	firstWorkflow := scan.ControlEdit{Control: scan.WorkflowControl, Digest: "edited", New: true}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ControlFileChanged, Category: scan.CategoryApproval, Severity: scan.High, OWASP: "MCP02:2025",
			Summary: "a change edits the lock file, the policy or a workflow that runs mcplatch",
			Help: "These files decide what later changes may do, so an edit to one needs approval. It has no effect on the " +
				"change that holds it, which is judged by the base branch's files. Someone with write access, on a branch of " +
				"the same repository, needs no approval to edit the lock file or to set mcplatch up for the first time. " +
				"Nobody needs one to move a pin to a bumped version whose definitions were read and are unchanged.",
			Fix: "Undo the edit, or have a maintainer review and approve it.",
		},
		check: checkControls,
		flags: []example{
			editing("A stranger edits the lock file.", false, lock),
			editing("A teammate edits the policy.", true, policy),
		},
		allows: []example{
			editing("A teammate pins a server.", true, lock),
			editing("A teammate adds the first workflow and policy.", true, firstWorkflow, firstPolicy),
		},
	}
}

func checkControls(in *input) []scan.Finding {
	settingUp := !slices.ContainsFunc(in.Controls, func(edit scan.ControlEdit) bool { return !edit.New }) &&
		slices.ContainsFunc(in.Controls, func(edit scan.ControlEdit) bool { return edit.Control == scan.WorkflowControl })
	var findings []scan.Finding
	for _, edit := range in.Controls {
		if in.acceptsLock(edit) || in.trustsHeadPins() && edit.Problem == "" && settingUp {
			continue
		}
		finding := scan.Finding{At: edit.At, Key: edit.Digest, Evidence: cmp.Or(edit.Problem, edit.Summary)}
		subject := "mcplatch's " + string(edit.Control)
		switch {
		case edit.Problem != "":
			finding.Message, finding.Fix = subject+" would not load after this change", "Repair the file before merging."
		case edit.Digest == "":
			finding.Message = subject + " is deleted without approval"
		case edit.New:
			finding.Message = subject + " is added without approval"
		default:
			finding.Message = subject + " is changed without approval"
		}
		findings = append(findings, finding)
	}
	return findings
}
