package render

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

func (p page) headline() string {
	switch {
	case p.Verdict == scan.Pass && len(p.blocking) > 0:
		return "### Passed by policy, but " + p.whatHappened()
	case p.Verdict == scan.Pass && p.Change:
		return "### Passed: nothing blocks this change"
	case p.Verdict == scan.Pass:
		return "### Passed: no blocking finding"
	case len(p.blocking) == 0:
		return "### Incomplete: not everything could be checked"
	case p.Change:
		return "### Blocked: " + p.whatHappened()
	}
	return "### Failed: " + p.whatHappened()
}

// whatHappened tells the gravest blocking finding.
func (p page) whatHappened() string {
	order := []scan.Category{scan.CategoryApproval, scan.CategoryCapability, scan.CategoryConfig, scan.CategoryBurst, scan.CategoryDrift, scan.CategoryPoisoning}
	worst := slices.MaxFunc(p.blocking, func(a, b scan.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), slices.Index(order, a.Category)-slices.Index(order, b.Category))
	})
	server := subjectPhrase(worst.Subject())
	switch unapproved := p.unapproved(); {
	case worst.Category == scan.CategoryDrift && worst.Severity == scan.Critical:
		return server + " turned hostile"
	case worst.Category == scan.CategoryDrift && worst.Before != worst.After:
		return server + " changed what it tells the agent"
	case worst.Category == scan.CategoryPoisoning && worst.Other.Kind == scan.SettingSubject:
		return "a hook gives the agent unsafe orders"
	case worst.Category == scan.CategoryPoisoning && worst.Other.Identity != "":
		return server + " gives the agent unsafe orders"
	case worst.Category == scan.CategoryPoisoning:
		return server + " sends the agent unsafe text"
	case worst.Category == scan.CategoryBurst:
		return "the author is adding " + cmp.Or(when(len(p.Servers) == 0 && len(p.Others) > 0, "autoruns"), "MCP servers") + " to many repositories"
	case isPush(worst):
		return "code that runs unasked was pushed without a pull request"
	case needsReview(worst) && len(unapproved) > 1:
		return strings.Replace(text.Markdown(kindCounts(unapproved)), " server", " MCP server", 1) + " need review"
	case needsReview(worst):
		return server + " needs review"
	}
	return text.Prose(text.Line(worst.Message, maxPath))
}

func isPush(f scan.Finding) bool { return f.Rule == ruleid.PushedAutorun }

// needsReview reports whether a finding only says that nobody has approved its subject.
func needsReview(f scan.Finding) bool {
	return f.Rule == ruleid.UnapprovedServer || f.Rule == ruleid.ChangedServer ||
		f.Category == scan.CategoryApproval && f.Other.Identity != "" && f.Severity == scan.High
}

// unapproved returns the subjects that need review, each once.
func (p page) unapproved() (subjects []scan.ReportedSubject) {
	seen := once{}
	for _, f := range p.blocking {
		if id := f.Subject(); needsReview(f) && seen.first(id.Kind.String()+id.Identity) {
			subjects = append(subjects, scan.ReportedSubject{SubjectKind: id.Kind})
		}
	}
	return subjects
}

// subjectPhrase names a subject in a headline.
func subjectPhrase(id scan.SubjectID) string {
	name := code(id.Name, maxName)
	switch {
	case id.Kind != scan.ServerSubject:
		return joinSet(" ", text.Markdown(id.Kind.String()), name)
	case name == "":
		return "an MCP server"
	}
	return "MCP server " + name
}
