package render

import (
	"fmt"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const maxShared = 3

// burstStory tells a burst in a few sentences, with foreign text set by quote.
// The account's age is taken at the latest pull request, so it needs no clock.
func burstStory(b *scan.Burst, quote func(string) string) string {
	owners, withheld := map[string]bool{}, false
	for _, pr := range b.PullRequests {
		if owner, _, named := strings.Cut(pr.Repository, "/"); named {
			owners[strings.ToLower(owner)] = true
		} else {
			withheld = true
		}
	}
	first, latest := b.PullRequests[0].Created, b.PullRequests[len(b.PullRequests)-1].Created
	story := fmt.Sprintf("The account %s opened %s adding %s, to %s within %s.", quote(text.Line(b.Author, maxName)),
		text.Plural(len(b.PullRequests), "pull request"), b.Adds(), when(withheld, "at least ")+text.Plural(len(owners), "owner"), span(latest.Sub(first)))
	if !b.AccountCreated.IsZero() {
		story += " It was then " + span(latest.Sub(b.AccountCreated)) + " old."
	}
	var shared []string
	for _, endpoint := range b.Shared[:min(len(b.Shared), maxShared)] {
		shared = append(shared, quote(text.Line(text.RedactURL(endpoint), maxPath)))
	}
	if len(shared) > 0 {
		story += " Several add the same" + when(!b.Autoruns, " server") + ": " + joinSet(" and ", strings.Join(shared, ", "), count(len(b.Shared)-len(shared), "other")) + "."
	}
	if b.Unread > 0 {
		story += " Not read: " + text.Plural(b.Unread, "more pull request") + " from that time."
	}
	return story
}

// span gives a duration in the largest unit that still tells it well.
func span(d time.Duration) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	switch {
	case d >= 2*year:
		return text.Plural(int(d/year), "year")
	case d >= 90*day:
		return text.Plural(int(d/(year/12)), "month")
	case d >= 2*day:
		return text.Plural(int(d/day), "day")
	case d > 3*time.Hour:
		return text.Plural(int(d.Round(time.Hour)/time.Hour), "hour")
	}
	return text.Plural(max(1, int(d.Round(time.Minute)/time.Minute)), "minute")
}

func openedAt(pr scan.BurstPullRequest) string {
	return pr.Created.UTC().Format("2006-01-02 15:04 UTC")
}

func pullRequestName(pr scan.BurstPullRequest) string {
	if pr.Number == 0 { // a private one, whose name is withheld
		return text.Line(pr.Repository, maxPath)
	}
	return fmt.Sprintf("%s#%d", text.Line(pr.Repository, maxPath), pr.Number)
}

func pullRequestNote(b *scan.Burst, pr scan.BurstPullRequest) string {
	adds := "listing"
	if pr.Live {
		adds = when(b.Autoruns, "autorun or ") + "live server"
	}
	return joinSet(", ", adds, when(pr.Merged, "merged"), when(pr.Current, "this pull request"))
}
