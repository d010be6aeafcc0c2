package pinning

import (
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// prune adds an item for each pin whose server is gone. While a config cannot
// be read, any pin could be for a server in it.
func (s *session) prune() {
	if len(s.unread()) > 0 {
		return
	}
	needed := s.liveIdentities()
	for _, it := range s.items {
		if it.old != nil {
			needed[it.old.Identity] = true
		}
	}
	for i, p := range s.file.Pins {
		unread := s.Policy.ServersOnly && p.Kind != scan.ServerSubject
		if !needed[p.Identity] && !unread && (len(s.Servers) == 0 || slices.Contains(s.Servers, p.Name)) {
			s.items = append(s.items, &item{old: &s.file.Pins[i], action: removed})
		}
	}
}

func (s *session) liveIdentities() map[string]bool {
	live := map[string]bool{}
	for _, subject := range s.evidence.Subjects() {
		live[subject.Ref.Identity] = live[subject.Ref.Identity] || subject.Ref.Live()
	}
	return live
}

func (s *session) newLock() (_ *pin.Lock, changed bool) {
	lock, dropped, live := &pin.Lock{}, map[string]bool{}, s.liveIdentities()
	for _, it := range s.items {
		switch it.action {
		case added, updated:
			lock.Pins, changed = append(lock.Pins, *it.pin), true
			// Another config may still have the version that this one was bumped from.
			if it.old != nil && (!it.entryChanged() || !live[it.old.Identity]) {
				dropped[it.old.Identity] = true
			}
		case removed:
			dropped[it.old.Identity], changed = true, true
		case unchanged:
			// An older pin gains its head when the file is written anyway.
			it.old.Package, it.old.Places = it.pin.Package, it.pin.Places
		case kept, refused, skipped:
		}
	}
	for _, p := range s.file.Pins {
		if !dropped[p.Identity] {
			lock.Pins = append(lock.Pins, p)
		}
	}
	return lock, changed
}
