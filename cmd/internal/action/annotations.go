package action

import (
	"fmt"
	"slices"

	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// annotations lists the run's annotations, the most important of each level first.
func (s *step) annotations(done outcome) []annotation {
	var all []annotation
	for _, result := range slices.Concat(done.results, done.swept) {
		for _, warning := range result.Warnings {
			all = append(all, annotation{level: levelWarning, title: "mcplatch", lines: []string{warning}})
		}
		for _, notice := range result.Notices {
			all = append(all, annotation{level: levelNotice, title: "mcplatch", lines: []string{notice}})
		}
	}
	for _, result := range done.results {
		if s.event.runsOnDefaultBranch() {
			all = append(all, s.summaryPointer(result)...)
		} else {
			all = append(all, reportAnnotations(result.Report)...)
		}
	}
	return all
}

// summaryPointer points to the job summary. It replaces a report's annotations where those
// would land on the default branch's files.
func (s *step) summaryPointer(result *forge.Result) []annotation {
	a := annotation{level: levelError, title: "mcplatch"}
	switch {
	case result.Report.Verdict == scan.Pass:
		return nil
	case result.Report.Verdict == scan.Fail && !s.inputs.failJob:
		a.level = levelNotice
	}
	a.lines = []string{fmt.Sprintf("Pull request #%d has the verdict %q. The job summary says why.", result.Pull.Number, result.Report.Verdict)}
	return []annotation{a}
}

func reportAnnotations(report *scan.Report) []annotation {
	var all []annotation
	for _, f := range report.Findings {
		a := annotation{title: fmt.Sprintf("mcplatch: %s (%s)", f.Rule, f.Severity), at: f.At, lines: findingLines(f)}
		switch {
		case f.Blocking:
			a.level = levelError
		case f.Waived != "", f.Severity == scan.Info:
			continue
		case f.Severity == scan.Low:
			a.level = levelNotice
		default:
			a.level = levelWarning
		}
		all = append(all, a)
	}
	for _, gap := range report.Unchecked {
		if !gap.Expected {
			a := annotation{level: levelError, title: "mcplatch: could not check", at: gap.At, lines: []string{gap.What + ": " + gap.Why}}
			if report.Verdict == scan.Pass { // approved, or under a policy that never blocks
				a.level = levelWarning
			}
			all = append(all, a)
		}
	}
	return all
}

// findingLines shortens each text, so that the runner's cut never takes the fix.
func findingLines(f scan.Finding) []string {
	labelled := func(label, s string) string {
		if s == "" {
			return ""
		}
		return label + text.Line(s, maxMessage/6)
	}
	return []string{labelled("", f.Message), labelled("Found: ", f.Evidence), labelled("Before: ", f.Before), labelled("After: ", f.After), labelled("Fix: ", f.Fix)}
}

// withinLimits drops repeats. Where a level has more than the runner shows, its
// last annotation says how many are left out.
func withinLimits(all []annotation) []annotation {
	var shown []annotation
	seen := map[string]bool{}
	byLevel := map[level][]annotation{}
	for _, a := range all {
		if key := fmt.Sprint(a); !seen[key] {
			seen[key] = true
			byLevel[a.level] = append(byLevel[a.level], a)
		}
	}
	for _, level := range []level{levelError, levelWarning, levelNotice} {
		list := byLevel[level]
		if kept := maxAnnotations - 1; len(list) > maxAnnotations {
			rest := fmt.Sprintf("%s not shown here. See the job summary.", text.Plural(len(list)-kept, "more "+string(level)))
			list = append(list[:kept], annotation{level: level, title: "mcplatch", lines: []string{rest}})
		}
		shown = append(shown, list...)
	}
	return shown
}
