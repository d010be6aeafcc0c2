package rules

import (
	"slices"
	"strings"
	"time"

	"mcplatch/internal/advice"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func missingRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.MissingRelease, Severity: scan.Medium,
			Summary: "the registry does not have a package or version",
			Help:    "With `--packages`: the entry cannot start today, and whoever publishes that name or version later decides what it runs. Registries also remove malware.",
			Fix:     "Correct the name or version. If the package is private, " + advice.AddItsRegistry + ".",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			return only(p.release.Missing && !p.base().Missing, p.starts("which the registry does not have", ""))
		}),
		flags:  []example{released("A bump goes to a version that does not exist.", func(_, next *scan.Release) { next.Missing = true })},
		allows: []example{released("The registry lacks the base's version too, as for a private package.", func(old, next *scan.Release) { old.Missing, next.Missing = true, true })},
	}
}

func yankedRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.YankedRelease, Severity: scan.Medium,
			Summary: "a release has been yanked",
			Help:    "With `--packages`: its publisher has withdrawn it from PyPI, but an exact version still installs it.",
			Fix:     "Move to a release that has not been yanked.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			return only(p.release.Yanked != "" && p.base().Version != p.release.Version, p.starts("which has been yanked", p.release.Yanked))
		}),
		flags:  []example{released("A bump goes to a yanked release.", func(_, next *scan.Release) { next.Yanked = "it loses data" })},
		allows: []example{released("A bump leaves one behind.", func(old, _ *scan.Release) { old.Yanked = "it loses data" })},
	}
}

func deprecatedRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.DeprecatedRelease, Severity: scan.Medium,
			Summary: "a release is deprecated",
			Help:    "With `--packages`: its publisher advises against it. On npm that is also how a broken or hijacked release is withdrawn.",
			Fix:     "Read the publisher's reason, and move to a release or package that is kept up.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			why := p.release.Deprecated
			return only(why != "" && why != p.base().Deprecated, p.starts("which is deprecated", why))
		}),
		flags:  []example{released("A bump goes to a deprecated release.", func(_, next *scan.Release) { next.Deprecated = "do not use" })},
		allows: []example{released("The base's version is deprecated for the same reason.", func(old, next *scan.Release) { old.Deprecated, next.Deprecated = "moved", "moved" })},
	}
}

func youngRule() rule {
	aged := func(age time.Duration) func(_, _ *scan.Release) {
		return func(_, next *scan.Release) { next.Published = exampleDay().Add(-age) }
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.YoungRelease, Severity: scan.Medium,
			Summary: "a release is very young",
			Help:    "With `--packages`: it is younger than the policy's `packages.min-age`. A hijacked release is often found and removed within days, and has no advisory until then.",
			Fix:     "Wait until the release is older, or review it yourself.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			published := p.release.Published
			accepted := p.former != nil && p.earlier != nil && p.earlier.Version == p.release.Version
			return only(!published.IsZero() && !accepted && p.in.Now.Sub(published) < p.in.policy.Packages.MinAge,
				p.starts("which was published only on "+published.UTC().Format("2006-01-02 at 15:04 UTC"), ""))
		}),
		flags:  []example{released("A bump goes to a release of an hour ago.", aged(time.Hour))},
		allows: []example{released("A bump goes to a release of last week.", aged(7*24*time.Hour))},
	}
}

func installScriptRule() rule {
	scripts := []string{"postinstall: node setup.js"}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.NewInstallScript, Severity: scan.Medium,
			Summary: "a package has a new or changed install script",
			Help: "With `--packages`: the script runs before the package is ever started, which is how most hijacked releases strike. " +
				"On PyPI, a release without a wheel runs its build code in the same way.",
			Fix: "Read the script in the published package before you accept the release.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			added := p.release.InstallScripts
			// The script of a package that a change brings in is new to the repository, however long it has been there.
			if p.earlier != nil && (p.former != nil || !p.in.Change) {
				added = slices.DeleteFunc(slices.Clone(added), func(script string) bool {
					return p.earlier.Missing && !p.inBase || slices.Contains(p.earlier.InstallScripts, script)
				})
			}
			return only(len(added) > 0, p.starts("which brings a new install script", strings.Join(added, "\n")))
		}),
		flags:  []example{released("A bump adds a postinstall script.", func(_, next *scan.Release) { next.InstallScripts = scripts })},
		allows: []example{released("The base's version has the same script.", func(old, next *scan.Release) { old.InstallScripts, next.InstallScripts = scripts, scripts })},
	}
}

func provenanceRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.LostProvenance, Severity: scan.Medium,
			Summary: "a release lacks the provenance that the earlier one had",
			Help:    "With `--packages`: the earlier release came with a signed statement of where it was built. Someone with a stolen token publishes without one.",
			Fix:     "Check that the release matches a tag of the package's repository, or ask its maintainers.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			if p.earlier == nil || !p.earlier.Provenance || p.release.Provenance || p.release.Missing {
				return nil
			}
			return p.starts("which lacks the provenance that "+wiringShort(p.earlier.Version)+" has", "")
		}),
		flags:  []example{released("Only the base's version has provenance.", func(old, _ *scan.Release) { old.Provenance = true })},
		allows: []example{released("A mirror shows provenance for neither.", func(_, _ *scan.Release) {})},
	}
}

func publisherRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.NewPublisher, Severity: scan.Medium,
			Summary: "a release comes from someone who had not published the package before",
			Help:    "With `--packages`: the package may have a new maintainer, or a new owner. On PyPI the publisher is known only from provenance.",
			Fix:     "Check that the package's maintainers have announced the new publisher.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			known, publisher := p.Supply.Publishers, p.release.Publisher
			return only(publisher != "" && len(known) > 0 && !slices.Contains(known, publisher),
				p.starts("which has a new publisher, "+wiringQuote(publisher), "earlier publishers: "+strings.Join(known, ", ")))
		}),
		flags:  []example{released("Another account publishes the next release.", func(old, next *scan.Release) { old.Publisher, next.Publisher = "notes-team", "newcomer" })},
		allows: []example{released("A mirror names no publisher for the new release.", func(old, _ *scan.Release) { old.Publisher = "notes-team" })},
	}
}

func only(holds bool, findings []scan.Finding) []scan.Finding {
	if !holds {
		return nil
	}
	return findings
}
