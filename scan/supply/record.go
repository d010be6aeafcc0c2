package supply

import (
	"cmp"
	"slices"
	"strings"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"mcplatch/internal/artifact"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// A record is one advisory in OSV's format. Runs share it, so it is never changed.
type record struct {
	scan.Advisory
	withdrawn bool
	fixes     []scan.Package
	err       error // why nothing but its id is known
}

const (
	embeddedMalware = "CWE-506" // how GitHub's advisories mark malware
	maxAliases      = 32
)

func readRecord(id string, body []byte) *record {
	top := members(body)
	r := &record{withdrawn: rawjson.Text(top["withdrawn"]) != ""}
	r.ID, r.Summary = text.Truncate(id, 80), text.Truncate(text.Redact(cmp.Or(rawjson.Text(top["summary"]), rawjson.Text(top["details"]))), 300)
	for alias := range rawjson.Elements(top["aliases"]) {
		r.Aliases = append(r.Aliases, rawjson.Text(alias))
	}
	r.Malware = slices.ContainsFunc(append(r.Aliases, id), func(id string) bool { return strings.HasPrefix(id, "MAL-") }) ||
		slices.Contains(slices.Collect(rawjson.Strings(rawjson.Get(top["database_specific"], "cwe_ids"), 0)), embeddedMalware)
	r.Aliases = r.Aliases[:min(len(r.Aliases), maxAliases)]

	scored := worstScore(top["severity"])
	for affected := range rawjson.Elements(top["affected"]) {
		scored = max(scored, worstScore(rawjson.Get(affected, "severity")))
		pkg := scan.Package{Registry: strings.ToLower(rawjson.Text(affected, "package", "ecosystem")), Name: rawjson.Text(affected, "package", "name")}
		for span := range rawjson.Elements(rawjson.Get(affected, "ranges")) {
			for event := range rawjson.Elements(rawjson.Get(span, "events")) {
				if pkg.Version = rawjson.Text(event, "fixed"); pkg.Version != "" {
					r.fixes = append(r.fixes, pkg)
				}
			}
		}
	}
	words := map[string]scan.Severity{"LOW": scan.Low, "MODERATE": scan.Medium, "MEDIUM": scan.Medium, "HIGH": scan.High, "CRITICAL": scan.Critical}
	r.Severity = cmp.Or(words[strings.ToUpper(rawjson.Text(top["database_specific"], "severity"))], scored)
	return r
}

func worstScore(severities []byte) (worst scan.Severity) {
	for severity := range rawjson.Elements(severities) {
		worst = max(worst, rate(rawjson.Text(severity, "score")))
	}
	return worst
}

// rate scores a CVSS vector of version 3 or 4. Anything else is unrated.
func rate(vector string) scan.Severity {
	var score float64
	if v, err := cvss40.ParseVector(vector); err == nil {
		score = v.Score()
	} else if v, err := cvss31.ParseVector(vector); err == nil {
		score = v.BaseScore()
	} else if v, err := cvss30.ParseVector(vector); err == nil {
		score = v.BaseScore()
	} else {
		return 0
	}
	switch {
	case score >= 9:
		return scan.Critical
	case score >= 7:
		return scan.High
	case score >= 4:
		return scan.Medium
	}
	return scan.Low
}

// about returns the advisory with the nearest version above a release that has the fix.
func (r *record) about(release *scan.Release) scan.Advisory {
	advisory := r.Advisory
	for _, fix := range r.fixes {
		above, _ := artifact.Order(release.Registry, fix.Version, release.Version)
		nearer, _ := artifact.Order(release.Registry, advisory.Fixed, fix.Version)
		if artifact.Same(fix, scan.Package{Registry: release.Registry, Name: release.Name}) && above > 0 && (advisory.Fixed == "" || nearer > 0) {
			advisory.Fixed = fix.Version
		}
	}
	return advisory
}

// merged makes one of the advisories that several databases keep about the same flaw.
func merged(advisories []scan.Advisory) (distinct []scan.Advisory) {
	indexes := map[string]int{}
	for _, a := range advisories {
		names := append([]string{a.ID}, a.Aliases...)
		i := len(distinct)
		if known := slices.IndexFunc(names, func(name string) bool { _, ok := indexes[name]; return ok }); known < 0 {
			distinct = append(distinct, a)
		} else {
			i = indexes[names[known]]
			first := &distinct[i]
			first.Aliases, first.Malware = slices.Concat(first.Aliases, names), first.Malware || a.Malware
			first.Severity, first.Summary, first.Fixed = max(first.Severity, a.Severity), cmp.Or(first.Summary, a.Summary), cmp.Or(first.Fixed, a.Fixed)
		}
		for _, name := range names {
			indexes[name] = i
		}
	}
	return distinct
}
