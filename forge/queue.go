package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// A MergeGroup is an entry of a merge queue: pull requests merged on trial.
type MergeGroup struct {
	BaseRef, BaseSHA string
	HeadRef, HeadSHA string
	// Stored, if set, returns what the caller has kept about one of the pull requests.
	Stored func(ctx context.Context, number int) (Request, error)
}

// maxMembers bounds the pull requests that are judged for one group.
const maxMembers = 100

// MergeGroup judges all that a group would bring to its branch, and publishes
// the commit status. The pull requests in it are judged again, approvals and
// all, and the group passes if they do and it holds nothing beyond them.
func (r *Reviewer) MergeGroup(ctx context.Context, group MergeGroup) (*Result, error) {
	g := &groupRun{run: r.start(group.HeadSHA), group: group, branch: strings.TrimPrefix(group.BaseRef, "refs/heads/")}
	if err := g.judge(ctx); isSettingsError(err) {
		g.setStatus(ctx, scan.Incomplete, "Invalid policy: "+err.Error())
		return nil, err
	} else if err != nil {
		g.endUnread("the merge group", err)
	}
	g.publishStatus(ctx)
	return g.Result, nil
}

type groupRun struct {
	*run
	group   MergeGroup
	branch  string
	change  *change
	members []*pullRun
	tried   map[int]bool
	heads   map[string]bool // of the pull requests that were judged, quiet ones too
}

func (g *groupRun) judge(ctx context.Context) error {
	// BaseSHA may be an entry further up the queue, which is not merged yet and so not trusted.
	tip, err := g.tipOr(ctx, g.branch, g.group.BaseSHA)
	if err != nil {
		return err
	}
	c, err := g.readChange(ctx, PullRequest{Base: tip, Head: g.group.HeadSHA})
	switch {
	case err != nil:
		return err
	case c.evidence.Quiet():
		g.finishQuiet(c)
		return nil
	case c.policyErr != nil:
		return c.policyErr
	}
	prober, err := g.newProber(c.policy.Probe)
	if err != nil {
		return settingsError{err}
	}
	g.change, g.prober, g.tried = c, &onceProber{prober: prober}, map[int]bool{}
	g.heads = map[string]bool{}

	if err := g.judgeMembers(ctx); err != nil {
		return err
	}
	for _, member := range g.members {
		if member.Report.Verdict != scan.Pass {
			g.notice("Pull request %d is in this merge group and does not pass; this is its report.", member.Pull.Number)
			g.Report = member.Report
			return nil
		}
	}
	if err := g.observe(ctx, c.evidence, c.policy); err != nil {
		return err
	}
	c.evidence.Scope = "merge group " + g.group.HeadSHA
	c.evidence.Insider = g.insidersEditedLaunchers(ctx)
	g.Report = g.makeReport(c.evidence, c.policy)
	if g.Report.Digest != "" {
		if extra := cmp.Or(g.extraEdit(ctx), g.extraFinding()); extra != "" {
			g.notice("None of the merge group's pull requests accounts for %s. Update the branch from its base, and have that reviewed.", extra)
		} else {
			c.evidence.Approvals = []scan.Approval{{Digest: g.Report.Digest, By: g.approvers()}}
			g.Report = g.makeReport(c.evidence, c.policy)
		}
	}
	g.Report.Digest = "" // there is nowhere to approve a group
	return nil
}

// judgeMembers judges the pull request that the group is named after and, if that does not
// explain all of it, those ahead in the queue. A wrong number does no harm, as a member
// accounts only for what its own change holds.
func (g *groupRun) judgeMembers(ctx context.Context) error {
	var last int
	if i := strings.LastIndex(g.group.HeadRef, "/pr-"); i >= 0 {
		_, _ = fmt.Sscanf(g.group.HeadRef[i:], "/pr-%9d", &last) // stays zero for any other name
	}
	if err := g.judgeMember(ctx, last); err != nil || g.extraEdit(ctx) == "" {
		return err
	}
	ahead, err := g.Repository.Pulls.Queued(ctx, g.branch, g.change.commits)
	if err != nil {
		return fmt.Errorf("finding its pull requests: %w", err)
	}
	for _, number := range ahead {
		if err := g.judgeMember(ctx, number); err != nil || g.extraEdit(ctx) == "" {
			return err
		}
	}
	return nil
}

func (g *groupRun) judgeMember(ctx context.Context, number int) error {
	if number <= 0 || g.tried[number] || len(g.tried) >= maxMembers {
		return nil
	}
	g.tried[number] = true
	pull, err := g.Repository.Pulls.Get(ctx, number)
	if errors.Is(err, ErrNotFound) || err == nil && (!pull.Open && !pull.Merged || pull.BaseBranch != g.branch && pull.StackBase != g.branch) {
		return nil
	} else if err != nil {
		return err
	}
	// A merged pull request is a member only if the group still holds its head.
	if pull.Merged && !slices.ContainsFunc(g.change.commits, func(c Commit) bool { return c.ID == pull.Head }) {
		return nil
	}
	if pull.BaseBranch != g.branch {
		if rests, err := g.judgeLayerBelow(ctx, pull); err != nil || !rests {
			return err
		}
	}
	request := Request{Number: number}
	if g.group.Stored != nil {
		if request, err = g.group.Stored(ctx, number); err != nil {
			return err
		}
	}
	member := g.startPull(pull, request)
	member.prober = g.prober
	if err := member.judge(ctx); err != nil {
		return err
	}
	g.Warnings, g.Fault = append(g.Warnings, member.Warnings...), errors.Join(g.Fault, member.Fault)
	if g.heads[pull.Head] = true; !member.Quiet {
		g.members = append(g.members, member)
	}
	return nil
}

// judgeLayerBelow reports whether a layer of a stack rests on a member. A layer is judged by
// the policy and pins of the branch below, which are worth nothing unless that passes too.
func (g *groupRun) judgeLayerBelow(ctx context.Context, layer PullRequest) (bool, error) {
	tip, err := g.tipOr(ctx, layer.BaseBranch, layer.Base)
	if err != nil {
		return false, err
	}
	below, err := g.PullRequestsAt(ctx, tip)
	for _, number := range below {
		err = cmp.Or(err, g.judgeMember(ctx, number))
	}
	return g.heads[tip], err
}

func (g *groupRun) approvers() string {
	var names []string
	for _, member := range g.members {
		if member.Report.ApprovedBy != "" {
			names = append(names, member.Report.ApprovedBy)
		} else if evidence := member.change.evidence; evidence.TrustHeadPins || evidence.Insider {
			names = append(names, member.Pull.Author.Login)
		}
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), ", "), "the policy")
}

// A onceProber probes each server once, so that a group and its members are judged on the same
// observation.
type onceProber struct {
	prober gate.Prober
	seen   sync.Map // identity and mode to a func() *scan.Observation
}

func (p *onceProber) Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	probe, _ := p.seen.LoadOrStore(ref.Identity+string(mode), sync.OnceValue(func() *scan.Observation { return p.prober.Probe(ctx, ref, mode) }))
	return probe.(func() *scan.Observation)()
}
