package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// anyMember reports whether some member's evidence passes the test.
func (g *groupRun) anyMember(test func(*scan.Evidence) bool) bool {
	return slices.ContainsFunc(g.members, func(m *pullRun) bool { return m.change != nil && test(m.change.evidence) })
}

// extraEdit names a subject, control file or unread file that the
// group changes in a way that its members do not.
func (g *groupRun) extraEdit(ctx context.Context) string {
	evidence := g.change.evidence
	for _, subject := range evidence.Judged() {
		ref := subject.Ref
		same := func(s *scan.Subject) bool {
			return s.Ref.Identity == ref.Identity && s.Ref.SurroundingsDigest() == ref.SurroundingsDigest() &&
				s.Ref.At.File == ref.At.File && s.Ref.Live() == ref.Live() && s.Ref.Disabled == ref.Disabled
		}
		if g.mayBlock(subject) && !g.anyMember(func(e *scan.Evidence) bool { return slices.ContainsFunc(e.Judged(), same) }) {
			return fmt.Sprintf("the %s in %s", subject.Kind, ref.At.File)
		}
	}
	for _, control := range evidence.Controls {
		same := func(c scan.ControlEdit) bool { return c.At.File == control.At.File && c.Digest == control.Digest }
		if !g.anyMember(func(e *scan.Evidence) bool { return slices.ContainsFunc(e.Controls, same) }) && !g.isSumOf(ctx, g.members, control.At.File) {
			return "the change to " + control.At.File
		}
	}
	for _, gap := range evidence.Gaps {
		same := func(other scan.Gap) bool { return other.Subject == gap.Subject && other.At.File == gap.At.File }
		if !gap.Expected && !g.anyMember(func(e *scan.Evidence) bool { return slices.ContainsFunc(e.Gaps, same) }) {
			return "what went unchecked in " + gap.What
		}
	}
	return ""
}

// mayBlock is true until the group has a report. Then it is false for a subject that passes
// by itself, such as instructions that two members have both edited.
func (g *groupRun) mayBlock(subject *scan.Subject) bool {
	return g.Report == nil || slices.ContainsFunc(g.Report.Findings, func(f scan.Finding) bool {
		return f.Blocking && (f.Subject() == subject.ID() || f.At.File == subject.Ref.At.File)
	})
}

// insidersEditedLaunchers reports whether all that the group does to launchers is the work
// of insiders. Their edits need no approval, so neither does the merge of several.
func (g *groupRun) insidersEditedLaunchers(ctx context.Context) bool {
	insiders := slices.DeleteFunc(slices.Clone(g.members), func(m *pullRun) bool { return m.change == nil || !m.change.evidence.Insider })
	for _, subject := range g.change.evidence.Judged() {
		for _, file := range subject.Ref.Launch.Files {
			if subject.Status == scan.Changed && !file.Own && g.change.edits(file.Path) && !g.isSumOf(ctx, insiders, file.Path) {
				return false
			}
		}
	}
	return len(insiders) > 0
}

// isSumOf reports whether a file, which several changes may have edited,
// gains and loses exactly the lines that it does in those members together.
func (g *groupRun) isSumOf(ctx context.Context, members []*pullRun, path string) bool {
	const maxControl = 64 << 20
	balance := map[string]int{}
	count := func(tree scan.Tree, sign int) bool {
		files, err := tree.Files(ctx)
		var content []byte
		if file := scan.Lookup(files, path); file.Exists() {
			content, err = tree.Read(ctx, file, maxControl)
		}
		for line := range strings.Lines(string(content)) {
			if balance[line] += sign; balance[line] == 0 {
				delete(balance, line)
			}
		}
		return err == nil
	}
	read, edited := count(g.change.Head, 1) && count(g.change.MergeBase, -1), false
	for _, m := range members {
		if m.change != nil && m.change.edits(path) {
			read, edited = read && count(m.change.Head, -1) && count(m.change.MergeBase, 1), true
		}
	}
	return read && edited && len(balance) == 0
}

// extraFinding names a blocking finding or a gap that only the combination has.
func (g *groupRun) extraFinding() string {
	shown := map[[3]string]bool{}
	for _, member := range g.members {
		for _, f := range member.Report.Findings {
			shown[[3]string{f.Rule, f.Subject().Identity, f.Tool}] = true
		}
		for _, gap := range member.Report.Unchecked {
			shown[[3]string{"", gap.Subject, gap.What}] = true
		}
	}
	for _, f := range g.Report.Findings {
		// A member that pins its own servers has no findings about approval or about drift from the
		// old pin, so the group's are not extra.
		pinned := f.Category == scan.CategoryApproval || f.Rule == ruleid.PinDrift && g.anyMember(func(e *scan.Evidence) bool { return e.TrustHeadPins })
		if f.Blocking && !pinned && !shown[[3]string{f.Rule, f.Subject().Identity, f.Tool}] {
			return "the finding " + f.Rule
		}
	}
	for _, gap := range g.Report.Unchecked {
		if !gap.Expected && !shown[[3]string{"", gap.Subject, gap.What}] {
			return "what went unchecked in " + gap.What
		}
	}
	return ""
}
