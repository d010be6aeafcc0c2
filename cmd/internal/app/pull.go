package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// maxCriticals bounds the critical findings kept for one pull request.
const maxCriticals = 200

// priorState is what the database holds when the review of a pull request begins.
type priorState struct {
	stored  store.Pull // zero at the first review
	nearby  []store.Pull
	request forge.Request
}

func (r *review) loadPrior(ctx context.Context, pull forge.PullRequest) (p priorState, err error) {
	if p.stored, err = r.store.Pull(ctx, r.task.Repository, pull.Number); err != nil {
		return p, err
	}
	if p.nearby, err = r.nearby(ctx, pull); err != nil {
		return p, err
	}
	p.request = forge.Request{Number: pull.Number, Remembered: p.stored.Criticals, Known: r.known(p.nearby)}
	p.request.Approvals, err = r.store.Clicks(ctx, r.task.Repository, pull.Number)
	return p, err
}

// latestPulls answers the first Get with the pull request that was just fetched, which saves a
// request. It remembers the answer to each later Get.
type latestPulls struct {
	forge.Pulls
	latest forge.PullRequest
	asked  bool
}

func (w *latestPulls) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	if !w.asked {
		w.asked = true
		return w.latest, nil
	}
	pull, err := w.Pulls.Get(ctx, number)
	if err == nil {
		w.latest = pull
	}
	return pull, err
}

func (r *review) pull(ctx context.Context) error {
	pull, err := r.reviewer.Repository.Pulls.Get(ctx, r.task.Number)
	if errors.Is(err, forge.ErrNotFound) && r.attempt >= minAttempts {
		return errors.Join(err, r.closeDeleted(ctx))
	} else if err != nil {
		return err
	}
	if renamed, err := r.identify(ctx, pull.HomeID, pull.Home); renamed || err != nil {
		return err
	}
	prior, err := r.loadPrior(ctx, pull)
	if err != nil {
		return err
	}
	// A closed pull request is reviewed again only if it was merged and added a server, or if its
	// head has no complete review.
	addedServer := pull.Merged && len(prior.stored.Adds) > 0
	if was := prior.stored; !pull.Open && was.Head == pull.Head && was.Verdict != scan.Incomplete && !addedServer {
		now := was
		now.State = stateOf(pull)
		return r.save(ctx, was, now)
	}

	pulls := &latestPulls{Pulls: r.reviewer.Repository.Pulls, latest: pull}
	started := false
	r.reviewer.Repository.Pulls, r.reviewer.Publish = pulls, forge.Publish{Comment: true, Label: true, SARIF: r.reviewer.Repository.Host.Has(forge.CodeScanning)}
	r.onProbe = func() { started = pulls.latest.Open && r.display.begin(ctx, pulls.latest) == nil }
	result := r.judge(ctx, pull.Head, func() (*forge.Result, error) { return r.reviewer.PullRequest(ctx, prior.request) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if result.Pull.Number == 0 {
		result.Pull = pull
	}
	now := r.record(prior.stored, result)
	if err := errors.Join(r.savePullFindings(ctx, prior.stored, now, judgementOf(result)), r.save(ctx, prior.stored, now)); err != nil {
		return err
	}
	r.metrics.reviews.WithLabelValues(string(now.Verdict)).Inc()
	r.log.Info("reviewed", "repository", r.task.Repository, "number", pull.Number, "head", now.Head, "verdict", string(now.Verdict), "quiet", result.Quiet)

	err = r.ignoreLastingRefusal(errors.Join(result.Fault, r.recordApproval(ctx, prior, result), r.trackBurst(ctx, prior, now, result), r.trackEndpoints(ctx, prior.stored, result)))
	if result.Pull.Open || started {
		err = errors.Join(err, r.conclude(ctx, prior.stored, result))
	}
	// If the pull request moved during the review, the result may be that of the older head.
	if latest := pulls.latest; latest.Head != result.Commit || latest.BaseBranch != result.Pull.BaseBranch {
		err = errors.Join(err, r.queue.Want(ctx, r.task))
	}
	return err
}

// closeDeleted keeps a pull request that was deleted, as spam often is, from staying open on record.
func (r *review) closeDeleted(ctx context.Context) error {
	was, err := r.store.Pull(ctx, r.task.Repository, r.task.Number)
	if err != nil || was.State != store.Opened {
		return err
	}
	now := was
	now.State = store.Closed
	return r.save(ctx, was, now)
}

func stateOf(pull forge.PullRequest) store.State {
	switch {
	case pull.Merged:
		return store.Merged
	case pull.Open:
		return store.Opened
	}
	return store.Closed
}

// record turns a result into the pull request's row.
func (r *review) record(was store.Pull, result *forge.Result) store.Pull {
	pull := result.Pull
	now := store.Pull{
		Repository: r.task.Repository, Number: pull.Number, Installation: r.task.Installation, Private: pull.Private,
		AuthorID: accountKey(pull.Author), Author: pull.Author.Login, State: stateOf(pull), Head: result.Commit, Verdict: result.Report.Verdict,
		Live: result.Record.Live, Adds: result.Record.Adds, Autorun: result.Record.Autorun, Burst: burstLevel(result.Report), Created: pull.Created, Judged: time.Now(),
	}
	if !result.Quiet {
		now.Reason = reason(result.Report)
	}
	// A review that could not read the change, or came after its merge, does not undo what is known of it.
	if len(now.Adds) == 0 && (now.Verdict == scan.Incomplete || pull.Merged && was.Head == now.Head) {
		now.Live, now.Adds, now.Autorun, now.Burst, now.Reason = was.Live, was.Adds, was.Autorun, was.Burst, cmp.Or(now.Reason, was.Reason)
	}
	// A pull request that was failing when it was closed stays on record as failed.
	if !pull.Open && was.Head == now.Head && was.Verdict == scan.Fail {
		now.Verdict, now.Reason = was.Verdict, was.Reason
	}
	for _, finding := range slices.Concat(was.Criticals, result.Report.Findings) {
		same := func(f scan.Finding) bool { return f.ID == finding.ID }
		if finding.Severity == scan.Critical && len(now.Criticals) < maxCriticals && !slices.ContainsFunc(now.Criticals, same) {
			now.Criticals = append(now.Criticals, store.Shortened(finding))
		}
	}
	return now
}

// reason sums a report up in a line.
func reason(report *scan.Report) string {
	const longest = 300
	if i := slices.IndexFunc(report.Findings, func(f scan.Finding) bool { return f.Blocking }); i >= 0 {
		return text.Line(fmt.Sprintf("%s: %s", report.Findings[i].Severity, report.Findings[i].Message), longest)
	}
	if i := slices.IndexFunc(report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected }); i >= 0 && report.Verdict != scan.Pass {
		return text.Line(report.Unchecked[i].What+": "+report.Unchecked[i].Why, longest)
	}
	return headline(report)
}

// save stores the row and queues the tasks that follow from it. On a retry the row may be
// stored already, so a retry assumes that the verdict has changed.
func (r *review) save(ctx context.Context, was, now store.Pull) error {
	if err := r.store.SavePull(ctx, now); err != nil {
		return err
	}
	var tasks []queue.Task
	if now.State == store.Merged && now.Reason != "" {
		tasks = append(tasks, queue.Task{Kind: queue.Inventory, Installation: now.Installation, Repository: now.Repository})
	}
	blocks := func(p store.Pull) bool { return p.State == store.Opened && p.Verdict != scan.Pass }
	// On a retry, a passing pull request does not requeue the others at its commit. They would
	// requeue each other for as long as publishing fails.
	repeated := r.attempt > 1 && (blocks(now) || now.State != store.Opened)
	if repeated || blocks(was) != blocks(now) || blocks(now) && was.Head != now.Head {
		// A commit shows one check, so pull requests that share a head share its failure.
		for _, head := range slices.Compact([]string{was.Head, now.Head}) {
			others, err := r.sharingHead(ctx, head)
			if err != nil {
				return err
			}
			tasks = append(tasks, tasksOf(slices.DeleteFunc(others, blocks))...)
		}
	}
	return r.queue.Want(ctx, tasks...)
}

// sharingHead returns the other open pull requests with a head.
func (r *review) sharingHead(ctx context.Context, head string) ([]store.Pull, error) {
	pulls, err := r.store.PullsAt(ctx, r.task.Repository, head)
	return slices.DeleteFunc(pulls, func(p store.Pull) bool { return p.Number == r.task.Number }), err
}

func (r *review) recordApproval(ctx context.Context, prior priorState, result *forge.Result) error {
	report := result.Report
	if report.ApprovedBy != "" {
		approval := store.Approval{
			Repository: r.task.Repository, Number: r.task.Number, Digest: report.Digest, By: report.ApprovedBy,
			Via: "comment", Covers: covered(report), Time: time.Now(),
		}
		if slices.ContainsFunc(prior.request.Approvals, func(a forge.Approval) bool { return a.Digest == report.Digest && a.By.Login == report.ApprovedBy }) {
			approval.Via = "button"
		}
		if err := r.store.SaveApproval(ctx, approval); err != nil {
			return err
		}
	}
	var err error
	for _, click := range prior.request.Approvals {
		if result.Fault == nil {
			err = errors.Join(err, r.store.DropUnusedClick(ctx, store.Click{Repository: r.task.Repository, Number: r.task.Number, Approval: click}))
		}
	}
	return err
}

// covered lists what an approval let through.
func covered(report *scan.Report) []string {
	const most, longest = 20, 300
	var lines []string
	for _, subject := range report.Subjects() {
		lines = append(lines, text.Line(endpointOf(subject), longest))
	}
	for _, finding := range report.Findings {
		if finding.Waiver.Kind == scan.WaivedByApproval {
			lines = append(lines, text.Line(finding.Rule+": "+finding.Message, longest))
		}
	}
	return lines[:min(len(lines), most)]
}
