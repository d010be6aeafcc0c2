// Package pin reads and writes the lock file, and says how a server's
// definitions differ from those that were approved.
package pin

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcplatch/scan"
)

// Diff returns the pinned kinds of definition that differ, sorted by kind and
// name. Order, key order, the spelling of numbers and strings, and per-run ids
// and times are no difference.
//
// One name may have several variants. A variant found only in after is reported
// as an edit of one in before. Variants left over in before are removals.
func Diff(before, after []scan.Definition) []scan.Difference {
	var differences []scan.Difference
	old, current := sortedPinned(before), sortedPinned(after)
	for len(old) > 0 || len(current) > 0 {
		var next *scan.Definition
		if len(current) == 0 || len(old) > 0 && compareNames(old[0], current[0]) < 0 {
			next = old[0]
		} else {
			next = current[0]
		}
		was, is := countNamed(old, next), countNamed(current, next)
		differences = append(differences, diffVariants(old[:was], current[:is])...)
		old, current = old[was:], current[is:]
	}
	return differences
}

// Drift returns how an observation differs from a pin. Either may be nil.
func Drift(pin *scan.Pin, seen *scan.Observation) []scan.Difference {
	if pin == nil || pin.IdentityOnly || seen == nil {
		return nil
	}
	offered := sortedPinned(seen.Definitions)
	return slices.DeleteFunc(Diff(pin.Definitions, seen.Definitions), func(c scan.Difference) bool {
		if c.After != nil {
			return false
		}
		// Two removals are not drift: that of a prompt's text, since the prompt's own
		// removal is reported, and that of one variant of a name that is still offered.
		_, stillOffered := slices.BinarySearchFunc(offered, &scan.Definition{Kind: c.Kind, Name: c.Name}, compareNames)
		return !seen.Listed || pin.SignedIn || c.Kind == scan.PromptText || stillOffered
	})
}

// Digest returns "sha256:" and a hex digest that two lists share exactly when
// their [Diff] is empty. It is not for storing: it follows what Diff ignores.
func Digest(definitions []scan.Definition) string {
	var parts []string
	for _, d := range sortedPinned(definitions) {
		sum := fingerprintOf(d)
		parts = append(parts, string(appendCounted(appendCounted(sum[:], string(d.Kind)), validName(d.Name))))
	}
	return digestOfSet(parts)
}

func digestOfSet(parts []string) string {
	slices.Sort(parts)
	var all []byte
	for _, part := range slices.Compact(parts) {
		all = appendCounted(all, part)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(all))
}

func sortedPinned(definitions []scan.Definition) []*scan.Definition {
	pinned := make([]*scan.Definition, 0, len(definitions))
	for i := range definitions {
		if definitions[i].Kind.Pinned() {
			pinned = append(pinned, &definitions[i])
		}
	}
	slices.SortFunc(pinned, func(a, b *scan.Definition) int {
		if order := compareNames(a, b); order != 0 {
			return order
		}
		return bytes.Compare(a.Raw, b.Raw)
	})
	return pinned
}

func compareNames(a, b *scan.Definition) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(validName(a.Name), validName(b.Name)))
}

// validName replaces a lone surrogate, which JSON readers decode in different
// ways. The definition itself still holds the exact name.
func validName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid strings.Builder
	for name != "" {
		r, size := nextRune(name)
		valid.WriteRune(r)
		name = name[size:]
	}
	return valid.String()
}

func countNamed(sorted []*scan.Definition, like *scan.Definition) int {
	n := 0
	for n < len(sorted) && compareNames(sorted[n], like) == 0 {
		n++
	}
	return n
}

// diffVariants compares definitions that share a kind and a name.
func diffVariants(old, current []*scan.Definition) []scan.Difference {
	if slices.EqualFunc(old, current, func(a, b *scan.Definition) bool { return bytes.Equal(a.Raw, b.Raw) }) {
		return nil
	}
	gone, added := unmatched(old, current)
	var differences []scan.Difference
	for i, d := range added {
		difference := scan.Difference{Kind: d.Kind, Name: d.Name, After: d.Raw}
		if i < len(gone) {
			difference.Before = gone[i].Raw
		} else if len(old) > 0 {
			difference.Before = old[0].Raw
		}
		differences = append(differences, difference)
	}
	for _, d := range gone[min(len(gone), len(added)):] {
		differences = append(differences, scan.Difference{Kind: d.Kind, Name: d.Name, Before: d.Raw})
	}
	return differences
}

// unmatched returns the distinct variants that only one of the sides has.
func unmatched(old, current []*scan.Definition) (gone, added []*scan.Definition) {
	const inOld, inCurrent = 1, 2
	both := slices.Concat(old, current)
	prints := make([]fingerprint, len(both))
	sides := make(map[fingerprint]int)
	for i, d := range both {
		prints[i] = fingerprintOf(d)
		if i < len(old) {
			sides[prints[i]] |= inOld
		} else {
			sides[prints[i]] |= inCurrent
		}
	}
	for i, d := range both {
		switch sides[prints[i]] {
		case inOld:
			gone = append(gone, d)
		case inCurrent:
			added = append(added, d)
		}
		delete(sides, prints[i])
	}
	return gone, added
}
