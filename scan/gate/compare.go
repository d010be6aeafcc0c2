package gate

import (
	"cmp"

	"mcplatch/scan"
)

// exposure ranks how close a reference is to being loaded. A disabled server
// in a live place ranks above docs, since some clients ignore the switch.
func exposure(ref *scan.Ref) int {
	switch {
	case !ref.Live():
		return 0
	case ref.Disabled:
		return 1
	}
	return 2
}

// mostExposed keeps the most exposed reference under each key.
type mostExposed map[string]*scan.Ref

func (m mostExposed) add(key string, ref *scan.Ref) {
	if held := m[key]; key != "" && (held == nil || exposure(ref) > exposure(held)) {
		m[key] = ref
	}
}

// covering returns the reference under key if it is at least as exposed as ref.
func (m mostExposed) covering(key string, ref *scan.Ref) *scan.Ref {
	if held := m[key]; held != nil && exposure(held) >= exposure(ref) {
		return held
	}
	return nil
}

func place(ref *scan.Ref) string {
	if ref.Name == "" {
		return ""
	}
	return ref.At.File + "\x00" + ref.Name
}

// A baseline holds the references of the base by what a new one may share with them.
type baseline struct{ identities, lineages, places mostExposed }

func newBaseline(refs []scan.Ref) baseline {
	b := baseline{mostExposed{}, mostExposed{}, mostExposed{}}
	for i := range refs {
		ref := &refs[i]
		b.identities.add(ref.Identity, ref)
		b.lineages.add(ref.Lineage, ref)
		b.places.add(place(ref), ref)
	}
	return b
}

// compare says how a reference of the head relates to the base.
func (b baseline) compare(ref *scan.Ref) scan.Server {
	if b.identities.covering(ref.Identity, ref) != nil {
		return scan.Server{Ref: *ref, Status: scan.Unchanged}
	}
	if before := b.lineages.covering(ref.Lineage, ref); before != nil {
		return scan.Server{Ref: *ref, Status: scan.Bumped, Before: before}
	}
	if before := b.places.covering(place(ref), ref); before != nil {
		return scan.Server{Ref: *ref, Status: scan.Changed, Before: before}
	}
	return scan.Server{Ref: *ref, Status: scan.Added}
}

// movedServers returns the servers that are excused by a reference of the base
// in another file or under another name.
func movedServers(base []scan.Ref, servers []scan.Server) []*scan.Server {
	key := func(ref scan.Ref) [4]string {
		return [4]string{ref.Via, ref.At.File, ref.Name, cmp.Or(ref.Lineage, ref.Identity)}
	}
	stayed := map[[4]string]bool{}
	for _, ref := range base {
		stayed[key(ref)] = true
	}
	var moved []*scan.Server
	for i, server := range servers {
		if (server.Status == scan.Unchanged || server.Status == scan.Bumped) && !stayed[key(server.Ref)] {
			moved = append(moved, &servers[i])
		}
	}
	return moved
}

// newSettings returns the settings that the head has more often than the base.
func newSettings(base, head []scan.Field) []scan.Field {
	unplaced := func(field scan.Field) scan.Field {
		field.At = scan.Location{File: field.At.File}
		return field
	}
	left := map[scan.Field]int{}
	for _, field := range base {
		left[unplaced(field)]++
	}
	var added []scan.Field
	for _, field := range head {
		if left[unplaced(field)]--; left[unplaced(field)] < 0 {
			added = append(added, field)
		}
	}
	return added
}
