package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/text"
)

// A pinEdit is a pin that differs between two lock files. before is nil for a
// new pin, and after for a dropped one.
type pinEdit struct{ before, after *scan.Pin }

// pinEdits pairs each pin of the new lock file with the one that it stems from.
func pinEdits(before, after []scan.Pin) []pinEdit {
	kept := byIdentity(after)
	var staying []*scan.Subject
	for _, p := range after {
		staying = append(staying, &scan.Subject{Ref: scan.Ref{Identity: p.Identity}})
	}
	index, replaced := pin.NewIndex(before, staying), map[*scan.Pin]bool{}
	var edits []pinEdit
	for i, p := range after {
		old := index.Match(scan.Subject{Kind: p.Kind, Ref: scan.Ref{Name: p.Name, Identity: p.Identity, Lineage: p.Lineage}}).Pin()
		replaced[old] = true
		if !samePin(old, &after[i]) || !sameKeys(old, &after[i]) {
			edits = append(edits, pinEdit{old, &after[i]})
		}
	}
	for i, p := range before {
		if kept[p.Identity] == nil && !replaced[&before[i]] {
			edits = append(edits, pinEdit{before: &before[i]})
		}
	}
	return edits
}

// sameKeys reports whether the same subjects find both pins.
func sameKeys(a, b *scan.Pin) bool {
	return a.Identity == b.Identity && a.Wiring == b.Wiring && a.Lineage == b.Lineage && a.Name == b.Name
}

// followsBumps reports whether the edits only carry pins over to versions that
// the change bumps to. That approves nothing which the old pins did not.
func followsBumps(edits []pinEdit, subjects []*scan.Subject) bool {
	for _, edit := range edits {
		carried := func(s *scan.Subject) bool {
			old, next := s.EarlierPin(), s.HeadPin
			return old != nil && next != nil && old == edit.before && next == edit.after && sameApproval(old, next) &&
				next.Name == old.Name && next.Lineage == old.Lineage && next.Identity == s.Ref.Identity && next.Wiring == s.Ref.Wiring &&
				namesPackageOf(next, s.Ref)
		}
		if !slices.ContainsFunc(subjects, carried) {
			return false
		}
	}
	return len(edits) > 0
}

// namesPackageOf reports whether the head of a pin tells its readers the truth.
func namesPackageOf(p *scan.Pin, ref scan.Ref) bool {
	named, started := p.Package, ref.Launch.Package
	return named != nil && started != nil && named.Registry == started.Registry && named.Name == started.Name && named.Version == started.Version
}

// summarizePins gives a line to each edit.
func summarizePins(edits []pinEdit) string {
	const most = 20
	var lines []string
	// Acceptances come first, so that no number of other edits can hide one.
	for _, edit := range edits {
		lines = append(lines, summarizeAcceptances(edit)...)
	}
	if more := len(lines) - most; more > 0 {
		lines = append(lines[:most], "and accepts "+text.Plural(more, "more finding"))
	}
	for _, edit := range edits[:min(len(edits), most)] {
		lines = append(lines, edit.summary())
	}
	if more := len(edits) - most; more > 0 {
		lines = append(lines, "and edits "+text.Plural(more, "more pin"))
	}
	return strings.Join(lines, "\n")
}

func (e pinEdit) summary() string {
	old, next := e.before, e.after
	switch {
	case next == nil:
		return "drops a pin of " + quoted(old.Name)
	case old == nil && next.Package != nil:
		return fmt.Sprintf("pins %s (%s)%s", quoted(next.Name), strings.TrimSpace(next.Package.Name+" "+next.Package.Version), offers(next))
	case old == nil:
		return "pins " + quoted(next.Name) + offers(next)
	}
	line := "pins " + quoted(next.Name)
	switch {
	case old.Identity != next.Identity && old.Lineage != "" && old.Lineage == next.Lineage:
		line = fmt.Sprintf("moves %s from %s to %s", quoted(next.Name), pinnedVersion(old), pinnedVersion(next))
	case old.Identity != next.Identity:
		line += " with another entry"
	case old.Name != next.Name:
		line = fmt.Sprintf("renames %s to %s", quoted(old.Name), quoted(next.Name))
	case !samePackage(old.Package, next.Package):
		line += " anew at " + pinnedVersion(next)
	default:
		line += " anew"
	}
	if !slices.Equal(old.Surroundings, next.Surroundings) {
		line += ", with its surroundings"
	}
	if old.IdentityOnly || next.IdentityOnly {
		return line + offers(next)
	}
	return line + ": " + summarizeDifferences(pin.Diff(old.Definitions, next.Definitions))
}

func quoted(name string) string { return strconv.Quote(text.Truncate(name, 80)) }

func pinnedVersion(p *scan.Pin) string {
	if p.Package == nil || p.Package.Version == "" {
		return "an unstated version"
	}
	return text.Truncate(p.Package.Version, 80)
}

// offers completes a line about a pin with what it holds.
func offers(p *scan.Pin) string {
	switch {
	case p.Kind != scan.ServerSubject:
		return ""
	case p.IdentityOnly:
		return ": no definitions"
	}
	tools := map[string]bool{}
	for _, d := range p.Definitions {
		if d.Kind == scan.Tool {
			tools[d.Name] = true
		}
	}
	return ": " + text.Plural(len(tools), "tool")
}

func summarizeDifferences(differences []scan.Difference) string {
	if len(differences) == 0 {
		return "definitions unchanged"
	}
	names := map[string][]string{}
	for _, d := range differences {
		verb, name := "changes", text.Truncate(d.Name, 60)
		if d.Before == nil {
			verb = "adds"
		} else if d.After == nil {
			verb = "removes"
		}
		if d.Kind != scan.Tool {
			name = strings.TrimSpace(string(d.Kind) + " " + name)
		}
		names[verb] = append(names[verb], name)
	}
	const most = 8
	var parts []string
	for _, verb := range []string{"adds", "changes", "removes"} {
		list := slices.Compact(names[verb])
		if len(list) > most {
			list = append(list[:most], fmt.Sprintf("and %d more", len(list)-most))
		}
		if len(list) > 0 {
			parts = append(parts, verb+" "+strings.Join(list, ", "))
		}
	}
	return strings.Join(parts, "; ")
}
