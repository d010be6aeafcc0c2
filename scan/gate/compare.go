package gate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
)

// exposure ranks how close a reference is to being loaded. A disabled server
// in a live place ranks above docs, since some clients ignore the switch.
func exposure(ref *scan.Ref) int {
	switch {
	case !ref.Live():
		return 0
	case ref.Published:
		return 1
	case ref.Disabled:
		return 2
	case ref.SwitchIgnored: // another client may heed it, and whoever approved it may have
		return 3
	}
	return 4
}

// A trait is something that a subject of the head may share with one of the base.
type trait struct {
	kind        scan.SubjectKind
	file, value string
}

func identityOf(s *scan.Subject) trait { return trait{kind: s.Kind, value: s.Ref.Identity} }
func lineageOf(s *scan.Subject) trait  { return trait{kind: s.Kind, value: s.Ref.Lineage} }
func wiringOf(s *scan.Subject) trait   { return trait{s.Kind, s.Ref.At.File, s.Ref.Wiring} }
func likenessOf(s *scan.Subject) trait { return trait{kind: s.Kind, value: s.Ref.Likeness} }

// placeOf tells the entries of a registry manifest, which all have its name, by their sort.
func placeOf(s *scan.Subject) trait {
	place := trait{s.Kind, s.Ref.At.File, s.Ref.Name}
	if pkg := s.Ref.Launch.Package; s.Ref.Published && pkg != nil {
		place.value += " " + pkg.Registry
	} else if s.Ref.Published {
		place.value += " " + string(s.Ref.Transport)
	}
	return place
}

// entryOf is what a subject keeps while only its scripts are edited. It tells
// apart those that share a name, as the hooks of one event do. For an
// entry of a registry manifest it is the package or the address.
func entryOf(s *scan.Subject) trait {
	switch pkg := s.Ref.Launch.Package; {
	case s.Ref.Published && pkg != nil:
		return trait{s.Kind, s.Ref.At.File, pkg.Registry + " " + pkg.Name}
	case s.Ref.Published:
		return trait{s.Kind, s.Ref.At.File, s.Ref.URL}
	case s.Kind != scan.AutorunSubject:
		return trait{}
	}
	parts := []string{digest(s.Ref.Args...)}
	for _, field := range s.Ref.Fields {
		parts = append(parts, digest(string(field.Role), field.Name, field.Value))
	}
	slices.Sort(parts)
	return trait{s.Kind, s.Ref.At.File, digest(parts...)}
}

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
type baseline struct {
	identities, likenesses, lineages, wirings, entries, places mostExposed
	// exact finds a subject that has not changed at all.
	exact map[exactKey]*scan.Ref
	// surrounded holds, for each identity, what surrounds it in any of its places.
	surrounded map[string]map[surrounding]bool
	moves      moves
}

// An exactKey is all that says where a subject is, and what it is.
type exactKey struct {
	place         trait
	via, identity string
	exposure      int
}

func exactKeyOf(s *scan.Subject) exactKey {
	return exactKey{placeOf(s), s.Ref.Via, s.Ref.Identity, exposure(&s.Ref)}
}

// A surrounding is one setting or file around a subject.
type surrounding struct {
	file, name, value string
	own               bool // it is source of the project's own program
}

func surroundingsOf(ref *scan.Ref) map[surrounding]bool {
	all := map[surrounding]bool{}
	for _, field := range ref.Surroundings {
		all[surrounding{file: field.At.File, name: field.Name, value: field.Value}] = true
	}
	for _, file := range ref.Launch.Files {
		if file.Indirect {
			all[surrounding{file: file.Path, value: file.Digest, own: file.Own}] = true
		}
	}
	return all
}

func newBaseline(base, head []scan.Subject, moved moves) baseline {
	stays, entryStays := map[exactKey]bool{}, map[trait]bool{}
	for i := range head {
		stays[exactKeyOf(&head[i])] = true
		entryStays[entryOf(&head[i])] = entryOf(&head[i]) != trait{}
	}
	b := baseline{mostExposed{}, mostExposed{}, mostExposed{}, mostExposed{}, mostExposed{}, mostExposed{}, map[exactKey]*scan.Ref{}, map[string]map[surrounding]bool{}, moved}
	for i := range base {
		subject := &base[i]
		ref := &subject.Ref
		b.exact[exactKeyOf(subject)] = ref
		b.identities.add(identityOf(subject), ref)
		b.likenesses.add(likenessOf(subject), ref)
		b.lineages.add(lineageOf(subject), ref)
		b.wirings.add(wiringOf(subject), ref)
		// Several may share a name. One that the head still has unchanged is not the earlier form of another.
		switch entry := entryOf(subject); {
		case stays[exactKeyOf(subject)]:
		case entryStays[entry]:
			b.entries.add(entry, ref)
		default:
			b.places.add(placeOf(subject), ref)
		}
		if !stays[exactKeyOf(subject)] {
			b.moves.add(subject)
		}
		around := surroundingsOf(ref)
		maps.Copy(around, b.surrounded[ref.Identity])
		b.surrounded[ref.Identity] = around
	}
	return b
}

// compare sets how a subject of the head relates to the base. edited holds the
// paths that the change touches.
func (b baseline) compare(subject *scan.Subject, edited map[string]bool) {
	ref := &subject.Ref
	same := cmp.Or(b.exact[exactKeyOf(subject)], b.identities.covering(identityOf(subject), ref))
	// A copy for another client, or an entry with new metadata, is the same if it is trusted no further.
	if alike := b.likenesses.covering(likenessOf(subject), ref); same == nil && alike != nil && len(ref.FieldsOf(scan.RoleTrust)) <= len(alike.FieldsOf(scan.RoleTrust)) {
		same = alike
	}
	if same == nil {
		same = b.moves.take(subject)
	}
	older := b.lineages.covering(lineageOf(subject), ref)
	placed := b.places.covering(placeOf(subject), ref)
	if placed != nil && older != nil && placed.Lineage == ref.Lineage {
		older = placed
	}
	subject.Before = cmp.Or(same, older, b.wirings.covering(wiringOf(subject), ref), b.entries.covering(entryOf(subject), ref), placed)

	foreign, own := b.newSurroundings(subject, edited)
	subject.NewSurroundings = foreign
	switch {
	case subject.Before == nil:
		subject.Status = scan.Added
		if off := b.identities[identityOf(subject)]; off != nil && off.At.File == ref.At.File {
			subject.WasDisabledBy = off.DisabledBy
		}
	case foreign || own || same == nil && older == nil:
		subject.Status = scan.Changed
	case same == nil:
		subject.Status = scan.Bumped
	default:
		subject.Status, subject.Before = scan.Unchanged, nil
	}
}

// newSurroundings reports whether the change alters what surrounds a subject,
// and whether it edits source of the project's own that is started from there.
func (b baseline) newSurroundings(subject *scan.Subject, edited map[string]bool) (foreign, own bool) {
	differs := func(s surrounding) { foreign, own = foreign || !s.own, own || s.own }
	before, now := subject.Before, surroundingsOf(&subject.Ref)
	if before == nil {
		for s := range now {
			if edited[s.file] {
				differs(s)
			}
		}
		return foreign, own
	}
	// An edit to a script may bring a setting into play that the base had. That is part of the edit.
	if scriptEdited(before, &subject.Ref) {
		count := differs
		differs = func(s surrounding) {
			if edited[s.file] {
				count(s)
			}
		}
	}
	// A copy for another client may have less around it than its original, but not more.
	known, stayed := b.surrounded[before.Identity], before.At.File == subject.Ref.At.File && before.Via == subject.Ref.Via
	if stayed {
		known = surroundingsOf(before)
	}
	from, to := renamedFolder(before.At.File, subject.Ref.At.File)
	for s := range surroundingsOf(before) {
		// What the change itself takes away counts wherever the subject now is.
		if !now[s] && !now[s.moved(from, to)] && (stayed || edited[s.file]) {
			differs(s)
		}
	}
	for s := range now {
		if !known[s] && !known[s.moved(to, from)] {
			differs(s)
		}
	}
	return foreign, own
}

// moved returns the surrounding as it is once a folder has another name.
func (s surrounding) moved(from, to string) surrounding {
	if rest, inside := strings.CutPrefix(s.file, from); inside {
		s.file = to + rest
	}
	return s
}

// scriptEdited reports whether a launcher that is part of both identities differs between them.
func scriptEdited(before, now *scan.Ref) bool {
	return before.At.File == now.At.File && slices.ContainsFunc(now.Launch.Files, func(file scan.Launcher) bool {
		return !file.Indirect && !file.Own && slices.ContainsFunc(before.Launch.Files, func(old scan.Launcher) bool { return old.Path == file.Path }) &&
			!slices.ContainsFunc(before.Launch.Files, func(old scan.Launcher) bool { return old.Digest == file.Digest })
	})
}

// renamedFolder returns what is left of two paths without the end that they share.
func renamedFolder(before, now string) (from, to string) {
	for {
		dirBefore, nameBefore := path.Split(strings.TrimSuffix(before, "/"))
		dirNow, nameNow := path.Split(strings.TrimSuffix(now, "/"))
		if nameBefore != nameNow || nameNow == "" {
			return before, now
		}
		before, now = dirBefore, dirNow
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
