package app

import (
	"context"
	"fmt"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

const underWay = "Checking what agents run or obey"

// A conclusion is what a commit is to show.
type conclusion struct {
	*forge.Result
	verdict scan.Verdict
	title   string
	advice  string // stands in for the report, if the verdict is another pull request's
	first   bool   // nothing is on record for the commit, so there is nothing shown to look for
}

func conclusionOf(result *forge.Result) conclusion {
	c := conclusion{Result: result, verdict: result.Report.Verdict, title: headline(result.Report)}
	if result.Quiet {
		c.title = "No change to what agents run or obey"
	}
	return c
}

// conclude shows the result of a pull request's review on its head.
func (r *review) conclude(ctx context.Context, was store.Pull, result *forge.Result) error {
	if r.awaitsRetry(result) {
		_ = r.display.begin(ctx, result.Pull) // the retry shows the verdict either way
		return nil
	}
	c := conclusionOf(result)
	if c.verdict == scan.Pass {
		others, err := r.sharingHead(ctx, result.Commit)
		if err != nil {
			return err
		}
		c.first = result.Quiet && r.attempt == 1 && was.Head != result.Commit && len(others) == 0
		for _, other := range others {
			if other.Verdict != scan.Pass {
				c.verdict, c.title = other.Verdict, fmt.Sprintf("Pull request #%d has the same commit and does not pass", other.Number)
				c.advice = "A commit shows one check on all its pull requests. Settle or close the other one, or push a commit here."
			}
		}
	}
	return r.display.show(ctx, c)
}

func headline(report *scan.Report) string {
	blocking := render.Blocking(report)
	switch {
	case report.ApprovedBy != "":
		return "Approved by " + report.ApprovedBy
	case blocking > 0:
		return text.Plural(blocking, "blocking finding")
	case report.Verdict != scan.Pass:
		return "Not everything could be checked"
	}
	return "No blocking findings"
}
