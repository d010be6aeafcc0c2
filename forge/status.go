package forge

import (
	"context"
	"fmt"

	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// maxOtherBases bounds the other branches against which one commit is judged.
const maxOtherBases = 3

// publishHeadStatus sets the status of a pull request's head. The host limits the statuses of
// a commit, so a sweep that found nothing new does not repeat a correct one. It reports whether
// the status was left as it is.
func (p *pullRun) publishHeadStatus(ctx context.Context, changed bool) bool {
	if !p.Publish.Status {
		return true
	}
	verdict, description := p.Report.Verdict, p.describe()
	if !p.thread.saved || p.thread.unnoted {
		if caught := caughtNote(p.Report); caught != "" {
			description, changed = description+caught, changed || !p.thread.recalled
		}
	}
	if verdict == scan.Pass {
		switch other, err := p.blockedElsewhere(ctx); {
		case other != 0:
			verdict, description = scan.Fail, fmt.Sprintf("The same commit does not pass in pull request %d", other)
			p.notice("%s, so its status stays red.", description)
		case err != nil:
			if p.warn("Could not look for other pull requests with this commit", err); !refused(err) {
				verdict, description = scan.Incomplete, "Could not look for other pull requests with this commit"
			}
		}
	}
	if p.sweeping && !changed {
		if shown, err := p.Repository.Marks.Status(ctx, p.Commit); err == nil && shown == verdict {
			return true
		}
	}
	p.setStatus(ctx, verdict, description)
	return false
}

// blockedElsewhere finds a pull request that proposes the same commit to another branch and
// does not pass there. The two share one status, but each branch has its own policy and
// approvals. The number is zero if there is none.
func (p *pullRun) blockedElsewhere(ctx context.Context) (number int, err error) {
	open, err := p.Repository.Pulls.Open(ctx, firstOpen)
	if err != nil {
		return 0, err
	}
	judged := map[string]bool{p.Pull.BaseBranch: true}
	for _, pull := range open {
		if pull.Head != p.Commit || judged[pull.BaseBranch] {
			continue
		}
		judged[pull.BaseBranch] = true
		other := p.startPull(pull, Request{Number: pull.Number})
		if len(judged) > maxOtherBases+1 || !other.passes(ctx) {
			return pull.Number, nil
		}
	}
	return 0, nil
}

// passes is false under an invalid policy too.
func (p *pullRun) passes(ctx context.Context) bool {
	return p.judge(ctx) == nil && p.Report.Verdict == scan.Pass
}

func (r *run) publishStatus(ctx context.Context) { r.setStatus(ctx, r.Report.Verdict, r.describe()) }

func (r *run) describe() string {
	blocking := render.Blocking(r.Report)
	switch {
	case r.Quiet:
		return "No change to what agents run or obey"
	case r.Report.ApprovedBy != "":
		return "Approved by " + r.Report.ApprovedBy
	case blocking > 0:
		return text.Plural(blocking, "blocking finding")
	case r.Report.Verdict != scan.Pass:
		return "Not everything could be checked"
	}
	return "Nothing blocks this change"
}

func (r *run) setStatus(ctx context.Context, verdict scan.Verdict, description string) {
	if r.Publish.Status {
		r.StatusFailed = r.Commit == "" ||
			!r.reportWrite("set the commit status", r.needs().Status, r.Repository.Marks.SetStatus(ctx, r.Commit, verdict, description, r.DetailsURL))
	}
}
