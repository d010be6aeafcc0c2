package app

import (
	"cmp"
	"fmt"
	"slices"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// proofFor says what a later review has to see before the finding counts as gone.
func proofFor(f scan.Finding, seen sighting) store.Proof {
	proof := store.Proof{Registry: aboutPackage(f), Pin: seen.Pin}
	switch f.Category {
	case scan.CategoryDrift, scan.CategoryPoisoning, scan.CategoryCapability:
		proof.Probe = f.Identity != ""
	}
	// A change during the probe, or poison in a result, shows only to a probe that calls tools.
	if proof.Probe && (seen.Turned || f.Category == scan.CategoryPoisoning) {
		proof.Depth = seen.Depth
	}
	return proof
}

// carryOver adds to a review what earlier ones knew and it could not check again. Without that, a
// server could clear its record by shutting the probe out, and a file by not parsing.
func carryOver(now *store.BranchReview, earlier store.BranchReview, result judgement) {
	c := newRecheck(now.Servers, result)
	reported := map[string]bool{}
	for _, f := range now.Findings {
		reported[f.ID], reported[f.Message] = true, true
	}
	for _, f := range earlier.Findings {
		if reported[f.ID] || f.StandIn() && reported[f.Message] {
			continue
		}
		if f.State, f.Note = c.stateOf(f); f.Identity == "" && f.State == store.Unchecked {
			// An earlier release kept no pin with a finding, so the present one stands in.
			for _, v := range usesOf(f, now.Servers) {
				f.Identity, f.Proof.Pin = v.Identity, result.sightings[v.Identity].Pin
			}
		}
		now.Findings = append(now.Findings, f)
	}
	c.carrySubjects(now, earlier.Servers)
	weighDoubts(now, result)
}

// A recheck says what a review was able to look at.
type recheck struct {
	subjects  []store.Server
	sightings map[string]sighting
	hasFile   map[string]bool   // it has a subject now
	unread    map[string]string // why a file, or a subject with an identity, was not checked
	general   string            // why something else was not
}

func newRecheck(subjects []store.Server, result judgement) recheck {
	c := recheck{subjects: subjects, sightings: result.sightings, hasFile: map[string]bool{}, unread: map[string]string{}}
	for _, v := range subjects {
		c.hasFile[v.File] = true
	}
	for _, gap := range result.Report.Unchecked {
		why := text.Line(gap.What+": "+gap.Why, 300)
		switch _, ofSubject := result.sightings[gap.Subject]; {
		case gap.Expected:
		case ofSubject:
			c.unread[gap.Subject] = why
		case gap.At.File != "":
			c.unread[gap.At.File] = why
		default:
			c.general = cmp.Or(c.general, why)
		}
	}
	return c
}

// whyUnread is empty if all that the file declares is among the subjects.
func (c recheck) whyUnread(file string) string {
	if c.hasFile[file] {
		return c.unread[file]
	}
	return cmp.Or(c.unread[file], c.general)
}

// usesOf returns the subjects that a finding still counts against. They need not have its identity:
// another header or argument order leads to the same server.
func usesOf(f store.Finding, subjects []store.Server) (uses []*store.Server) {
	for i, v := range subjects {
		if same := v.Identity != "" && v.Identity == f.Identity || v.Endpoint == f.Endpoint && v.Subject() == f.SubjectID; same && (v.Live || v.File == f.File && v.Kind != scan.KindConfig) {
			uses = append(uses, &subjects[i])
		}
	}
	return uses
}

// stateOf decides about a finding that is no longer reported.
func (c recheck) stateOf(f store.Finding) (state store.FindingState, note string) {
	uses := usesOf(f, c.subjects)
	if len(uses) == 0 {
		if why := c.whyUnread(f.File); why != "" {
			return store.Unchecked, why
		} else if f.SubjectID != "" {
			return store.Gone, "the " + f.SubjectKind + " was removed, switched off or replaced"
		}
	}
	note = "the last review does not report it"
	for _, v := range uses {
		seen := c.sightings[v.Identity]
		switch {
		case f.Proof.Probe && f.Identity != "" && seen.Pin != "" && seen.Pin != f.Proof.Pin:
			note = "the server was pinned again"
		case f.Proof.Probe && !seen.Read:
			return store.Unchecked, cmp.Or(v.WhyUnchecked, "the server's definitions were not read in full")
		case f.Proof.Probe && seen.Depth < f.Proof.Depth:
			return store.Unchecked, "it showed when tools were called, and the last probe did not get that far"
		case f.Proof.Probe:
			note = "the server was read again, and no longer shows it"
		case f.Proof.Registry && !seen.Asked:
			return store.Unchecked, cmp.Or(c.unread[v.Identity], "the registry or the advisory service was not asked, or did not answer")
		case ruleid.Unpinned(f.Rule) || v.Identity != f.Identity:
		default:
			why := cmp.Or(c.unread[f.File], c.general)
			if v.Package != "" && !seen.Asked {
				why = cmp.Or(why, c.unread[v.Identity])
			}
			if why != "" {
				return store.Unchecked, why
			}
		}
	}
	return store.Gone, note
}

// carrySubjects keeps the subjects of files that could not be read, and the time at which each was first seen.
func (c recheck) carrySubjects(now *store.BranchReview, earlier []store.Server) {
	type use struct{ subject, file string }
	known := map[use]store.Server{}
	for _, v := range earlier {
		known[use{v.SubjectID, v.File}] = v
	}
	present := map[use]bool{}
	for i, v := range now.Servers {
		at := use{v.Subject(), v.File}
		now.Servers[i].First, present[at] = cmp.Or(known[at].First, now.Checked), true
	}
	for _, v := range earlier {
		if why := c.whyUnread(v.File); why != "" && !present[use{v.SubjectID, v.File}] {
			v.Checked, v.Probed, v.WhyUnchecked = false, false, why
			now.Servers = append(now.Servers, v)
		}
	}
}

// weighDoubts corrects a verdict that rests on not having looked.
func weighDoubts(now *store.BranchReview, result judgement) {
	var worst store.Finding
	for _, f := range now.Findings {
		if f.Blocking && f.Stands() && f.Severity > worst.Severity {
			worst = f
		}
	}
	failed := slices.IndexFunc(now.Servers, func(v store.Server) bool { return v.Live && result.sightings[v.Identity].Failed })
	switch {
	case worst.State == store.Unchecked:
		now.Verdict, now.Reason = scan.Fail, text.Line(fmt.Sprintf("%s: %s", worst.Severity, worst.Message), 280)+" (not checked again)"
	case now.Verdict == scan.Pass && failed >= 0:
		v := now.Servers[failed]
		now.Verdict, now.Reason = scan.Incomplete, text.Line(fmt.Sprintf("the pinned server %q could not be read: %s", v.Name, v.WhyUnchecked), 300)
	}
}
