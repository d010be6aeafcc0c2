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
	own, shared, offered := pin.NewIndex(pinsOf(lock), subjects), pin.NewIndex(withoutSurroundings(in.SharedPins), nil), pin.NewIndex(pinsOf(proposed), nil)
	for _, subject := range subjects {
		match := own.Match(*subject)
		subject.Pin = cmp.Or(match.Exact(), shared.Match(*subject).Exact())
		if subject.Pin == nil && !evidence.Change {
			subject.OldPin = match.Pin()
		}
		if head := offered.Match(*subject).Exact(); head != nil && !samePin(head, subject.Pin) {
			subject.HeadPin = head
		}
	}
	return nil
}

// withoutSurroundings is for an organisation's pins, which were made in another repository.
func withoutSurroundings(pins []scan.Pin) []scan.Pin {
	pins = slices.Clone(pins)
	for i := range pins {
		pins[i].Surroundings = nil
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
	return a != nil && b != nil && a.IdentityOnly == b.IdentityOnly && slices.Equal(a.Surroundings, b.Surroundings) &&
		pin.Digest(a.Definitions) == pin.Digest(b.Definitions)
}
