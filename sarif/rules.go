package sarif

import (
	"cmp"
	"slices"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// A ruleList holds the descriptors that results point into.
type ruleList struct {
	descriptors []*gosarif.ReportingDescriptor
}

func newRuleList(rules []scan.Rule) *ruleList {
	list := &ruleList{descriptors: []*gosarif.ReportingDescriptor{}}
	for _, rule := range rules {
		list.add(rule)
	}
	return list
}

// index finds a finding's rule, and describes it in brief if the report does not.
func (l *ruleList) index(f scan.Finding) uint {
	return l.add(scan.Rule{ID: f.Rule, Category: f.Category, Severity: f.Severity})
}

func (l *ruleList) add(rule scan.Rule) uint {
	i := slices.IndexFunc(l.descriptors, func(d *gosarif.ReportingDescriptor) bool { return d.ID == rule.ID })
	if i < 0 {
		i, l.descriptors = len(l.descriptors), append(l.descriptors, describe(rule))
	}
	return uint(i)
}

func describe(rule scan.Rule) *gosarif.ReportingDescriptor {
	summary := capitalised(cmp.Or(rule.Summary, rule.ID))
	help := cmp.Or(strings.TrimSpace(rule.Help), summary)
	firstParagraph, _, _ := strings.Cut(help, "\n\n")
	if rule.Fix != "" {
		help += "\n\nFix: " + rule.Fix
	}
	tags := []string{"security", "mcp", string(rule.Category)}
	if rule.OWASP != "" {
		help += "\n\nOWASP MCP Top 10: " + rule.OWASP
		tags = append(tags, "external/owasp/"+rule.OWASP)
	}
	properties := gosarif.Properties{"tags": tags}
	scores := map[scan.Severity]string{scan.Critical: "9.5", scan.High: "8.0", scan.Medium: "5.5", scan.Low: "2.0"}
	if score, ok := scores[rule.Severity]; ok {
		properties["security-severity"] = score
	}
	return &gosarif.ReportingDescriptor{
		ID:                   rule.ID,
		ShortDescription:     gosarif.NewMultiformatMessageString(text.Line(summary, maxDescription)),
		FullDescription:      gosarif.NewMultiformatMessageString(text.Line(firstParagraph, maxDescription)),
		Help:                 gosarif.NewMultiformatMessageString(help).WithMarkdown(help),
		DefaultConfiguration: &gosarif.ReportingConfiguration{Level: level(rule.Severity)},
		Properties:           properties,
	}
}
