package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/gate"
	"mcplatch/scan/text"
)

// maxReads leaves half of a workflow's hourly requests to everything else.
const maxReads = 500

// A change is a head commit, read against a base.
type change struct {
	gate.Input
	commits   []Commit
	patches   map[string]Patch // by path
	policy    *policies.Policy
	evidence  *scan.Evidence
	fromBase  bool  // the base stands in for an unknown merge base
	policyErr error // why the base's policy could not be used
	unmarked  bool  // the pull request was seen to have no report of ours
}

// readChange reads the pull request's head against its base. Only pull.Base and pull.Head are
// required. It reads the files that the command line would: hunks never decide that.
func (r *run) readChange(ctx context.Context, pull PullRequest) (*change, error) {
	code := r.Repository.Code
	base := code.Tree(pull.Base)
	var listing sync.WaitGroup
	if r.Preset == nil && !pull.Commented {
		// The policy needs the base's files in any case, unless Unpack gives them.
		listing.Go(func() { _, _ = base.Files(ctx) }) // a failure is met again later
	}
	comparison, err := code.Compare(ctx, pull.Base, pull.Head)
	listing.Wait()
	fromBase := errors.Is(err, ErrNoMergeBase)
	if fromBase {
		// Compare with the base's tip instead. That may show more than a merge would bring, but never less.
		comparison.MergeBase = pull.Base
		r.notice("The change could not be compared with the commit it started from, so every file that differs from the tip of its base counts. " +
			"If that shows changes which are not yours, update the branch.")
	} else if err != nil {
		return nil, fmt.Errorf("comparing %.7s with its base: %w", pull.Head, err)
	}
	if thrifty, ok := code.(Thrifty); ok && pull.Commented {
		thrifty.Unpack(ctx, pull.Head) // makes up for the search for an earlier report
	}
	c := &change{commits: comparison.Commits, patches: map[string]Patch{}, fromBase: fromBase}
	c.Base, c.MergeBase, c.Head = base, base, code.Tree(pull.Head)
	if pull.Base != comparison.MergeBase {
		c.MergeBase = code.Tree(comparison.MergeBase)
	}
	before, err := c.MergeBase.Files(ctx)
	if err != nil {
		return nil, err
	}
	after, err := c.Head.Files(ctx)
	if err != nil {
		return nil, err
	}
	c.Edits = scan.Diff(before, after)

	if len(comparison.Patches) < pull.ChangedFiles {
		// These hunks only save requests, so an error is ignored. They may come from a later push, so
		// each is used only if its blob is the one in the head.
		more, _ := r.furtherPatches(ctx, pull.Number, comparison.Patches)
		for _, patch := range more {
			if patch.Blob != "" && patch.Blob == scan.Lookup(after, patch.Path).ID {
				c.patches[patch.Path] = patch
			}
		}
	}
	for _, patch := range comparison.Patches {
		c.patches[patch.Path] = patch
	}

	gaps := r.preload(ctx, c, comparison.MergeBase, pull, after)
	if c.evidence, c.policy, err = r.collect(ctx, c.Input); c.evidence == nil {
		return nil, err
	}
	c.policyErr, c.evidence.Gaps = err, append(c.evidence.Gaps, gaps...)
	return c, nil
}

func (r *run) furtherPatches(ctx context.Context, number int, known []Patch) ([]Patch, error) {
	if thrifty, ok := r.Repository.Code.(Thrifty); ok {
		return thrifty.FurtherPatches(ctx, number, known)
	}
	return r.Repository.Pulls.Patches(ctx, number)
}

// preload fetches at once the files that the gate will start from. If a huge change would use
// up the token all the same, it keeps the edits of known configs and returns a gap for the rest.
func (r *run) preload(ctx context.Context, c *change, mergeBase string, pull PullRequest, headFiles []scan.File) []scan.Gap {
	var before, after []scan.File
	for _, edit := range c.Edits {
		if edit.After.Exists() && extract.Worth(edit) {
			if after = append(after, edit.After); edit.Before.Exists() {
				before = append(before, edit.Before)
			}
		}
	}
	wanted := slices.Concat(after, extract.Configs(headFiles), extract.Starters(headFiles, c.Edits))
	if policy := scan.Lookup(headFiles, cmp.Or(r.PolicyPath, scan.PolicyPath)); policy.Exists() {
		wanted = append(wanted, policy)
	}
	slices.SortFunc(wanted, func(a, b scan.File) int { return cmp.Compare(a.Path, b.Path) })
	wanted = slices.Compact(wanted)
	if thrifty, ok := r.Repository.Code.(Thrifty); ok && pull.Commented && r.Publish.Comment {
		c.unmarked = thrifty.Glance(ctx, pull, markerStart, wanted)
	}
	// The head is loaded first, because a file's old text can be rebuilt from its new text and its
	// hunks. A few files that are still missing are left until they are needed.
	missing := r.Repository.Code.Preload(ctx, pull.Head, wanted)
	if len(before) > maxReads/4 {
		missing = append(missing, r.Repository.Code.Preload(ctx, mergeBase, before)...)
	}
	if len(missing) <= maxReads {
		return nil
	}
	return c.dropEdits(missing)
}

// dropEdits leaves out most edits of the given files. The gap keeps the change from passing.
func (c *change) dropEdits(costly []scan.File) []scan.Gap {
	dropped := map[string]bool{}
	for _, file := range costly {
		dropped[file.Path] = true
	}
	first := slices.Concat([]scan.File{{Path: scan.LockPath}, {Path: scan.PolicyPath}}, extract.Configs(costly), costly)
	for _, file := range first[:maxReads/2] {
		delete(dropped, file.Path)
	}
	all := len(c.Edits)
	if c.Edits = slices.DeleteFunc(c.Edits, func(edit scan.Edit) bool { return dropped[edit.After.Path] }); len(c.Edits) == all {
		return nil
	}
	return []scan.Gap{{What: text.Plural(all-len(c.Edits), "changed file"), Why: "too many to read through the API; split the change"}}
}

// readAtTip reads a pull request against the current tip of its base branch. The base that the
// host recorded may be older, and is used only if no policy or pin could change the result.
func (r *run) readAtTip(ctx context.Context, pull PullRequest) (*change, error) {
	c, err := r.readChange(ctx, pull)
	if err != nil || !pull.Open {
		return c, err
	}
	ignored := func(edit scan.Edit) bool { return edit.After.Exists() && c.policy.Ignores(edit.After.Path) }
	narrowed := c.policy.ServersOnly || slices.ContainsFunc(c.Edits, ignored)
	if c.evidence.Quiet() && c.policyErr == nil && !narrowed && !c.fromBase && !c.editsDeclarations() {
		return c, nil
	}
	tip, err := r.tipOr(ctx, pull.BaseBranch, pull.Base)
	if err != nil {
		// What has been found is worth reporting, though it cannot pass.
		r.fault(err)
		c.evidence.Gaps = append(c.evidence.Gaps, scan.Gap{What: "the latest policy and pins", Why: err.Error()})
		return c, nil
	}
	if tip == pull.Base {
		return c, nil
	}
	pull.Base = tip
	return r.readChange(ctx, pull)
}

func (c *change) edits(path string) bool {
	return slices.ContainsFunc(c.Edits, func(edit scan.Edit) bool { return edit.Before.Path == path || edit.After.Path == path })
}

// editsDeclarations reports whether a subject stands in an edited file. If it was only moved
// or renamed, the tip decides whether it is still welcome.
func (c *change) editsDeclarations() bool {
	declaring := map[string]bool{}
	for _, subject := range c.evidence.Subjects() {
		declaring[subject.Ref.At.File], declaring[subject.Ref.Via] = true, true
	}
	return slices.ContainsFunc(c.Edits, func(edit scan.Edit) bool { return edit.After.Exists() && declaring[edit.After.Path] })
}

// tipOr returns a branch's tip, or the given commit if the branch is gone.
func (r *run) tipOr(ctx context.Context, branch, commit string) (string, error) {
	tip, err := r.Repository.Code.Tip(ctx, branch)
	if errors.Is(err, ErrNotFound) && commit != "" {
		return commit, nil
	} else if err != nil {
		return "", fmt.Errorf("finding the tip of %s: %w", branch, err)
	}
	return tip, nil
}

// finishQuiet finishes the review of a change that hands nothing to an agent,
// which a broken policy does not hold up.
func (r *run) finishQuiet(c *change) {
	if c.policyErr != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The policy on the base branch is invalid, and will stop any change to what agents run or obey: %v", c.policyErr))
	}
	r.Quiet, r.Report = true, r.makeReport(c.evidence, c.policy)
}
