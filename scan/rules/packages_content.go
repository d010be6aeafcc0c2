package rules

import (
	"cmp"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func replacedRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ReplacedPackage, Severity: scan.High,
			Summary: "a pinned version now has other content",
			Help: "With `--packages`: the registry gives another digest for this exact version than the lock file holds. " +
				"npm and PyPI never allow that, so a mirror or the lock file has been tampered with. An image's tag may have been pushed again.",
			Fix: "Find out who replaced it. If the new content is honest, run `mcplatch pin --packages`; for an image, name its digest in the entry.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			pinned := p.pinned()
			if gone, gained := p.digestsSince(pinned); gone != nil && gained != nil && !p.movingTag() {
				findings := p.starts("whose content is not what was pinned", "")
				findings[0].Before, findings[0].After = strings.Join(gone, "\n"), strings.Join(gained, "\n")
				findings[0].Key += findings[0].After
				return findings
			}
			return nil
		}),
		flags:  []example{pinnedAs("The registry gives another digest than the pin holds.", "1.1.0", "sha512-other")},
		allows: []example{pinnedAs("A mirror gives only another kind of digest.", "1.1.0", "sha1:other"), pinnedAs("The digest is the pinned one.", "1.1.0", "sha512-new")},
	}
}

func movedRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.MovedRelease, Severity: scan.Medium,
			Summary: "an unchanged entry now installs something that was not pinned",
			Help:    "With `--packages`: a tag or range stands for another release than when it was pinned, or a release on PyPI has gained a file.",
			Fix:     "Review the release, then run `mcplatch pin --packages`. An exact version or digest keeps the entry from moving.",
		},
		check: eachRelease(func(p packageUse) []scan.Finding {
			pinned := p.pinned()
			gone, gained := p.digestsSince(pinned)
			switch {
			case gained != nil && p.movingTag():
				return p.starts("which has moved since it was pinned", strings.Join(gained, " "))
			case gained != nil && gone == nil:
				return p.starts("which has gained a file since it was pinned", strings.Join(gained, " "))
			case pinned != nil && p.Pin != nil && firmness(p.pkg) == 0 && !p.release.Missing && !p.sameVersion(pinned):
				return p.starts("but "+wiringShort(pinned.Version)+" was pinned", "")
			}
			return nil
		}),
		flags:  []example{pinnedAs("notes-mcp@latest was pinned at 1.0.0, and is now 1.1.0.", "1.0.0", "sha512-old")},
		allows: []example{pinnedAs("It is still the pinned release.", "1.1.0", "sha512-new")},
	}
}

// pinned returns the package of the pin that counts, if that has digests.
func (p packageUse) pinned() *scan.PinnedPackage {
	pin := cmp.Or(p.Pin, p.HeadPin, p.OldPin)
	if p.in.trustsHeadPins() {
		pin = cmp.Or(p.HeadPin, pin)
	}
	if pin == nil || pin.Package == nil || len(pin.Package.Digests) == 0 || !artifact.Same(p.pkg, scan.Package{Registry: pin.Package.Registry, Name: pin.Package.Name}) {
		return nil
	}
	return pin.Package
}

func (p packageUse) sameVersion(pinned *scan.PinnedPackage) bool {
	order, ordered := artifact.Order(p.pkg.Registry, pinned.Version, p.release.Version)
	return pinned.Version == p.release.Version || ordered && order == 0 && p.pkg.Registry != "oci"
}

// movingTag is true for an image's tag, such as latest or 3.12, that is meant to be pushed again.
func (p packageUse) movingTag() bool { return p.pkg.Registry == "oci" && firmness(p.pkg) == 0 }

// digestsSince compares the release with a pin of the same version. A kind of
// digest that only one side has says nothing.
func (p packageUse) digestsSince(pinned *scan.PinnedPackage) (gone, gained []string) {
	if pinned == nil || !p.sameVersion(pinned) {
		return nil, nil
	}
	return lacking(pinned.Digests, p.release.Digests), lacking(p.release.Digests, pinned.Digests)
}

func lacking(digests, others []string) (absent []string) {
	has := map[string]bool{}
	for _, other := range others {
		has[other], has[artifact.Algorithm(other)] = true, true
	}
	for _, digest := range digests {
		if has[artifact.Algorithm(digest)] && !has[digest] {
			absent = append(absent, digest)
		}
	}
	return absent
}
