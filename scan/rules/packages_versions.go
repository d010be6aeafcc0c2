package rules

import (
	"cmp"
	"fmt"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func downgradeRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.VersionDowngrade, Severity: scan.Medium,
			Summary: "a package moves to an older version",
			Help: "Going back brings back the flaws that have been fixed since, and looks like any other bump. In a whole tree, the pinned version counts. " +
				"Where a package has changed its numbering to or from years, `--packages` lets the dates of the releases decide.",
			Fix: "Keep the newer version, or check that the older one has no known flaws.",
		},
		check: eachPackage(downgrades),
		flags: []example{
			bump("npx", "notes-mcp@2.4.0", "notes-mcp@0.6.2"), bump("uvx", "notes-mcp==1.0", "notes-mcp==1.0rc1"),
			bump("docker run", "example/notes:1.10.0", "example/notes:1.9.0"),
		},
		allows: []example{bump("npx", "notes-mcp@0.6.2", "notes-mcp@2025.1.14"), bump("uvx", "notes-mcp==2025.9.25", "notes-mcp==2025.12.18")},
	}
}

func loosenedRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.VersionLoosened, Severity: scan.Medium,
			Summary: "an exact version or digest gives way to one that can change",
			Help:    "From then on, new code runs without any pull request. An image's tag can be moved, so dropping its digest counts too.",
			Fix:     "Keep an exact version or digest.",
		},
		check: eachPackage(loosenings),
		flags: []example{
			bump("npx", "notes-mcp@2.4.0", "notes-mcp@latest"), bump("uvx", "notes-mcp==1.4", "notes-mcp>=1.4"),
			bump("docker run", "example/notes:1.4.2@sha256:3b1f6c0e", "example/notes:1.4.2"),
		},
		allows: []example{bump("npx", "notes-mcp@latest", "notes-mcp@2.4.0"), bump("npx", "notes-mcp", "notes-mcp@latest")},
	}
}

func downgrades(p packageUse) []scan.Finding {
	if p.former == nil {
		return nil
	}
	registry, from, to := p.pkg.Registry, p.former.Version, p.pkg.Version
	if p.release != nil && p.earlier != nil {
		from, to = cmp.Or(p.earlier.Version, from), cmp.Or(p.release.Version, to)
	}
	older, note := artifact.Below(registry, to, from), ""
	if artifact.Calendar(registry, from) != artifact.Calendar(registry, to) {
		note = "The two are numbered in different ways, so only their dates can tell which is newer."
		if p.release != nil && p.earlier != nil && !p.release.Published.IsZero() && !p.earlier.Published.IsZero() {
			older, note = p.release.Published.Before(p.earlier.Published), ""
		}
	}
	if !older {
		return nil
	}
	return p.found(fmt.Sprintf("takes %s back from %s to %s", wiringShort(p.pkg.Name), p.formerVersion(), wiringShort(to)), note)
}

func loosenings(p packageUse) []scan.Finding {
	// A pin holds what a floating entry came to. That is no loss unless the entry's version has changed since.
	if old := p.OldPin; p.former == nil || !p.inBase && (old == nil || old.Lineage != p.Ref.Lineage || old.Identity == p.Ref.Identity) {
		return nil
	}
	if firmness(p.pkg) >= firmness(*p.former) {
		return nil
	}
	now := "no version"
	if p.pkg.Version != "" {
		now = wiringQuote(p.pkg.Version) + ", which can change"
	}
	return p.found(fmt.Sprintf("gives up %s of %s for %s", p.formerVersion(), wiringShort(p.pkg.Name), now), "")
}

// firmness ranks a digest above an exact version, and that above any other.
func firmness(pkg scan.Package) int {
	if _, digest := artifact.SplitImage(pkg.Version); pkg.Registry == "oci" && digest != "" {
		return 2
	}
	if _, exact := artifact.Exact(pkg); exact {
		return 1
	}
	return 0
}

func (p packageUse) formerVersion() string {
	version := wiringShort(cmp.Or(p.former.Version, "the newest version"))
	if !p.inBase {
		return "the pinned " + version
	}
	return version
}
