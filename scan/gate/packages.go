package gate

import (
	"context"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// A PackageChecker asks registries about the subjects' packages, and sets their Supply.
type PackageChecker interface {
	Check(ctx context.Context, subjects []*scan.Subject)
}

// packageGaps lists what could not be learnt about the judged packages, once for all copies of an entry.
func packageGaps(evidence *scan.Evidence) (gaps []scan.Gap) {
	listed := map[[2]string]bool{}
	for _, subject := range evidence.Judged() {
		if subject.Supply == nil {
			continue
		}
		own := slices.Clone(subject.Supply.Gaps)
		if unknown := subject.Supply.Unknown; len(unknown) > 0 {
			own = append(own, scan.Gap{Why: "the services that were asked do not give " + strings.Join(unknown, " or "), Expected: true})
		}
		pkg := subject.Ref.Launch.Package
		for _, gap := range own {
			if key := [2]string{subject.Ref.Identity, gap.Why}; !listed[key] {
				listed[key], gap.What = true, "the package "+text.Truncate(text.Redact(strings.TrimSpace(pkg.Name+" "+pkg.Version)), 120)
				gaps = append(gaps, gapAbout(subject, gap))
			}
		}
	}
	return gaps
}

// resolved returns a copy of the release that a registry gave, in this run or else when the subject was pinned.
func resolved(subject *scan.Subject) *scan.PinnedPackage {
	release := subject.Supply.Pinned()
	if pin := subject.Pin; release == nil && pin != nil && pin.Package != nil && len(pin.Package.Digests) > 0 {
		release = new(*pin.Package)
	}
	return release
}
