package gate

import (
	"context"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// attachPins gives each server its trusted pin, and the one that the change proposes.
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
	trustedPins, proposedPins := byIdentity(slices.Concat(in.SharedPins, pinsOf(lock))), byIdentity(pinsOf(proposed))
	for i := range evidence.Servers {
		server := &evidence.Servers[i]
		server.Pin = trustedPins[server.Ref.Identity]
		if head := proposedPins[server.Ref.Identity]; head != nil && !samePin(head, server.Pin) {
			server.HeadPin = head
		}
	}
	if !evidence.Change {
		attachOldPins(evidence.Servers, pinsOf(lock))
	}
	return nil
}

// attachOldPins pairs the servers that have no pin with the pins that have no server.
func attachOldPins(servers []scan.Server, pins []scan.Pin) {
	present := map[string]bool{}
	for _, server := range servers {
		if server.Ref.Live() {
			present[server.Ref.Identity] = true
		}
	}
	byName, byLineage := map[string]*scan.Pin{}, map[string]*scan.Pin{}
	for i, p := range pins {
		if !present[p.Identity] {
			byName[p.Name], byLineage[p.Lineage] = &pins[i], &pins[i]
		}
	}
	delete(byName, "")
	delete(byLineage, "")
	for i := range servers {
		if server := &servers[i]; server.Pin == nil {
			if server.OldPin = byLineage[server.Ref.Lineage]; server.OldPin == nil {
				server.OldPin = byName[server.Ref.Name]
			}
		}
	}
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
	return a != nil && b != nil && a.IdentityOnly == b.IdentityOnly && pin.Digest(a.Definitions) == pin.Digest(b.Definitions)
}
