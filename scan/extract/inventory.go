package extract

import (
	"cmp"
	"fmt"
	"slices"

	"mcplatch/scan"
)

func compareLocations(a, b scan.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (f *findings) inventory() scan.Inventory {
	slices.SortStableFunc(f.gaps, func(a, b scan.Gap) int { return cmp.Or(compareLocations(a.At, b.At), cmp.Compare(a.Why, b.Why)) })
	inventory := scan.Inventory{Refs: f.distinctRefs(), Gaps: slices.Compact(f.gaps)}
	for _, ref := range inventory.Refs {
		inventory.Subjects = append(inventory.Subjects, scan.Subject{Kind: scan.ServerSubject, Ref: ref})
	}
	for _, subject := range f.distinctOthers() {
		inventory.Subjects = append(inventory.Subjects, subject)
		if setting, ok := subject.Setting(); ok {
			inventory.Settings = append(inventory.Settings, setting)
		}
	}
	return inventory
}

// distinctOthers keeps one reading of each subject that is no server. One that a
// file declares again gets an identity of its own, so that a change which adds
// the repeat is seen to add something.
func (f *findings) distinctOthers() []scan.Subject {
	order := func(a, b scan.Subject) int {
		x, _ := a.Setting()
		y, _ := b.Setting()
		return cmp.Or(compareLocations(a.Ref.At, b.Ref.At), cmp.Compare(a.Ref.Name, b.Ref.Name), cmp.Compare(x.Value, y.Value), cmp.Compare(a.Ref.Identity, b.Ref.Identity))
	}
	f.others = withoutSecondReadings(f.others)
	slices.SortStableFunc(f.others, order)
	others := slices.CompactFunc(f.others, func(a, b scan.Subject) bool { return order(a, b) == 0 })
	repeats := map[[2]string]int{}
	for i := range others {
		ref := &others[i].Ref
		key := [2]string{ref.At.File, ref.Identity}
		if repeats[key]++; repeats[key] > 1 {
			ref.Identity = digest(fmt.Appendf(nil, "%s, repeat %d", ref.Identity, repeats[key]))
		}
	}
	return others
}

// distinctRefs keeps one reading of an entry that was reached in several ways:
// the most alive, with the link or pointer that leads to it. Another reading
// stays only if it starts further files or is loaded from another directory.
func (f *findings) distinctRefs() []scan.Ref {
	off := map[serverIn]bool{}
	for _, server := range f.switchedOff {
		off[server] = true
	}
	for i, ref := range f.refs {
		f.refs[i].Disabled = ref.Disabled || off[serverIn{fold(ref.as), ref.Name}]
	}
	place := func(a, b found) int {
		return cmp.Or(compareLocations(a.At, b.At), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URL, b.URL),
			cmp.Compare(a.Command, b.Command), slices.Compare(a.Args, b.Args))
	}
	slices.SortStableFunc(f.refs, func(a, b found) int { return cmp.Or(place(a, b), cmp.Compare(b.weight(), a.weight())) })
	var refs []scan.Ref
	var first found
	for i, ref := range f.refs {
		if i == 0 || place(first, ref) != 0 {
			first = ref
		} else if first.covers(ref) {
			continue
		}
		refs = append(refs, ref.Ref)
	}
	return refs
}

// weight ranks the readings of one entry: live, then switched on, then by a known client, then linked to.
func (f found) weight() (weight int) {
	for _, counts := range []bool{f.Live(), !f.Disabled, f.Client != "", f.Via != ""} {
		if weight *= 2; counts {
			weight++
		}
	}
	return weight
}

// covers reports whether another reading of the same entry adds nothing.
func (f found) covers(other found) bool {
	known := digests(f.Ref)
	startsMore := slices.ContainsFunc(digests(other.Ref), func(digest string) bool { return !slices.Contains(known, digest) })
	elsewhere := other.Via != "" && other.Live() && other.root != f.root
	return !startsMore && !elsewhere && (f.Via != other.Via || f.Identity == other.Identity)
}
