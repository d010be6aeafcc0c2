package supply

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
)

// A catalog is all that a registry lists of one package. Runs share it, so it is never changed.
type catalog struct {
	releases []scan.Release
	tags     map[string]string // npm's, such as "latest", with their versions
	attested map[string]string // on PyPI, a file of each version that has provenance
	warnings []scan.Advisory   // the registry's own, about the whole package
}

// resolve returns a copy of the release that an installer would take today.
func (c *catalog) resolve(pkg scan.Package) *scan.Release {
	version, exact := artifact.Exact(pkg)
	found := c.find(pkg.Registry, version)
	if !exact {
		version, found = "", c.choose(pkg.Registry, strings.TrimSpace(pkg.Version))
	}
	if found == nil {
		missing := newRelease(pkg, version)
		missing.Missing, missing.Advisories = true, c.warnings
		return missing
	}
	release := *found
	release.Registry, release.Name, release.Advisories = pkg.Registry, pkg.Name, c.warnings
	return &release
}

func (c *catalog) find(registry, version string) *scan.Release {
	i := slices.IndexFunc(c.releases, func(r scan.Release) bool { return r.Version == version })
	if i < 0 {
		i = slices.IndexFunc(c.releases, func(r scan.Release) bool {
			order, ordered := artifact.Order(registry, r.Version, version)
			return ordered && order == 0
		})
	}
	if i < 0 {
		return nil
	}
	return &c.releases[i]
}

// choose follows a tag. For a range it takes "latest" if that fits, and otherwise
// the highest match, preferring one that has not been withdrawn.
func (c *catalog) choose(registry, wanted string) *scan.Release {
	if tagged, ok := c.tags[cmp.Or(wanted, "latest")]; ok {
		return c.find(registry, tagged)
	}
	if wanted == "latest" {
		wanted = ""
	}
	within, ok := artifact.ParseRange(registry, wanted)
	if !ok {
		return nil
	}
	if latest := c.find(registry, c.tags["latest"]); latest != nil && latest.Deprecated == "" && within.Holds(latest.Version) {
		return latest
	}
	fits := func(r *scan.Release) bool { return within.Holds(r.Version) }
	return cmp.Or(
		c.highest(registry, func(r *scan.Release) bool { return r.Yanked+r.Deprecated == "" && fits(r) }),
		c.highest(registry, func(r *scan.Release) bool { return r.Yanked == "" && fits(r) }),
		c.highest(registry, fits),
		c.highest(registry, func(*scan.Release) bool { return wanted == "" }), // it has only pre-releases
	)
}

func (c *catalog) highest(registry string, counts func(*scan.Release) bool) (best *scan.Release) {
	for i := range c.releases {
		if r := &c.releases[i]; counts(r) && (best == nil || below(registry, best, r)) {
			best = r
		}
	}
	return best
}

func below(registry string, a, b *scan.Release) bool {
	order, _ := artifact.Order(registry, a.Version, b.Version)
	return order < 0
}

// before returns a copy of the release that preceded one, or nil.
func (c *catalog) before(release *scan.Release) *scan.Release {
	registry := release.Registry
	found := c.highest(registry, func(r *scan.Release) bool {
		return below(registry, r, release) && !r.Published.After(release.Published) && !artifact.Prerelease(registry, r.Version)
	})
	if found == nil {
		return nil
	}
	return c.resolve(scan.Package{Registry: registry, Name: release.Name, Version: found.Version})
}

// publishersUpTo goes by dates, since a newcomer could publish a low number first.
func (c *catalog) publishersUpTo(last *scan.Release) (publishers []string) {
	if last == nil {
		return nil
	}
	for _, r := range c.releases {
		earlier := r.Version == last.Version || !r.Published.IsZero() && r.Published.Before(last.Published)
		if earlier && r.Publisher != "" {
			publishers = append(publishers, r.Publisher)
		}
	}
	slices.Sort(publishers)
	return slices.Compact(publishers)
}
