package render

import (
	"cmp"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// worstFindings returns the gravest finding of each subject that has one.
func (p page) worstFindings() map[scan.SubjectID]scan.Finding {
	worst := map[scan.SubjectID]scan.Finding{}
	for _, f := range slices.Concat(p.blocking, p.warnings, p.waived) {
		if _, ok := worst[f.Subject()]; !ok {
			worst[f.Subject()] = f
		}
	}
	return worst
}

// tabled returns the servers, and the other subjects that run something or have a finding.
func (p page) tabled() []scan.ReportedSubject {
	worst := p.worstFindings()
	return append(judged(p.Report), slices.DeleteFunc(slices.Clone(p.Others), func(s scan.ReportedSubject) bool {
		_, found := worst[s.ID()]
		return !found && s.URL == "" && s.Command == ""
	})...)
}

func (p page) subjectTable() string {
	worst, subjects := p.worstFindings(), p.tabled()
	slices.SortStableFunc(subjects, func(a, b scan.ReportedSubject) int {
		return cmp.Compare(worst[b.ID()].Severity, worst[a.ID()].Severity)
	})
	noun, headings := "server", []string{"Server", "URL or command", "Where", "Result"}
	if len(subjects) > len(judged(p.Report)) {
		noun, headings = "row", []string{"Name", "Runs or sets", "Where", "Result"}
	}
	rows, rest := capped(subjects, p.minor, p.Limit, noun, func(s scan.ReportedSubject) string {
		about := joinSet(", ", when(noun != "server", text.Markdown(s.SubjectKind.String())), when(s.Status != scan.Present, text.Markdown(string(s.Status))), traits(s))
		where := listPlaces(append([]scan.Location{s.At}, p.copies.subjects[keyOf(s)]...), "<br>", placeCode)
		return tableRow(joinSet("<br>", code(s.Name, maxName), about), code(target(s), 2*maxTarget), where, result(s, worst[s.ID()]))
	})
	table := blocks(markdownTable(rows, headings...), rest)
	if len(rows) > openRows && p.Verdict != scan.Pass {
		return folded(text.Markdown(kindCounts(subjects)), table)
	}
	return table
}

func result(s scan.ReportedSubject, worst scan.Finding) string {
	severity := ""
	switch {
	case worst.Blocking:
		severity = "**" + title(worst.Severity) + "**"
	case worst.Waived != "":
		severity = "Waived"
	case worst.Severity != 0:
		severity = title(worst.Severity)
	}
	seen := when(s.SubjectKind == scan.ServerSubject, "tools not read")
	if s.Probed {
		seen = joinSet(", ", text.Plural(s.Tools, "tool"), count(s.Calls, "call"))
	}
	return joinSet("<br>", severity, seen)
}
