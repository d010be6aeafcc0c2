package app

import (
	"cmp"
	"regexp"
	"slices"

	"mcplatch/forge"
	"mcplatch/scan"
)

// operatorAdvice rewords what tells the reader to pass a flag, or to set a key that the App
// ignores. That is right on the command line, but here only the operator can do it.
var operatorAdvice = []struct {
	said    *regexp.Regexp
	instead string
}{
	{regexp.MustCompile("pass `--allow-host [^`]*` to let the probe reach it"), "review it by hand, or ask the App's operator to let the probe reach it"},
	{regexp.MustCompile("use `--probe list` or `--probe calls` to read its tools"), "`probe.mode` in the policy turns it on, unless the App's operator has turned it off"},
	{regexp.MustCompile("set `probe.ca-file` in the policy"), "ask the App's operator to trust it"},
	{regexp.MustCompile("with `--sandbox` \\(`probe.sandbox` in the policy\\)"), "with `mcplatch scan --sandbox` on your own machine"},
	{regexp.MustCompile(" \\(`--insider` on the command line\\)"), ""},
	{regexp.MustCompile("pass (it|its registry) with `?--(registry|allow-host)`?"), "ask the App's operator to add $1"},
	{regexp.MustCompile("put a user and password into the URL of --registry"), "ask the App's operator to set one up"},
}

func forReaders(advice string) string {
	for _, a := range operatorAdvice {
		advice = a.said.ReplaceAllString(advice, a.instead)
	}
	return advice
}

// reword makes a finished report's advice fit the App. Its digest and its findings' ids stay.
func reword(report *scan.Report) {
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Message, f.Fix = forReaders(f.Message), forReaders(f.Fix)
	}
	for i := range report.Unchecked {
		report.Unchecked[i].Why = forReaders(report.Unchecked[i].Why)
	}
}

// revise prepares a pull request's result for its comment.
func (r *review) revise(result *forge.Result) {
	reword(result.Report)
	unfinished := slices.ContainsFunc(result.Report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected })
	if host := r.reviewer.Repository.Host; unfinished && !host.Has(forge.CheckRuns) {
		result.Notices = append(result.Notices, host.Name+" has no button that runs the check again. Push a commit, or close and reopen this pull request.")
	}
}

// withOperator returns a host whose notices about permissions speak of the App, and not of a workflow.
func withOperator(host *forge.Host) *forge.Host {
	const whose = ", which is for the App's operator to arrange"
	own := *cmp.Or(host, forge.GitHub())
	needs := &own.Permissions
	needs.OnForks = ""
	needs.Read, needs.Comment = needs.Read+whose, needs.Comment+whose
	return &own
}
