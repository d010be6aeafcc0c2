package gate

import (
	"cmp"
	"context"
	"path"
	"slices"

	"mcplatch/internal/decode"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/internal/instruction"
)

// collectInstructions adds all the instructions of a whole tree, or those that a change touches.
func collectInstructions(ctx context.Context, in Input, policy *policies.Policy, evidence *scan.Evidence) error {
	if policy.ServersOnly || evidence.Change && len(in.Edits) == 0 {
		return nil
	}
	scope := extract.Scope{Ignores: policy.Ignores}
	for _, edit := range in.Edits {
		scope.Paths = append(scope.Paths, cmp.Or(edit.After.Path, edit.Before.Path), cmp.Or(edit.Before.Path, edit.After.Path))
		if edit.After.Exists() && edit.After.Path != edit.Before.Path {
			scope.Added = append(scope.Added, edit.After.Path)
		}
	}
	scope.Importers = func() bool {
		importable := func(edit scan.Edit) bool { return edit.After.Exists() && extract.MayBeImported(edit.After.Path) }
		return policy.ApproveInstructions || slices.ContainsFunc(in.Edits, importable) && !touchesNone(ctx, in.Head, scope) &&
			slices.ContainsFunc(in.Edits, func(edit scan.Edit) bool { return importable(edit) && mattersIfImported(ctx, in.Head, edit.After) })
	}
	head, err := extract.Instructions(ctx, in.Head, scope)
	if err != nil || len(head.Subjects)+len(head.Gaps) == 0 {
		return err
	}
	// What a whole tree already has is listed, but does not fail it on its first day.
	excused := func(gap scan.Gap) bool { return gap.At.File != "" }
	for i := range head.Subjects {
		head.Subjects[i].Status = scan.Present
	}
	if evidence.Change {
		base, err := instructionsAtFork(ctx, in, scope, head.Subjects)
		if err != nil {
			return err
		}
		compareInstructions(base.Subjects, head.Subjects, policy)
		excused = gapsOfBase(base.Gaps)
	}
	for _, subject := range head.Subjects {
		evidence.Add(subject)
	}
	for _, gap := range head.Gaps {
		gap.Expected = gap.Expected || excused(gap)
		evidence.Gaps = append(evidence.Gaps, gap)
	}
	return nil
}

// mattersIfImported reports whether to pay for learning if an edited document is imported.
// One that is clean by itself gives no finding either way.
func mattersIfImported(ctx context.Context, tree scan.Tree, file scan.File) bool {
	const mostJudged = 256 << 10 // past this, reading the importers is the cheaper way to know
	if file.Mode != scan.Regular {
		return true
	}
	data, err := tree.Read(ctx, file, mostJudged)
	if err == nil {
		data, err = decode.Text(data)
	}
	return err != nil || instruction.Suspects(file.Path, extract.AsRead(file.Path, string(data)))
}

// instructionsAtFork reads what the head's instructions were, and what they may have been copied from.
func instructionsAtFork(ctx context.Context, in Input, scope extract.Scope, head []scan.Subject) (scan.Inventory, error) {
	headFiles, err := in.Head.Files(ctx)
	if err != nil {
		return scan.Inventory{}, err
	}
	baseFiles, err := in.MergeBase.Files(ctx)
	if err != nil {
		return scan.Inventory{}, err
	}
	added := map[string]bool{}
	for _, subject := range head {
		main := subject.Ref.At.File
		scope.Paths = append(scope.Paths, main, cmp.Or(subject.Ref.Via, main))
		if id := scan.Lookup(headFiles, main).ID; id != "" && !scan.Lookup(baseFiles, main).Exists() {
			added[id] = true
		}
	}
	for _, file := range baseFiles {
		if added[file.ID] {
			scope.Paths = append(scope.Paths, file.Path)
		}
	}
	scope.Importers = nil
	return extract.Instructions(ctx, in.MergeBase, scope)
}

// compareInstructions sets the status of each instruction of the head.
func compareInstructions(base, head []scan.Subject, policy *policies.Policy) {
	atFork, namesakes := newBaseline(base, head, newMoves(nil, nil)), mostExposed{}
	nameOf := func(s *scan.Subject) trait { return trait{value: path.Base(s.Ref.Name)} }
	for i := range base {
		namesakes.add(nameOf(&base[i]), &base[i].Ref)
	}
	for i := range head {
		subject := &head[i]
		atFork.compare(subject, nil)
		// One that is moved and edited at once is judged by its edit.
		if before := namesakes.covering(nameOf(subject), &subject.Ref); subject.Status == scan.Added && before != nil {
			subject.Status, subject.Before = scan.Changed, before
		}
	}
	if policy.ApproveInstructions {
		// A branch from an old commit must not bring one back unasked. Its pin still approves it.
		for _, subject := range movedSubjects(base, head) {
			subject.Status, subject.Before = scan.Changed, new(subject.Ref)
		}
	}
}

// gapsOfBase returns a test of whether the very same thing went unchecked, in a live place, before the change.
func gapsOfBase(base []scan.Gap) func(scan.Gap) bool {
	old := map[[2]string]bool{}
	for _, gap := range base {
		if gap.Subject != "" && !gap.Expected {
			old[[2]string{gap.Subject, gap.Why}] = true
		}
	}
	return func(gap scan.Gap) bool { return old[[2]string{gap.Subject, gap.Why}] }
}
