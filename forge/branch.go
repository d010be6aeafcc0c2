package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/gate"
	"mcplatch/scan/rules"
	"mcplatch/scan/rules/ruleid"
)

// A Branch asks for the review of a whole tree.
type Branch struct {
	Ref    string // a full ref, or a branch's name
	Commit string // empty for the branch's tip
	Track  bool   // keep the tracking issue

	// Pushes asks for the autoruns that came without a pull request, as is apt for a default
	// branch. One of those opens the tracking issue even without Track.
	Pushes bool
	// FirstDay is the commit at which mcplatch first saw the branch. If it is empty, that is the
	// one that added the file Workflow, or else the usual workflow or the policy.
	FirstDay, Workflow string
}

// Branch judges a whole tree against its own policy and pins. It uploads the
// results only if they are whole, as an upload closes every alert that it lacks.
// It sets no commit status, so that drift fails no pull request.
func (r *Reviewer) Branch(ctx context.Context, branch Branch) (*Result, error) {
	ref := branch.Ref
	if !strings.HasPrefix(ref, "refs/") {
		ref = "refs/heads/" + ref
	}
	b := &branchRun{run: r.start(branch.Commit), branch: branch, ref: ref, name: strings.TrimPrefix(ref, "refs/heads/")}
	evidence, err := b.judge(ctx)
	if isSettingsError(err) {
		return nil, err
	} else if err != nil {
		b.endUnread("the branch's files", err)
		b.Partial = true
		return b.Result, nil
	}
	if why := b.whyPartial(ctx, slices.DeleteFunc(slices.Clone(evidence.Servers), seenInFull)); why != "" {
		b.Partial = true
		if b.host().Has(CodeScanning) {
			b.notice("Code-scanning alerts are left as they are, since %s.", why)
		}
	}
	b.Evidence = evidence
	// A hook or an instruction is live at once, so its issue does not wait for the schedule.
	urgent := slices.ContainsFunc(b.Report.Findings, func(f scan.Finding) bool {
		dangerous := f.Blocking && f.Other.Identity != "" && (f.Category == scan.CategoryConfig || f.Category == scan.CategoryPoisoning)
		return f.Rule == ruleid.PushedAutorun || branch.Pushes && dangerous
	})
	if (branch.Track || urgent) && r.Publish.Comment {
		b.reportWrite("keep the tracking issue", b.needs().Issues, b.track(ctx, evidence.Servers))
	}
	if !b.Partial {
		b.upload(ctx, ref)
	}
	return b.Result, nil
}

type branchRun struct {
	*run
	branch    Branch
	ref, name string
}

func (b *branchRun) judge(ctx context.Context) (_ *scan.Evidence, err error) {
	if b.Commit == "" {
		if b.Commit, err = b.tipOr(ctx, b.name, ""); err != nil {
			return nil, err
		}
	}
	tree := b.Repository.Code.Tree(b.Commit)
	files, err := tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(files), func(file scan.File) bool {
		return file.Mode != scan.Regular || !extract.Worth(scan.Edit{After: file})
	})
	if missing := b.Repository.Code.Preload(ctx, b.Commit, candidates); len(missing) > maxReads {
		return nil, fmt.Errorf("the branch's archive lacks %d of the files to check, too many to read one by one", len(missing))
	}
	evidence, policy, err := b.collect(ctx, gate.Input{Head: tree})
	if err == nil {
		err = b.observe(ctx, evidence, policy)
	}
	if err != nil {
		return nil, err
	}
	if b.branch.Pushes && !policy.ServersOnly {
		b.tracePushes(ctx, evidence, files)
	}
	b.Report = b.makeReport(evidence, policy)
	return evidence, nil
}

func seenInFull(server scan.Server) bool {
	seen := server.Observation
	return seen != nil && seen.Listed && len(seen.Gaps) == 0
}

// whyPartial says why an upload could close an alert that still stands.
func (b *branchRun) whyPartial(ctx context.Context, unseen []scan.Server) string {
	for _, gap := range b.Report.Unchecked {
		if !gap.Expected {
			return "`" + gap.What + "` could not be checked"
		}
	}
	// Some servers can never be probed, and must not hold up every upload. An unprobed server
	// holds it up only if it has an open alert or used to answer.
	files := map[string]string{}
	for _, server := range unseen {
		if stoppedAnswering(server) {
			return "the pinned server `" + server.Ref.Name + "` did not answer"
		}
		if server.Ref.URL != "" || server.Observation != nil && len(server.Definitions()) > 0 {
			files[server.Ref.At.File] = server.Ref.Name
		}
	}
	if len(files) == 0 || !b.uploadsSARIF() {
		return ""
	}
	alerts, err := b.Repository.Alerts.OpenAlerts(ctx, b.ref)
	if err != nil && !refused(err) {
		b.fault(err)
		return "not every server could be probed, and the open alerts could not be read"
	}
	reported := map[Alert]int{}
	for _, finding := range b.Report.Findings {
		if finding.Waived == "" {
			reported[Alert{finding.Rule, finding.At.File}]++
		}
	}
	probed := probeRules()
	for _, alert := range alerts {
		_, inDoubt := files[alert.Path]
		if reported[alert]--; inDoubt && probed[alert.Rule] && reported[alert] < 0 {
			return "a server in `" + alert.Path + "` could not be probed; if the alert `" + alert.Rule + "` there is settled, dismiss it"
		}
	}
	return ""
}

// stoppedAnswering reports whether a remote server has pinned definitions and failed to give its own.
func stoppedAnswering(server scan.Server) bool {
	seen := server.Observation
	if pin := server.TrustedPin(); pin == nil || len(pin.Definitions) == 0 || server.Ref.URL == "" || !server.Ref.Live() || seen == nil || seen.Listed {
		return false
	}
	return !seen.OutOfReach
}

// probeRules returns the ids of the rules that judge what a server says.
func probeRules() map[string]bool {
	ids := map[string]bool{}
	for _, rule := range rules.All() {
		ids[rule.ID] = fromProbe(rule.Category)
	}
	return ids
}

func fromProbe(category scan.Category) bool {
	return category == scan.CategoryDrift || category == scan.CategoryPoisoning || category == scan.CategoryCapability
}
