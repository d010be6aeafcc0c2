package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/gate"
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
	policyErr error // why the base's policy could not be used
}

// readChange reads the pull request's head against its base. Only pull.Base and pull.Head are
// required. With its number, hunks that the comparison left out are fetched too.
func (r *run) readChange(ctx context.Context, pull PullRequest) (*change, error) {
	code := r.Repository.Code
	comparison, err := code.Compare(ctx, pull.Base, pull.Head)
	if err != nil {
		return nil, fmt.Errorf("comparing %.7s with its base: %w", pull.Head, err)
	}
	c := &change{commits: comparison.Commits, patches: map[string]Patch{}}
	c.Head, c.MergeBase = code.Tree(pull.Head), code.Tree(comparison.MergeBase)
	if c.Base = c.MergeBase; pull.Base != comparison.MergeBase {
		c.Base = code.Tree(pull.Base)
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
		// These hunks only save reads, so an error is ignored. They may come from a later push, so
		// each is used only if its blob is the one in the head.
		more, _ := r.Repository.Pulls.Patches(ctx, pull.Number)
		for _, patch := range more {
			if patch.Blob != "" && patch.Blob == scan.Lookup(after, patch.Path).ID {
				c.patches[patch.Path] = patch
			}
		}
	}
	for _, patch := range comparison.Patches {
		c.patches[patch.Path] = patch
	}
	c.attachPatches()

	gaps := r.limitReads(ctx, c, comparison.MergeBase, pull.Head)
	if c.evidence, c.policy, err = r.collect(ctx, c.Input); c.evidence == nil {
		return nil, err
	}
	c.policyErr, c.evidence.Gaps = err, append(c.evidence.Gaps, gaps...)
	return c, nil
}

func (c *change) attachPatches() {
	for i, edit := range c.Edits {
		// A moved file is new in its place, and its hunks do not show what it holds.
		if patch := c.patches[edit.After.Path]; !patch.Renamed && edit.After.Mode == scan.Regular && edit.Before.Mode == scan.Regular {
			c.Edits[i].Patch = patch.Hunks
		}
	}
}

// limitReads keeps a huge change from using up the token. If it must leave
// edits out, it keeps those of known configs and returns a gap for the rest.
func (r *run) limitReads(ctx context.Context, c *change, mergeBase, head string) []scan.Gap {
	var before, after []scan.File
	for _, edit := range c.Edits {
		if edit.After.Exists() && edit.After.Mode == scan.Regular && extract.Worth(edit) {
			if after = append(after, edit.After); edit.Before.Exists() {
				before = append(before, edit.Before)
			}
		}
	}
	// The head is loaded first, because a file's old text can be rebuilt from its new text and its
	// hunks.
	after = r.Repository.Code.Preload(ctx, head, after)
	before = r.Repository.Code.Preload(ctx, mergeBase, before)
	if len(before)+len(after) <= maxReads {
		return nil
	}
	costly := map[string]bool{}
	for _, file := range slices.Concat(before, after) {
		costly[file.Path] = true
	}
	first := slices.Concat([]scan.File{{Path: scan.LockPath}, {Path: scan.PolicyPath}}, extract.Configs(after), after)
	for _, file := range first[:min(len(first), maxReads/2)] {
		delete(costly, file.Path)
	}
	c.Edits = slices.DeleteFunc(c.Edits, func(edit scan.Edit) bool { return costly[edit.After.Path] })
	if len(costly) == 0 {
		return nil
	}
	return []scan.Gap{{What: fmt.Sprintf("%d changed files", len(costly)), Why: "too many to read through the API; split the change"}}
}

// readAtTip reads a pull request against the current tip of its base branch. The base that the
// host recorded may be older, and is used only if no policy or pin could change the result.
func (r *run) readAtTip(ctx context.Context, pull PullRequest) (*change, error) {
	c, err := r.readChange(ctx, pull)
	if err != nil || !pull.Open {
		return c, err
	}
	ignored := func(edit scan.Edit) bool { return edit.After.Exists() && c.policy.Ignores(edit.After.Path) }
	if c.evidence.Quiet() && c.policyErr == nil && !slices.ContainsFunc(c.Edits, ignored) {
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

// finishQuiet finishes the review of a change that has nothing to do with MCP,
// which a broken policy does not hold up.
func (r *run) finishQuiet(c *change) {
	if c.policyErr != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The policy on the base branch is invalid, and will stop any change to an MCP server: %v", c.policyErr))
	}
	r.Quiet, r.Report = true, gate.Decide(c.evidence, c.policy)
}
