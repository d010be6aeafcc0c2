package forge

import (
	"context"
	"fmt"
	"slices"

	"mcplatch/forge/burst"
	"mcplatch/scan"
)

// A Request asks for the review of one pull request.
type Request struct {
	Number int
	// Head is the commit that the caller's own check stands for, if any. It is
	// judged even if the pull request has moved on.
	Head string

	// A caller with a database adds what it has stored to what the host shows.
	Approvals  []Approval
	Remembered []scan.Finding
	Known      []burst.PullRequest // the author's other pull requests
}

// maxHeads is how many commits one review follows a moving pull request through.
const maxHeads = 3

const historyGap = "pull request history"

// PullRequest judges a pull request and, if it is open, publishes the result.
// When a push overtakes the review, the new head is judged and published too,
// and the worst result is returned.
func (r *Reviewer) PullRequest(ctx context.Context, request Request) (*Result, error) {
	pull, err := r.Repository.Pulls.Get(ctx, request.Number)
	if err != nil {
		failed := r.start(request.Head)
		failed.Pull = PullRequest{Number: request.Number, Head: request.Head}
		failed.endUnread(fmt.Sprintf("pull request %d", request.Number), err)
		failed.publishStatus(ctx)
		return failed.Result, nil
	}
	return r.reviewHeads(ctx, pull, request, false)
}

// A pullRun is the review of one head of a pull request.
type pullRun struct {
	*run
	request Request
	change  *change // nil if it could not be read
	thread  thread
	// sweeping marks a review that no event asked for. It publishes only what has changed.
	sweeping bool
}

func (r *Reviewer) startPull(pull PullRequest, request Request) *pullRun {
	p := &pullRun{run: r.start(pull.Head), request: request}
	p.Pull = pull
	return p
}

// reviewHeads reviews a pull request, and again if it was pushed to meanwhile.
func (r *Reviewer) reviewHeads(ctx context.Context, latest PullRequest, request Request, sweeping bool) (*Result, error) {
	pull := latest
	if request.Head != "" {
		pull.Head = request.Head
	}
	var worst *Result
	for heads := 1; ; heads++ {
		p := r.startPull(pull, request)
		p.sweeping = sweeping
		if err := p.judge(ctx); err != nil {
			if pull.Open {
				p.setStatus(ctx, scan.Incomplete, "Invalid policy: "+err.Error())
			}
			return nil, err
		}
		p.explainRerun()
		if p.change != nil && !p.Quiet {
			// Probing takes time. If the host does not answer, the report is still worth publishing.
			if now, err := r.Repository.Pulls.Get(ctx, pull.Number); err == nil {
				latest = now
			}
		}
		if latest.Head == pull.Head && latest.BaseBranch == pull.BaseBranch {
			p.Pull = latest
			p.publish(ctx)
			return worse(worst, p.Result), nil
		}
		p.notice("The pull request changed while %.7s was being checked; its head is now %.7s.", pull.Head, latest.Head)
		if latest.Open && latest.Head != pull.Head {
			p.publishStatus(ctx)
		}
		if worst = worse(worst, p.Result); heads == maxHeads {
			gaveUp := r.startPull(latest, request)
			gaveUp.endUnread("the pull request's head", fmt.Errorf("it changed %d times during the check", maxHeads))
			return worse(worst, gaveUp.Result), nil
		}
		pull, request.Remembered = latest, slices.Concat(request.Remembered, criticals(p.Report))
	}
}

// worse returns the result with the worse verdict, or else the later one. It carries the
// notices and warnings of both.
func worse(earlier, later *Result) *Result {
	if earlier == nil {
		return later
	}
	order := []scan.Verdict{scan.Pass, scan.Incomplete, scan.Fail}
	chosen := *later
	if slices.Index(order, earlier.Report.Verdict) > slices.Index(order, later.Report.Verdict) {
		chosen = *earlier
	}
	chosen.Notices, chosen.Warnings = slices.Concat(earlier.Notices, later.Notices), slices.Concat(earlier.Warnings, later.Warnings)
	chosen.Fault, chosen.StatusFailed = later.Fault, earlier.StatusFailed || later.StatusFailed
	return &chosen
}

// judge fills in the report. It writes nothing to the host.
func (p *pullRun) judge(ctx context.Context) error {
	p.Record = burst.PullRequest{
		Repository: p.Repository.Name, Number: p.Pull.Number, Created: p.Pull.Created, Merged: p.Pull.Merged,
		Private: p.Pull.Private, Internal: p.Pull.Internal,
	}
	c, err := p.readAtTip(ctx, p.Pull)
	switch {
	case isSettingsError(err):
		return err
	case err != nil:
		p.endUnread("the pull request's files", err)
		return nil
	}
	p.change = c
	if c.evidence.Quiet() {
		p.finishQuiet(c)
		return nil
	}
	if c.policyErr != nil {
		return c.policyErr
	}

	evidence := c.evidence
	evidence.Scope = p.host().scope(p.Repository.Name, p.Pull)
	evidence.TrustHeadPins = p.mayPin(ctx)
	seen := p.findBurst(ctx)
	if err := p.observeProposal(ctx, evidence, c.policy); err != nil {
		return err
	}

	// Read after the probe, so as not to overwrite what a faster run has since published.
	p.readThread(ctx)
	if err := p.thread.err; err != nil {
		p.fault(err)
		evidence.Gaps = append(evidence.Gaps, scan.Gap{What: "approvals and earlier findings", Why: err.Error(), Expected: refused(err)})
	}
	p.thread.memory.Burst = seen
	evidence.Remembered = slices.Concat(p.request.Remembered, p.thread.memory.findings(), p.recallFromStatuses(ctx))
	p.decide(ctx)
	if evidence.Approvals = p.approvals(ctx); len(evidence.Approvals) > 0 {
		p.Report = p.makeReport(evidence, c.policy)
	}
	return nil
}

// decide makes the report. It asks whether the author is an insider only if that would change it.
func (p *pullRun) decide(ctx context.Context) {
	evidence, policy := p.change.evidence, p.change.policy
	p.Report = p.makeReport(evidence, policy)
	aboutApproval := func(f scan.Finding) bool { return f.Category == scan.CategoryApproval }
	if p.Pull.Fork || p.Pull.Author.Bot || !slices.ContainsFunc(p.Report.Findings, aboutApproval) {
		return
	}
	evidence.Insider = true
	lenient := p.makeReport(evidence, policy)
	same := slices.EqualFunc(lenient.Findings, p.Report.Findings, func(a, b scan.Finding) bool { return a.ID == b.ID && a.Severity == b.Severity })
	if evidence.Insider = !same && p.canWrite(ctx, p.Pull.Author); evidence.Insider {
		p.Report = lenient
	}
}

// mayPin reports whether the author may approve the change by pinning in it.
func (p *pullRun) mayPin(ctx context.Context) bool {
	// A new control file counts too: setting mcplatch up in a repository without servers adds no
	// lock file.
	matters := func(edit scan.ControlEdit) bool { return edit.Control == scan.LockControl || edit.New }
	return slices.ContainsFunc(p.change.evidence.Controls, matters) &&
		p.change.policy.TrustHeadPins && !p.Pull.Fork && p.whyNotApprover(ctx, p.Pull.Author) == ""
}

// findBurst adds the author's history to the evidence, and returns the other
// pull requests that are now known to add servers or autoruns.
func (p *pullRun) findBurst(ctx context.Context) []burst.PullRequest {
	evidence, policy, author := p.change.evidence, p.change.policy, p.Pull.Author
	var before, after []scan.Subject
	for _, subject := range evidence.Judged() {
		if after = append(after, *subject); subject.Before != nil {
			before = append(before, scan.Subject{Kind: subject.Kind, Ref: *subject.Before})
		}
	}
	p.Record.CompareSubjects(before, after, policy.ServersOnly)
	if len(p.Record.Adds) == 0 || !policy.Burst.Enabled || p.host().trusts(policy, author) {
		return nil
	}
	// What an earlier run confirmed stands, even if the search fails this time.
	p.readThread(ctx)
	// The host does not mark a member whose membership is private, so write access is checked too.
	insider := p.Pull.Member || author.Bot && !p.Pull.Fork || p.canWrite(ctx, author)
	shared := author.Bot || slices.Contains(p.host().SharedBots, author.ID)
	answer := burst.Find(ctx, p.Repository.History, burst.Query{
		Author: author.Login, Outsider: !insider, Shared: shared, ServersOnly: policy.ServersOnly, Current: p.Record, Limits: policy.Burst,
		Known: slices.Concat(p.request.Known, p.thread.memory.Burst),
	})
	evidence.Burst = answer.Burst
	if why := answer.Unknown; why != "" {
		if answer.Err != nil {
			why += " (" + answer.Err.Error() + ")"
		}
		evidence.Gaps = append(evidence.Gaps, scan.Gap{What: historyGap, Why: "unknown: " + why, Expected: true})
	}
	if answer.Burst == nil {
		return nil
	}
	return slices.DeleteFunc(answer.Seen, func(other burst.PullRequest) bool { return !p.Record.MayName(other) })
}
