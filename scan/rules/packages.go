package rules

import (
	"cmp"
	"slices"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

func packageRules() []rule {
	list := []rule{
		downgradeRule(), loosenedRule(), malwareRule(), replacedRule(), movedRule(), severeAdvisoryRule(), moderateAdvisoryRule(), minorAdvisoryRule(),
		missingRule(), yankedRule(), deprecatedRule(), youngRule(), installScriptRule(), provenanceRule(), publisherRule(),
	}
	for i := range list {
		list[i].Category, list[i].OWASP = scan.CategoryConfig, "MCP04:2025"
	}
	return list
}

// cleanPackage reports whether the registry and the advisory service have both
// answered for a subject's package, and no rule about packages objects to it.
func (in *input) cleanPackage(subject *scan.Subject) bool {
	supply := subject.Supply
	if supply.Pinned() == nil || len(supply.Gaps) > 0 || supply.Release.Published.IsZero() {
		return false
	}
	alone := &input{Evidence: in.Evidence, policy: in.policy, subjects: []*scan.Subject{subject}}
	return !slices.ContainsFunc(packageRules(), func(r rule) bool {
		return in.policy.Severity(r.ID, subject.Ref.At.File, r.Severity) != 0 && len(r.check(alone)) > 0
	})
}

// A packageUse is a live subject that starts a package.
type packageUse struct {
	*scan.Subject
	in     *input
	pkg    scan.Package
	former *scan.Package // what the base starts, or else what is pinned
	inBase bool
	// These are nil unless a registry was asked.
	release, earlier *scan.Release
}

func eachPackage(check func(packageUse) []scan.Finding) func(*input) []scan.Finding {
	return func(in *input) (findings []scan.Finding) {
		for _, subject := range in.subjects {
			if subject.Ref.Launch.Package == nil || !subject.Ref.Live() {
				continue
			}
			p := packageUse{Subject: subject, in: in, pkg: *subject.Ref.Launch.Package}
			p.former, p.inBase = artifact.Former(subject)
			if subject.Supply != nil {
				p.release, p.earlier = subject.Supply.Release, subject.Supply.Earlier
			}
			findings = append(findings, check(p)...)
		}
		return findings
	}
}

func eachRelease(check func(packageUse) []scan.Finding) func(*input) []scan.Finding {
	return eachPackage(func(p packageUse) []scan.Finding {
		if p.release == nil {
			return nil
		}
		return check(p)
	})
}

// base returns the release that the base starts. It is empty if there is none.
func (p packageUse) base() *scan.Release {
	if p.inBase && p.earlier != nil {
		return p.earlier
	}
	return &scan.Release{}
}

// found makes a finding. what completes a sentence about the subject.
func (p packageUse) found(what, evidence string) []scan.Finding {
	f := flaw{field: fieldWith(p.Ref, p.pkg.Name), what: what, evidence: evidence}
	finding := f.fill(about(p.Subject, wiringSubject(p.Subject)))
	finding.Key = p.pkg.Name + "@" + p.pkg.Version
	if p.release != nil {
		finding.Key = p.pkg.Name + "@" + p.release.Version
	}
	return []scan.Finding{finding}
}

// starts is [packageUse.found] for what a registry says about the release.
func (p packageUse) starts(which, evidence string) []scan.Finding {
	name := wiringShort(p.pkg.Name)
	if version := cmp.Or(p.release.Version, p.pkg.Version); version != "" {
		name += " " + text.Truncate(version, 40)
	}
	return p.found("starts "+name+", "+which, evidence)
}
