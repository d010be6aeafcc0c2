package rules

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func malwareRule() rule {
	malware := scan.Advisory{ID: "MAL-2026-1", Malware: true}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.MaliciousPackage, Severity: scan.Critical,
			Summary: "a package is reported as malware",
			Help:    "With `--packages`: the advisory service lists this release as malicious, or PyPI has put the project in quarantine. Neither a pin nor an approval overrides that.",
			Fix:     "Remove it. Wherever it has run, treat the machine and its credentials as compromised.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			i := slices.IndexFunc(p.release.Advisories, func(a scan.Advisory) bool { return a.Malware })
			if i < 0 {
				return nil
			}
			report := p.release.Advisories[i]
			return p.starts("which is reported as malware ("+wiringShort(report.ID)+")", report.Summary)
		}),
		flags:  []example{released("A bump goes to a release with a MAL- advisory.", func(_, next *scan.Release) { next.Advisories = []scan.Advisory{malware} })},
		allows: []example{released("A bump leaves such a release behind.", func(old, _ *scan.Release) { old.Advisories = []scan.Advisory{malware} })},
	}
}

func severeAdvisoryRule() rule {
	return advisoryRule(ruleid.SevereAdvisory, scan.High, "high or critical", scan.High, scan.Critical)
}

func moderateAdvisoryRule() rule {
	return advisoryRule(ruleid.ModerateAdvisory, scan.Medium, "medium, or not at all", scan.Medium, 0)
}

func minorAdvisoryRule() rule { return advisoryRule(ruleid.MinorAdvisory, scan.Low, "low", scan.Low) }

// advisoryRule reports the advisories that have one of the ratings.
func advisoryRule(id string, severity scan.Severity, rated string, ratings ...scan.Severity) rule {
	advisories := []scan.Advisory{{ID: "GHSA-xxxx-xxxx-xxxx", Severity: ratings[0]}}
	return rule{
		Rule: scan.Rule{
			ID: id, Severity: severity,
			Summary: "a package has an advisory that is rated " + rated,
			Help:    "With `--packages`: the advisory service knows a flaw in this release. A change answers only for the advisories that the base's version lacks. A pin waives none.",
			Fix:     "Move to a release that has the fix, or suppress the finding if the flaw cannot be reached.",
		},
		check: eachRelease(func(p packageUse) (findings []scan.Finding) {
			old := map[string]bool{}
			for _, a := range p.base().Advisories {
				for _, name := range namesOf(a) {
					old[name] = true
				}
			}
			for _, a := range p.release.Advisories {
				if !a.Malware && slices.Contains(ratings, a.Severity) && !slices.ContainsFunc(namesOf(a), func(name string) bool { return old[name] }) {
					findings = append(findings, advisoryFinding(p, a))
				}
			}
			return findings
		}),
		flags:  []example{released("A bump goes to a release with such an advisory.", func(_, next *scan.Release) { next.Advisories = advisories })},
		allows: []example{released("The base's version has the same advisory.", func(old, next *scan.Release) { old.Advisories, next.Advisories = advisories, advisories })},
	}
}

func namesOf(a scan.Advisory) []string { return append([]string{a.ID}, a.Aliases...) }

func advisoryFinding(p packageUse, a scan.Advisory) scan.Finding {
	notes := []string{"unrated"}
	if a.Severity != 0 {
		notes[0] = a.Severity.String()
	}
	if i := slices.IndexFunc(a.Aliases, func(name string) bool { return strings.HasPrefix(name, "CVE-") && name != a.ID }); i >= 0 {
		notes = append(notes, wiringShort(a.Aliases[i]))
	}
	if a.Fixed != "" {
		notes = append(notes, "fixed in "+wiringShort(a.Fixed))
	}
	finding := p.starts("which has the advisory "+wiringShort(a.ID)+" ("+strings.Join(notes, ", ")+")", a.Summary)[0]
	finding.Key = p.pkg.Name + " " + a.ID
	return finding
}
