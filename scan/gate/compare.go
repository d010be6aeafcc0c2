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

// A trait is something that a subject of the head may share with one of the base.
type trait struct {
	kind        scan.SubjectKind
	file, value string
}

func identityOf(s *scan.Subject) trait { return trait{kind: s.Kind, value: s.Ref.Identity} }
func lineageOf(s *scan.Subject) trait  { return trait{kind: s.Kind, value: s.Ref.Lineage} }
func placeOf(s *scan.Subject) trait    { return trait{s.Kind, s.Ref.At.File, s.Ref.Name} }

// mostExposed keeps the most exposed reference that has each trait.
type mostExposed map[trait]*scan.Ref

func (m mostExposed) add(key trait, ref *scan.Ref) {
	if held := m[key]; key.value != "" && (held == nil || exposure(ref) > exposure(held)) {
		m[key] = ref
	}
}

// covering returns the reference that has a trait, if it is at least as exposed as ref.
func (m mostExposed) covering(key trait, ref *scan.Ref) *scan.Ref {
	if held := m[key]; held != nil && exposure(held) >= exposure(ref) {
		return held
	}
	return nil
}

// A baseline holds the subjects of the base by what a new one may share with them.
type baseline struct{ identities, lineages, places mostExposed }

func newBaseline(base, head []scan.Subject) baseline {
	type standing struct {
		place    trait
		identity string
		exposure int
	}
	standingOf := func(s *scan.Subject) standing { return standing{placeOf(s), s.Ref.Identity, exposure(&s.Ref)} }
	stays := map[standing]bool{}
	for i := range head {
		stays[standingOf(&head[i])] = true
	}
	b := baseline{mostExposed{}, mostExposed{}, mostExposed{}}
	for i := range base {
		subject := &base[i]
		b.identities.add(identityOf(subject), &subject.Ref)
		b.lineages.add(lineageOf(subject), &subject.Ref)
		// Several may share a name. One that is still there has not turned into another.
		if !stays[standingOf(subject)] {
			b.places.add(placeOf(subject), &subject.Ref)
		}
	}
	return b
}

// compare sets how a subject of the head relates to the base.
func (b baseline) compare(subject *scan.Subject) {
	ref := &subject.Ref
	if b.identities.covering(identityOf(subject), ref) != nil {
		subject.Status, subject.Before = scan.Unchanged, nil
	} else if before := b.lineages.covering(lineageOf(subject), ref); before != nil {
		subject.Status, subject.Before = scan.Bumped, before
	} else if before := b.places.covering(placeOf(subject), ref); before != nil {
		subject.Status, subject.Before = scan.Changed, before
	} else {
		subject.Status, subject.Before = scan.Added, nil
	}
}

// movedSubjects returns the subjects of the head that are excused by one of
// the base in another file or under another name.
func movedSubjects(base, head []scan.Subject) []*scan.Subject {
	key := func(ref scan.Ref) [4]string {
		return [4]string{ref.Via, ref.At.File, ref.Name, cmp.Or(ref.Lineage, ref.Identity)}
	}
	stayed := map[[4]string]bool{}
	for _, subject := range base {
		stayed[key(subject.Ref)] = true
	}
	var moved []*scan.Subject
	for i, subject := range head {
		if (subject.Status == scan.Unchanged || subject.Status == scan.Bumped) && !stayed[key(subject.Ref)] {
			moved = append(moved, &head[i])
		}
	}
	return moved
}
