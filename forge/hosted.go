package forge

import (
	"slices"

	"mcplatch/internal/advice"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// makeReport decides, and words the advice for the report's readers. That changes no digest or id.
func (r *run) makeReport(evidence *scan.Evidence, policy *policies.Policy) *scan.Report {
	report := gate.Decide(evidence, policy)
	if !r.Hosted {
		return report
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Message, f.Fix = advice.Hosted(f.Message), advice.Hosted(f.Fix)
	}
	for i := range report.Unchecked {
		report.Unchecked[i].Why = advice.Hosted(report.Unchecked[i].Why)
	}
	return report
}

// explainRerun says how to have an unfinished check run again, where no job or button does that.
func (r *run) explainRerun() {
	unfinished := slices.ContainsFunc(r.Report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected })
	if host := r.host(); r.Hosted && unfinished && !host.Has(CheckRuns) {
		r.notice("%s has no button that runs the check again. Push a commit, or close and reopen this pull request.", host.Name)
	}
}

// needs returns the host's words for what a token needs.
func (r *Reviewer) needs() Permissions {
	needs := r.host().Permissions
	if r.Hosted {
		const whose = ", which is for the App's operator to arrange"
		needs.Read, needs.Comment, needs.OnForks = needs.Read+whose, needs.Comment+whose, ""
	}
	return needs
}
