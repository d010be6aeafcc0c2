package render

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// maxCopies is how many further places of one thing are named.
const maxCopies = 6

// copies holds what a report says more than once. One server is often declared
// for several clients, and a reader wants to hear of it once.
type copies struct {
	findings map[scan.Finding][]scan.Finding
	subjects map[subjectKey][]scan.Location
}

type subjectKey struct {
	kind           scan.SubjectKind
	identity       string
	status         scan.Status
	live, disabled bool
	at             scan.Location // tells apart those without an identity
}

func keyOf(s scan.ReportedSubject) subjectKey {
	key := subjectKey{kind: s.SubjectKind, identity: s.Identity, status: s.Status, live: s.Live, disabled: s.Disabled}
	if s.Identity == "" {
		key.identity, key.at = s.Name+" "+target(s), s.At
	}
	return key
}

// unplaced is what the copies of a finding share.
func unplaced(f scan.Finding) scan.Finding {
	if f.Subject().Identity != "" {
		f.ID, f.At = "", scan.Location{}
	}
	return f
}

// repeatsApproval returns a test for the notes that a hook or helper runs a
// command, where its pin or a finding about its approval says so too. JSON keeps
// them, since programs know them by their ids.
func repeatsApproval(r *scan.Report) func(scan.Finding) bool {
	told, allTold := map[scan.SubjectID]bool{}, false
	for _, f := range r.Findings {
		told[f.Other] = told[f.Other] || f.Category == scan.CategoryApproval
		allTold = allTold || f.Rule == ruleid.UnpinnedAutorun // one finding stands for all
	}
	for _, s := range r.Others {
		told[s.ID()] = told[s.ID()] || s.Pinned
	}
	return func(f scan.Finding) bool {
		return (f.Rule == ruleid.AgentHook || f.Rule == ruleid.HelperCommand) && f.Other.Kind == scan.AutorunSubject && !f.Blocking && (allTold || told[f.Other])
	}
}

// condense returns the report with the first of each finding, subject and gap.
func condense(r *scan.Report) (*scan.Report, copies) {
	short := *r
	c := copies{map[scan.Finding][]scan.Finding{}, map[subjectKey][]scan.Location{}}
	firstFiles, saidAlready := map[scan.Finding]string{}, repeatsApproval(r)
	short.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f scan.Finding) bool {
		if saidAlready(f) {
			return true
		}
		key := unplaced(f)
		file, seen := firstFiles[key]
		if !seen {
			firstFiles[key] = f.At.File
		} else if file != f.At.File {
			c.findings[key] = append(c.findings[key], f)
			return true
		}
		return false
	})
	repeated := func(s scan.ReportedSubject) bool {
		places, seen := c.subjects[keyOf(s)]
		if seen {
			places = append(places, s.At)
		}
		c.subjects[keyOf(s)] = places
		return seen
	}
	short.Servers = slices.DeleteFunc(slices.Clone(r.Servers), repeated)
	// A plain setting is worth a line only if a rule says something about it.
	short.Others = slices.DeleteFunc(slices.Clone(r.Others), func(s scan.ReportedSubject) bool { return s.SubjectKind == scan.SettingSubject || repeated(s) })

	identities := map[string]bool{}
	for key := range c.subjects {
		identities[key.identity] = true
	}
	gaps := map[scan.Gap]bool{}
	short.Unchecked = slices.DeleteFunc(slices.Clone(r.Unchecked), func(gap scan.Gap) bool {
		if !identities[gap.Subject] {
			return false
		}
		gap.At = scan.Location{}
		seen := gaps[gap]
		gaps[gap] = true
		return seen
	})
	return &short, c
}

// Blocking counts the blocking findings as the text and Markdown formats do:
// once, however many files declare their subject.
func Blocking(r *scan.Report) int {
	short, _ := condense(r)
	return len(sortOut(short).blocking)
}

// of returns the further copies of a finding.
func (c copies) of(f scan.Finding) []scan.Finding { return c.findings[unplaced(f)] }

func placesOf(findings []scan.Finding) []scan.Location {
	return each(findings, func(f scan.Finding) scan.Location { return f.At })
}

// listPlaces joins the first few places, each as show writes it.
func listPlaces(places []scan.Location, separator string, show func(scan.Location) string) string {
	list := strings.Join(each(places[:min(len(places), maxCopies)], show), separator)
	return list + when(len(places) > maxCopies, fmt.Sprintf(" and %d more", len(places)-maxCopies))
}

// kindCounts is a phrase such as "2 autoruns, 1 grant".
func kindCounts(subjects []scan.ReportedSubject) string {
	var kinds []scan.SubjectKind
	counts := map[scan.SubjectKind]int{}
	for _, s := range subjects {
		if counts[s.SubjectKind]++; counts[s.SubjectKind] == 1 {
			kinds = append(kinds, s.SubjectKind)
		}
	}
	slices.Sort(kinds)
	return strings.Join(each(kinds, func(kind scan.SubjectKind) string { return text.Plural(counts[kind], kind.String()) }), ", ")
}
