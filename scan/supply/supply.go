// Package supply asks registries and an advisory service about the packages
// that subjects start. It gathers facts, and leaves judging them to the rules.
package supply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"mcplatch/internal/advice"
	"mcplatch/internal/artifact"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const (
	maxPackages    = 500
	requestsAtOnce = 16
	timeLimit      = 90 * time.Second // for the registries, and again for the advisories
)

// A Client asks about packages as a policy says.
type Client struct {
	settings policies.Packages
	network  *wire.Client
	cache    *Cache
}

// New returns a client that reaches the network as the policy's probes do.
// Clients may share a cache; nil gives this one its own.
func New(policy *policies.Policy, cache *Cache) (*Client, error) {
	c := &Client{settings: policy.Packages, cache: cmp.Or(cache, &Cache{})}
	if !c.settings.Enabled {
		return c, nil
	}
	var err error
	c.network, err = wire.NewClient(wire.Network{AllowHosts: policy.Probe.AllowHosts, Proxy: policy.Probe.Proxy, CAFile: policy.Probe.CAFile})
	return c, err
}

// Check sets the Supply of each subject that starts a package, unless the base
// starts the very same. Whatever it cannot learn becomes a gap there. It does
// nothing unless the policy asks for it.
func (c *Client) Check(ctx context.Context, subjects []*scan.Subject) {
	if !c.settings.Enabled {
		return
	}
	s := c.newSession()
	defer s.close()
	var inquiries []*inquiry
	for _, subject := range subjects {
		if q := c.plan(subject); q != nil {
			subject.Supply, inquiries = &q.Supply, append(inquiries, q)
		}
	}
	s.askRegistries(ctx, inquiries)
	s.askAdvisories(ctx, inquiries)
}

// An inquiry is the work on one subject's package.
type inquiry struct {
	scan.Supply
	pkg    scan.Package
	former *scan.Package // what the base or a pin has
	inBase bool          // former is the base's
	ask    bool          // the registry has a say
}

// plan returns nil if there is nothing to ask or to report.
func (c *Client) plan(subject *scan.Subject) *inquiry {
	ref := subject.Ref
	// The project's own manifest may name a version before it is released.
	if ref.Launch.Package == nil || !ref.Live() || ref.Published {
		return nil
	}
	q := &inquiry{pkg: *ref.Launch.Package}
	q.former, q.inBase = artifact.Former(subject)
	from := c.originOf(ref)
	if q.inBase && c.originOf(*subject.Before).elsewhere != from.elsewhere {
		q.former, q.inBase = nil, false // the same name on another registry is another package
	}
	switch {
	case q.inBase && q.former.Version == q.pkg.Version:
		return nil
	case !slices.Contains([]string{"npm", "pypi", "oci"}, q.pkg.Registry):
		q.gap(expected("only packages from npm and PyPI, and container images, are looked up"))
	case !wellFormed(q.pkg):
		q.gap(expected("its name or version is not one that a registry could be asked for"))
	case from.elsewhere != "":
		q.gap(expected(from.elsewhere + " names another registry, which was not asked; if it is yours, " + advice.AddRegistry))
		q.asWritten()
	default:
		q.ask = true
		if from.doubt != "" {
			q.gap(expected(from.doubt + " may make it run something other than the registry's release"))
		}
	}
	return q
}

// An expected error is one that honest use causes, and that a second try would not cure.
type expected string

func (e expected) Error() string { return string(e) }

func (q *inquiry) gap(cause error) {
	q.Gaps = append(q.Gaps, scan.Gap{Why: text.Truncate(text.Redact(cause.Error()), 300), Expected: errors.As(cause, new(expected))})
}

// asWritten takes the versions from the entries, so that advisories are found without a registry.
func (q *inquiry) asWritten() {
	q.Release = writtenRelease(q.pkg)
	if q.inBase {
		q.Earlier = writtenRelease(*q.former)
	}
}

func writtenRelease(pkg scan.Package) *scan.Release {
	if version, exact := artifact.Exact(pkg); exact && pkg.Registry != "oci" {
		return newRelease(pkg, version)
	}
	return nil
}

func newRelease(pkg scan.Package, version string) *scan.Release {
	return &scan.Release{PinnedPackage: scan.PinnedPackage{Registry: pkg.Registry, Name: pkg.Name, Version: version}}
}

// askRegistries asks once for each package, however many subjects start it.
func (s *session) askRegistries(ctx context.Context, inquiries []*inquiry) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var groups [][]*inquiry
	indexes := map[[3]string]int{}
	for _, q := range inquiries {
		if !q.ask {
			continue
		}
		key := [3]string{q.pkg.Registry, registryName(q.pkg)}
		if q.pkg.Registry == "oci" {
			key[2] = q.pkg.Version // each tag is a request of its own
		}
		if _, seen := indexes[key]; !seen {
			indexes[key], groups = len(groups), append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], q)
	}
	sideBySide(len(groups), func(i int) {
		err := fmt.Errorf("only %d packages are looked up in one run", maxPackages)
		if i < maxPackages {
			err = s.askRegistry(ctx, groups[i])
		}
		if err != nil {
			for _, q := range groups[i] {
				q.gap(err)
				q.asWritten()
			}
		}
	})
}

func (s *session) askRegistry(ctx context.Context, group []*inquiry) error {
	pkg := group[0].pkg
	if pkg.Registry == "oci" {
		release, err := s.image(ctx, pkg)
		if err != nil {
			return err
		}
		for _, q := range group {
			q.Release, q.Unknown = new(*release), []string{"its age", "its publisher", "its advisories"}
		}
		return nil
	}
	fetch := s.npmCatalog
	if pkg.Registry == "pypi" {
		fetch = s.pypiCatalog
	}
	listed, err := fetch(ctx, registryName(pkg))
	if err != nil {
		return err
	}
	for _, q := range group {
		q.settle(listed)
		if pkg.Registry == "pypi" {
			s.pypiPublishers(ctx, q, listed)
		}
	}
	return nil
}

// settle picks the releases to compare from one answer, so that a field which a
// mirror leaves out is absent from both.
func (q *inquiry) settle(listed *catalog) {
	q.Release = listed.resolve(q.pkg)
	if q.former != nil {
		q.Earlier = listed.resolve(*q.former)
	} else {
		q.Earlier = listed.before(q.Release)
	}
	q.Publishers = listed.publishersUpTo(q.Earlier)
	if q.Release.Missing {
		if q.inBase && q.Earlier.Missing {
			q.gap(expected("the registry has neither this version nor the base's; if it is private, " + advice.AddItsRegistry))
		}
		return
	}
	if len(q.Release.Digests) == 0 {
		q.Unknown = append(q.Unknown, "its digest")
	}
	if q.Release.Published.IsZero() {
		q.Unknown = append(q.Unknown, "its age")
	}
	if q.pkg.Registry == "npm" && q.Release.Publisher == "" {
		q.Unknown = append(q.Unknown, "its publisher")
	}
}

// sideBySide calls work with each number below n, and waits for them all.
func sideBySide(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // work returns no error
}
