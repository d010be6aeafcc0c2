package gate

import (
	"cmp"
	"context"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// attachPins gives each subject its trusted pin, and the one that the change proposes.
func attachPins(ctx context.Context, in Input, evidence *scan.Evidence) error {
	lock, problem, err := readLock(ctx, in.trusted())
	if err != nil {
		return err
	}
	edited := in.edits(scan.LockPath)
	if problem != nil {
		evidence.Gaps = append(evidence.Gaps, scan.Gap{
			What: scan.LockPath, Why: problem.Error(), At: scan.Location{File: scan.LockPath}, Expected: edited,
		})
	}
	var proposed *pin.Lock
	if edited {
		// A broken proposal is reported with the edit itself.
		if proposed, _, err = readLock(ctx, in.Head); err != nil {
			return err
		}
	}
	subjects := evidence.Subjects()
	own, shared, offered := pin.NewIndex(pinsOf(lock), subjects), pin.NewIndex(asShared(in.SharedPins), nil), pin.NewIndex(pinsOf(proposed), nil)
	for _, subject := range subjects {
		match, common := own.Match(*subject), shared.Match(*subject)
		subject.Pin = cmp.Or(match.Exact(), common.Exact())
		switch {
		case subject.Pin != nil:
		case subject.Status == scan.Present:
			subject.OldPin = cmp.Or(match.Pin(), common.Earlier())
		case subject.Status == scan.Bumped:
			subject.OldPin = cmp.Or(match.Earlier(), common.Earlier())
		}
		if head := offered.Match(*subject).Exact(); head != nil && !samePin(head, subject.Pin) {
			subject.HeadPin = head
		}
	}
	for i, edit := range evidence.Controls {
		if edit.Control == scan.LockControl && proposed != nil {
			evidence.Controls[i].FollowsBumps = followsBumps(pinEdits(pinsOf(lock), proposed.Pins), subjects)
		}
	}
	return nil
}

// asShared marks an organisation's pins. Their surroundings were another repository's.
func asShared(pins []scan.Pin) []scan.Pin {
	pins = slices.Clone(pins)
	for i := range pins {
		pins[i].Surroundings, pins[i].Shared = nil, true
	}
	return pins
}

func pinsOf(lock *pin.Lock) []scan.Pin {
	if lock == nil {
		return nil
	}
	return lock.Pins
}

func byIdentity(pins []scan.Pin) map[string]*scan.Pin {
	indexed := make(map[string]*scan.Pin, len(pins))
	for i := range pins {
		indexed[pins[i].Identity] = &pins[i]
	}
	return indexed
}

func samePin(a, b *scan.Pin) bool {
	return a != nil && b != nil && sameApproval(a, b) && samePackage(a.Package, b.Package)
}

// sameApproval reports whether two pins accept the same definitions and findings in the same surroundings.
func sameApproval(a, b *scan.Pin) bool {
	return a.IdentityOnly == b.IdentityOnly && a.SignedIn == b.SignedIn && a.FromFile == b.FromFile &&
		slices.Equal(a.Surroundings, b.Surroundings) &&
		pin.Digest(a.Definitions) == pin.Digest(b.Definitions) &&
		len(pin.Added(a.Accepted, b.Accepted))+len(pin.Added(b.Accepted, a.Accepted)) == 0
}

func samePackage(a, b *scan.PinnedPackage) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Registry == b.Registry && a.Name == b.Name && a.Version == b.Version && slices.Equal(a.Digests, b.Digests)
}
