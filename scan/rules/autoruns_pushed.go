package rules

import (
	"fmt"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// reportsPush is true where pushed-autorun tells of an autorun, so that changed-autorun need not.
func (in *input) reportsPush(autorun *scan.Subject) bool {
	return in.Pushed[autorun.ID()] != "" && in.policy.Severity(ruleid.PushedAutorun, autorun.Ref.At.File, scan.High) >= scan.High
}

func pushedAutorun() rule {
	pushed := formatHook("A commit with `[skip ci]` adds a hook straight to the default branch.", scan.Present, func(*scan.Subject) {})
	tree := pushed.evidence
	pushed.evidence = func() *scan.Evidence {
		evidence := tree()
		evidence.Pushed = map[scan.SubjectID]string{evidence.Others[0].ID(): "3f2a9c1"}
		return evidence
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PushedAutorun, Category: scan.CategoryApproval, Severity: scan.High, OWASP: commandExecution,
			Summary: "code that runs unasked reached the default branch without a pull request",
			Help: "Worms push hooks and tasks with stolen tokens, so that no check sees them. The drift watch and the App look up the commit that brought each autorun. " +
				"They pass over what the repository had on its first day with mcplatch, and what came through a pull request.",
			Fix: "If nobody meant to push this, revert the commit and replace its author's credentials. Otherwise run `mcplatch pin`.",
		},
		check: func(in *input) (findings []scan.Finding) {
			for _, autorun := range in.ofKind(scan.AutorunSubject) {
				commit := in.Pushed[autorun.ID()]
				if commit == "" || autorun.Pin == nil && !in.awaitsApproval(autorun) {
					continue
				}
				finding := aboutAutorun(autorun, fmt.Sprintf("%s was added or changed in commit %.7s, without a pull request", named(autorun), commit))
				if autorun.Pin != nil {
					finding.Message += ", and pinned itself"
					finding.Fix = "If nobody meant to push this, revert the commit and replace its author's credentials. Otherwise suppress this finding by its id."
				}
				findings = append(findings, finding)
			}
			return findings
		},
		flags:  []example{pushed},
		allows: []example{formatHook("The default branch holds a hook that a pull request brought.", scan.Present, func(*scan.Subject) {})},
	}
}
