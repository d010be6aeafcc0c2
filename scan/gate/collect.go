package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/rules/ruleid"
)

// Collect gathers what the trees say. It contacts no server and runs nothing.
func Collect(ctx context.Context, in Input, policy *policies.Policy) (*scan.Evidence, error) {
	evidence := &scan.Evidence{Change: in.Base != nil, Now: time.Now()}
	collect := collectTree
	if evidence.Change {
		collect = collectChange
	}
	// Each pass looks at every path, so they run side by side.
	instructions := &scan.Evidence{Change: evidence.Change}
	var passes errgroup.Group
	passes.Go(func() (err error) {
		defer func() { // a stranger's file must not end a process that serves others
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the instructions could not be read because of a fault in mcplatch (%v); please report it", cause)
			}
		}()
		return collectInstructions(ctx, in, policy, instructions)
	})
	if err := cmp.Or(collect(ctx, in, policy, evidence), passes.Wait()); err != nil {
		return nil, err
	}
	evidence.Others, evidence.Gaps = append(evidence.Others, instructions.Others...), append(evidence.Gaps, instructions.Gaps...)
	if evidence.Change && evidence.Quiet() {
		return evidence, nil
	}
	if err := attachPins(ctx, in, evidence); err != nil {
		return nil, err
	}
	return evidence, nil
}

func collectTree(ctx context.Context, in Input, policy *policies.Policy, evidence *scan.Evidence) error {
	files, err := in.Head.Files(ctx)
	if err != nil {
		return err
	}
	found, err := readInScope(ctx, in.Head, files, in.Edits, policy)
	for _, subject := range found.Subjects {
		subject.Status = scan.Present
		evidence.Add(subject)
	}
	evidence.Gaps = slices.Concat(found.Gaps, skipped(files, policy, found.Gaps))
	return err
}

func collectChange(ctx context.Context, in Input, policy *policies.Policy, evidence *scan.Evidence) error {
	if len(in.Edits) == 0 {
		return nil
	}
	headFiles, err := in.Head.Files(ctx)
	if err != nil {
		return err
	}
	baseFiles, err := in.MergeBase.Files(ctx)
	if err != nil {
		return err
	}
	edits := withoutHunks(in.Edits)
	around, leftOut, err := filesAround(ctx, in.Head, headFiles, edits, policy)
	if err != nil {
		return err
	}
	readBase, readHead := filesToCompare(edits, baseFiles, around)
	base, head, err := compareFiles(ctx, in, policy, readBase, readHead)
	if err == nil && slices.ContainsFunc(head.Subjects, judgedNPMPackage) {
		// Any package of a workspace could stand in for it, and a pin has to cover them all.
		base, head, err = compareFiles(ctx, in, policy, append(readBase, manifests(baseFiles)...), append(readHead, manifests(headFiles)...))
	}
	if err != nil {
		return err
	}
	for _, subject := range head.Subjects {
		evidence.Add(subject)
	}
	if err := collectLifted(ctx, in, policy, evidence); err != nil {
		return err
	}
	var edited []scan.File
	for _, edit := range in.Edits {
		edited = append(edited, edit.After)
	}
	evidence.Gaps = slices.Concat(weighGaps(base.Gaps, head.Gaps, baseFiles, headFiles), skipped(edited, policy, head.Gaps), leftOut)
	evidence.Controls, err = controlEdits(ctx, in)
	return err
}

// compareFiles reads both sides, and sets the status of each subject of the head.
func compareFiles(ctx context.Context, in Input, policy *policies.Policy, readBase, readHead []scan.File) (base, head scan.Inventory, err error) {
	head, err = readInScope(ctx, in.Head, readHead, in.Edits, policy)
	if err != nil || len(head.Subjects)+len(head.Gaps) == 0 {
		return base, head, err
	}
	if base, err = readInScope(ctx, in.MergeBase, readBase, in.Edits, policy); err != nil {
		return base, head, err
	}
	baseFiles, baseErr := in.MergeBase.Files(ctx)
	headFiles, err := in.Head.Files(ctx)
	if err = cmp.Or(baseErr, err); err != nil {
		return base, head, err
	}
	atFork, edited := newBaseline(base.Subjects, head.Subjects, newMoves(baseFiles, headFiles)), in.editedPaths()
	for i := range head.Subjects {
		atFork.compare(&head.Subjects[i], edited)
	}
	err = recheckMoved(ctx, in, policy, base.Subjects, head.Subjects, readHead)
	extract.ExcuseNarrowed(base.Subjects, head.Subjects)
	return base, head, err
}

func judgedNPMPackage(subject scan.Subject) bool {
	pkg := subject.Ref.Launch.Package
	return subject.Judged() && subject.Ref.Live() && pkg != nil && pkg.Registry == "npm"
}

func manifests(files []scan.File) (found []scan.File) {
	for _, file := range files {
		if strings.HasSuffix(file.Path, "/package.json") && !strings.Contains(file.Path, "node_modules/") {
			found = append(found, file)
		}
	}
	return found
}

// withoutHunks keeps a verdict from resting on a guess: an edit far from any hint
// can still change what a file starts.
func withoutHunks(edits []scan.Edit) []scan.Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Patch = ""
	}
	return edits
}

// filesAround picks the files that are read though they may be unedited: the change may edit a file that they start.
func filesAround(ctx context.Context, head scan.Tree, headFiles []scan.File, edits []scan.Edit, policy *policies.Policy) ([]scan.File, []scan.Gap, error) {
	others := make(chan []scan.File, 1)
	go func() { others <- append(extract.Configs(headFiles), extract.SkillsOf(headFiles, edits)...) }()
	starters, leftOut := extract.StartersAndGaps(headFiles, edits)
	starters, err := extract.WithoutIdlePages(ctx, head, heeded(starters, policy), edits)
	return append(<-others, starters...), leftOut, err
}

// filesToCompare picks what is read on each side of a change.
func filesToCompare(edits []scan.Edit, baseFiles, around []scan.File) (base, head []scan.File) {
	head = around
	for _, file := range head {
		base = append(base, scan.Lookup(baseFiles, file.Path))
	}
	for _, edit := range edits {
		if extract.Worth(edit) {
			base, head = append(base, edit.Before), append(head, edit.After)
		}
	}
	return base, head
}

// recheckMoved judges the subjects that the change has copied, moved or renamed
// against the tip of the base. Otherwise a branch from an old commit could
// bring back a server that has since been removed.
func recheckMoved(ctx context.Context, in Input, policy *policies.Policy, atFork, head []scan.Subject, readHead []scan.File) error {
	moved := movedSubjects(atFork, head)
	if len(moved) == 0 {
		return nil
	}
	files, baseErr := in.Base.Files(ctx)
	headFiles, err := in.Head.Files(ctx)
	if err = cmp.Or(baseErr, err); err != nil {
		return err
	}
	read := slices.Clone(extract.Configs(files))
	for _, file := range manifests(readHead) {
		read = append(read, scan.Lookup(files, file.Path))
	}
	for _, subject := range atFork {
		read = append(read, scan.Lookup(files, cmp.Or(subject.Ref.Via, subject.Ref.At.File)))
	}
	tip, err := readInScope(ctx, in.Base, read, in.Edits, policy)
	// A subject is excused only by one that stood to be reviewed as closely.
	baselines, edited := map[scrutiny]baseline{}, in.editedPaths()
	for _, subject := range moved {
		least := scrutinyOf(subject.Ref, policy)
		if _, made := baselines[least]; !made {
			reviewed := slices.DeleteFunc(slices.Clone(tip.Subjects), func(old scan.Subject) bool { return scrutinyOf(old.Ref, policy) < least })
			baselines[least] = newBaseline(reviewed, head, newMoves(files, headFiles))
		}
		baselines[least].compare(subject, edited)
	}
	return err
}

// scrutiny says what a subject in some place was approved for.
type scrutiny uint8

const (
	unreviewed scrutiny = iota // the policy asks for no approval there
	asSample                   // it runs for those who try a sample
	inFull
)

func scrutinyOf(ref scan.Ref, policy *policies.Policy) scrutiny {
	switch {
	case !ref.Live() || !needsApproval(ref, policy):
		return unreviewed
	case extract.AmongSamples(cmp.Or(ref.Via, ref.At.File)):
		return asSample
	}
	return inFull
}

// needsApproval reports whether a new server in ref's place would block.
func needsApproval(ref scan.Ref, policy *policies.Policy) bool {
	return slices.ContainsFunc([]string{ref.At.File, cmp.Or(ref.Via, ref.At.File)}, func(path string) bool {
		return policy.Severity(ruleid.UnapprovedServer, path, scan.High) >= policy.FailOn
	})
}

// heeded sorts files and drops the absent, repeated and ignored ones. Ignoring
// files, not references, keeps whatever a heeded config points at.
func heeded(files []scan.File, policy *policies.Policy) []scan.File {
	files = slices.DeleteFunc(slices.Clone(files), func(file scan.File) bool {
		return !file.Exists() || policy.Ignores(file.Path)
	})
	slices.SortFunc(files, func(a, b scan.File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

// skipped lists the submodules and the ignored configs among files.
func skipped(files []scan.File, policy *policies.Policy, known []scan.Gap) []scan.Gap {
	reported := map[string]bool{}
	for _, gap := range known {
		reported[gap.At.File] = true
	}
	var gaps []scan.Gap
	note := func(file scan.File, why string) {
		if !reported[file.Path] {
			reported[file.Path] = true
			gaps = append(gaps, scan.Gap{What: file.Path, Why: why, At: scan.Location{File: file.Path}, Expected: true})
		}
	}
	for _, file := range files {
		if file.Mode == scan.Submodule {
			note(file, "a submodule's files are not read")
		}
	}
	for _, file := range extract.Configs(files) {
		if policy.Ignores(file.Path) {
			note(file, "the policy ignores this path")
		}
	}
	return gaps
}

// weighGaps excuses the gaps that the base has too, and binds the others to
// the content that was not read.
func weighGaps(base, head []scan.Gap, baseFiles, headFiles []scan.File) []scan.Gap {
	old := map[scan.Gap]bool{}
	for _, gap := range base {
		old[gap] = true
	}
	gaps := slices.Clone(head)
	for i, gap := range gaps {
		file := scan.Lookup(headFiles, gap.At.File)
		if file.Exists() && old[gap] && file == scan.Lookup(baseFiles, gap.At.File) {
			gaps[i].Expected = true
		} else {
			gaps[i].Subject = cmp.Or(gap.Subject, file.ID)
		}
	}
	return gaps
}
