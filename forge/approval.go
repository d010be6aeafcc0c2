package forge

import (
	"context"
	"slices"
	"strings"

	"mcplatch/scan"
)

// An Approval is an account's acceptance of the report with that digest. It counts only if the
// account may approve at the time of the review.
type Approval struct {
	Digest string
	By     Account
}

// A claim is an approval that has yet to be checked.
type claim struct {
	Approval
	flaw string // why it cannot count, whoever made it
}

const (
	// maxClaims bounds the accounts whose access is looked up in one review.
	maxClaims = 30
	// maxRefusals bounds the refusals that the report explains.
	maxRefusals = 3
)

// approvals returns an approval of the report's digest, if there is a valid
// one. Otherwise it says why the latest attempts do not count.
func (p *pullRun) approvals(ctx context.Context) []scan.Approval {
	if p.Report.Verdict == scan.Pass {
		return nil
	}
	var refusals []string
	for _, c := range p.claims(ctx) {
		why := c.flaw
		switch {
		case p.Report.Digest == "":
			why = "no approval waives a critical finding or a failed read"
		case c.Digest == "":
			why = "it names no digest; copy the whole command from this report"
		case !strings.EqualFold(c.Digest, p.Report.Digest):
			why = "it names another digest; this one changes with the servers, their definitions and the findings"
		case why != "":
		case len(p.writeAccess) >= maxClaims:
			why = "too many accounts have tried; approve again"
		default:
			why = p.whyNotApprover(ctx, c.By)
		}
		if why == "" {
			return []scan.Approval{{Digest: p.Report.Digest, By: c.By.Login}}
		}
		if refusal := "The approval by `" + c.By.Login + "` does not count: " + why + "."; len(refusals) < maxRefusals && !slices.Contains(refusals, refusal) {
			refusals = append(refusals, refusal)
		}
	}
	p.Notices = append(p.Notices, refusals...)
	return nil
}

// claims lists the caller's approvals, then those in comments and in reviews, newest first.
func (p *pullRun) claims(ctx context.Context) []claim {
	var claims []claim
	add := func(comment Comment, flaw string) {
		if comment.Edited {
			flaw = "the comment was edited; write a new one"
		} else if comment.Doubt != "" {
			flaw = comment.Doubt
		} else if own := p.thread.own; comment.MayBeEdited && len(own) > 0 && comment.Created.Before(own[0].Created) {
			flaw = "it is older than the report, so it must have been edited; write a new one"
		}
		for _, digest := range approvedDigests(comment.Body) {
			claims = append(claims, claim{Approval{digest, comment.Author}, flaw})
		}
	}
	reviews, err := p.Repository.Conversation.Reviews(ctx, p.Pull.Number)
	if err != nil && !refused(err) {
		p.warn("Could not read the reviews, so an approval in one does not count", err)
	}
	var flaw string
	if len(p.change.policy.Approvers) > 0 {
		// Anyone with write access can rewrite an approver's review, and not every host shows that.
		flaw = "where the policy names approvers, it has to be a comment, not a review"
	}
	for _, review := range reviews {
		add(review, flaw)
	}
	for _, comment := range p.thread.comments {
		add(comment, "")
	}
	for _, approval := range p.request.Approvals {
		claims = append(claims, claim{Approval: approval})
	}
	slices.Reverse(claims)
	return claims
}

// whyNotApprover is empty for an account that may approve.
func (p *pullRun) whyNotApprover(ctx context.Context, account Account) string {
	approvers := p.change.policy.Approvers
	named := func(login string) bool { return strings.EqualFold(login, account.Login) }
	switch {
	case account.Bot:
		return "a bot cannot approve"
	case len(approvers) > 0 && !slices.ContainsFunc(approvers, named):
		return "the policy does not name that account as an approver"
	case p.canWrite(ctx, account):
		return ""
	case p.writeAccess[account.ID].err != nil:
		return "its write access could not be confirmed (" + p.writeAccess[account.ID].err.Error() + ")"
	}
	return "that account has no write access"
}
