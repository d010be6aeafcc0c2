package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/forge/burst"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const (
	// widestWindow is the longest burst window that a policy can set.
	widestWindow = 30 * 24 * time.Hour
	// An account or endpoint gets another alert only after being quiet this long.
	campaignQuiet = 24 * time.Hour
	// An endpoint is reported when this many outsiders propose it within arrivalSpan.
	severalAccounts = 3
	arrivalSpan     = 24 * time.Hour

	mergedMarker = "<!-- mcplatch:merged -->\n"
)

// accountKey is the account's id. One without an id gets a negative key from its login, so
// that such accounts are not all counted as one.
func accountKey(account forge.Account) int64 {
	return cmp.Or(account.ID, -int64(crc32.ChecksumIEEE([]byte(strings.ToLower(account.Login)))))
}

// nearby returns the author's other pull requests that add servers, in any installation.
func (r *review) nearby(ctx context.Context, pull forge.PullRequest) ([]store.Pull, error) {
	pulls, err := r.store.Nearby(ctx, accountKey(pull.Author), pull.Created, widestWindow)
	return slices.DeleteFunc(pulls, func(p store.Pull) bool {
		return p.Number == pull.Number && strings.EqualFold(p.Repository, r.task.Repository)
	}), err
}

// known converts stored pull requests for the burst check. Another installation's private ones
// count, but are hidden from the report.
func (r *review) known(pulls []store.Pull) []burst.PullRequest {
	known := make([]burst.PullRequest, len(pulls))
	for i, p := range pulls {
		known[i] = burst.PullRequest{
			Repository: p.Repository, Number: p.Number, Created: p.Created, Merged: p.State == store.Merged, Live: p.Live, Adds: p.Adds, Autorun: p.Autorun,
			Private: p.Private, Hidden: p.Private && p.Installation != r.task.Installation,
		}
	}
	return known
}

func burstLevel(report *scan.Report) store.BurstLevel {
	switch {
	case slices.ContainsFunc(report.Findings, func(f scan.Finding) bool { return f.Rule == ruleid.PRBurst }):
		return store.LiveBurst
	case report.Burst != nil:
		return store.ListingBurst
	}
	return store.NoBurst
}

// trackBurst records a burst, and requeues the pull requests whose verdict it changes. Reviews
// of one author run side by side. Each reads the others again after storing its own, so the
// last to finish sees them all.
func (r *review) trackBurst(ctx context.Context, prior priorState, now store.Pull, result *forge.Result) error {
	if len(result.Record.Adds) == 0 {
		return nil
	}
	nearby, err := r.nearby(ctx, result.Pull)
	if err != nil {
		return err
	}
	var again []queue.Task
	unchanged := func(a, b store.Pull) bool {
		return a.Repository == b.Repository && a.Number == b.Number && a.Live == b.Live && a.Burst == b.Burst
	}
	if now.Burst < store.LiveBurst && !slices.EqualFunc(prior.nearby, nearby, unchanged) {
		again = append(again, r.task)
	}
	found := result.Report.Burst
	if found == nil {
		return r.queue.Want(ctx, again...)
	}

	var members []store.BurstPull
	for _, p := range found.PullRequests {
		if p.Number != 0 { // the report withholds a private one's name
			members = append(members, store.BurstPull{Repository: p.Repository, Number: p.Number, Live: p.Live, Merged: p.Merged, Created: p.Created})
		}
	}
	first, last := found.PullRequests[0].Created, found.PullRequests[len(found.PullRequests)-1].Created
	for _, p := range nearby {
		if p.Created.Before(first) || p.Created.After(last) || result.Pull.Author.Bot && !sharesEndpoint(p, now) {
			continue
		}
		members = append(members, store.BurstPull{Repository: p.Repository, Number: p.Number, Live: p.Live, Merged: p.State == store.Merged, Created: p.Created})
		if p.Burst < now.Burst && (p.State == store.Opened || p.State == store.Merged) {
			again = append(again, p.Task())
		}
	}
	for i := range members {
		members[i].AuthorID, members[i].Author = now.AuthorID, now.Author
	}
	if err := errors.Join(r.store.SaveBurst(ctx, members), r.queue.Want(ctx, again...)); err != nil || now.Burst < store.LiveBurst {
		return err
	}
	return errors.Join(r.alertBurst(ctx, now, found), r.warnOnMerged(ctx, result))
}

// sharesEndpoint ties together the pull requests of a bot, which works for anybody.
func sharesEndpoint(a, b store.Pull) bool {
	return slices.ContainsFunc(a.Adds, func(endpoint string) bool { return slices.Contains(b.Adds, endpoint) })
}

func (r *review) alertBurst(ctx context.Context, pull store.Pull, found *scan.Burst) error {
	timeline, err := r.store.Timeline(ctx, pull.AuthorID, found.PullRequests[0].Created.Add(-campaignQuiet))
	if err != nil {
		return err
	}
	var merged, others []string
	for _, p := range timeline {
		line := fmt.Sprintf("%s#%d, opened %s", p.Repository, p.Number, p.Created.Format("2006-01-02 15:04 MST"))
		if p.Merged {
			merged = append(merged, "MERGED: "+line)
		} else {
			others = append(others, line)
		}
	}
	summary := fmt.Sprintf("%s has opened %s that add %s, such as %s.", pull.Author, text.Plural(len(timeline), "pull request"), found.Adds(), pull.Adds[0])
	// An old pull request that is judged today brings its burst to light, which must not read as today's.
	if last := found.PullRequests[len(found.PullRequests)-1].Created; time.Since(last) > campaignQuiet {
		summary += " That burst ended on " + last.UTC().Format(time.DateOnly) + "."
	}
	if len(merged) > 0 {
		summary += fmt.Sprintf(" Already merged: %d.", len(merged))
	}
	return r.raise(ctx, fmt.Sprint("burst ", pull.AuthorID), campaignQuiet, alert.Alert{
		Kind: "burst", Severity: scan.High, Subject: pull.Author, Summary: summary, Details: append(merged, others...),
	})
}

// warnOnMerged comments once on a merged pull request that turns out to be part of a burst.
// The comment is a new one, since an edit would notify nobody.
func (r *review) warnOnMerged(ctx context.Context, result *forge.Result) error {
	if !result.Pull.Merged || result.Report.ApprovedBy != "" {
		return nil
	}
	conversation := r.reviewer.Repository.Conversation
	comments, err := conversation.Comments(ctx, r.task.Number)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		if !strings.HasPrefix(comment.Body, mergedMarker) {
			continue
		}
		if comment.Author.Bot {
			return nil
		}
		// On some forges the App has an ordinary account.
		if self, err := r.reviewer.Repository.People.Self(ctx); err != nil || self.ID != 0 && self.ID == comment.Author.ID {
			return err
		}
	}
	var added strings.Builder
	for _, endpoint := range result.Record.Adds {
		added.WriteString("- " + text.Code(endpoint) + "\n")
	}
	return conversation.SaveComment(ctx, r.task.Number, 0, fmt.Sprintf(mergedMarker+
		"### This merged pull request is part of a burst\n\nIts author opened %s that add %s within a short time. This one added:\n\n%s\n"+
		"**Revert it unless you know the author, and what it adds.** If an agent has loaded that since, replace the credentials that the agent could read.\n",
		text.Plural(len(result.Report.Burst.PullRequests), "pull request"), result.Report.Burst.Adds(), &added))
}

// trackEndpoints catches a campaign that spreads its pull requests over accounts.
func (r *review) trackEndpoints(ctx context.Context, was store.Pull, result *forge.Result) error {
	pull := result.Pull
	unaccepted := func(f scan.Finding) bool { return f.Category == scan.CategoryApproval && f.Subject().Identity != "" }
	// One that has lain untouched did not arrive today, though it is judged today. A new head is a
	// touch too, since Gitea moves the time only a moment after it.
	pushed := was.Head != "" && was.Head != result.Commit
	stale := !pushed && !pull.Updated.IsZero() && time.Since(pull.Updated) > arrivalSpan
	if stale || pull.Member || !pull.Fork || !slices.ContainsFunc(result.Report.Findings, unaccepted) {
		return nil
	}
	for _, endpoint := range result.Record.Adds {
		arrivals, err := r.store.AddArrival(ctx, endpoint,
			store.Arrival{Repository: r.task.Repository, Number: pull.Number, AuthorID: accountKey(pull.Author), Author: pull.Author.Login}, arrivalSpan)
		accounts := map[int64]bool{}
		var details []string
		for _, a := range arrivals {
			accounts[a.AuthorID] = true
			details = append(details, fmt.Sprintf("%s#%d by %s", a.Repository, a.Number, a.Author))
		}
		if len(accounts) >= severalAccounts {
			err = r.raise(ctx, "endpoint "+endpoint, campaignQuiet, alert.Alert{
				Kind: "shared-endpoint", Severity: scan.High, Subject: endpoint, Details: details,
				Summary: fmt.Sprintf("%d outside accounts have proposed %s within a day.", len(accounts), endpoint),
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
