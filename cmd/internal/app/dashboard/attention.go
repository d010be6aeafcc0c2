package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
)

const (
	mostConcerns = 10
	// severe is the value of the filter "severity" for what needs a person.
	severe = "critical,high"
)

// A concern is one thing that needs attention.
type concern struct {
	Severity  scan.Severity
	Title     link
	What      string
	Where     []link
	Unchecked bool
	Since     time.Time
}

// attention returns the worst concerns. Among equals, what agents already load comes before what is only proposed.
func (d *dashboard) attention(ctx context.Context) ([]concern, error) {
	dayBefore := func(n int) string { return time.Now().UTC().AddDate(0, 0, -n).Format(time.DateOnly) }
	troubles, err := d.Store.Troubles(ctx, mostConcerns)
	e := &excerpts{dashboard: d, ctx: ctx, err: err}
	accounts := first(e, store.BurstAccounts, store.Selection{"state": "recent", "live": "yes"}, mostConcerns)
	var concerns []concern
	for _, t := range troubles {
		concerns = append(concerns, troubleConcern(t))
	}
	inBurst := map[int64]int{}
	for _, a := range accounts {
		inBurst[a.AuthorID], concerns = len(concerns), append(concerns, burstConcern(a))
	}
	for _, a := range first(e, store.Alerts, store.Selection{"kind": "shared-endpoint", "since": dayBefore(7)}, mostConcerns) {
		concerns = append(concerns, concern{Severity: a.Severity, Title: link{"/alerts/" + a.ID, a.Summary}, What: "Shared endpoint", Since: a.Time})
	}
	// The pull requests of a burst count as one concern, and so do those that are open without a critical finding.
	var held []concern
	for _, selection := range []store.Selection{
		{"state": "merged", "severity": "critical", "since": dayBefore(chartDays)}, {"state": "open", "severity": "critical"}, {"state": "open"},
	} {
		for _, p := range first(e, store.Blocked, selection, usualLimit) {
			c := pullConcern(p)
			switch i, found := inBurst[p.AuthorID]; {
			case found:
				concerns[i].Severity = max(concerns[i].Severity, c.Severity)
			case selection["severity"] != "":
				concerns = append(concerns, c)
			case c.Severity != scan.Critical:
				held = append(held, c)
			}
		}
	}
	if len(held) > 0 {
		concerns = append(concerns, foldPulls(held, e.of(blocked, store.Selection{"state": "open"}, 1).Total))
	}
	// A strict policy fails a repository for less than a severe finding.
	for _, selection := range []store.Selection{{"verdict": "fail", "severity": "medium,low,info,none"}, {"verdict": "incomplete"}} {
		if listed := e.of(repositories, selection, 1); listed.Total > 0 {
			title := counted(listed.Total, "repository") + either(selection["verdict"] == "fail", " failed the policy without a severe finding", " could not be checked to the end")
			concerns = append(concerns, concern{Severity: scan.Medium, Title: link{repositories.address(selection), title}, What: "On a default branch"})
		}
	}
	slices.SortStableFunc(concerns, func(a, b concern) int { return cmp.Compare(b.Severity, a.Severity) })
	return concerns[:min(len(concerns), mostConcerns)], e.err
}

func troubleConcern(t store.Trouble) concern {
	f := t.Worst
	c := concern{
		Severity: f.Severity, Title: link{findingPage(f.Repository, 0, f.ID), f.Message}, Unchecked: t.Unchecked > 0, Since: t.First,
		What: either(f.Category == scan.CategoryDrift, "Drift", "On a default branch"), Where: []link{{repositoryPage(f.Repository), f.Repository}},
	}
	all := findings.address(store.Selection{"subject": f.SubjectID, "id": either(f.SubjectID == "", f.ID, ""), "severity": severe, "state": "standing"})
	if t.Repositories > 1 {
		c.Where = []link{{all, counted(t.Findings, "finding") + " in " + counted(t.Repositories, "repository")}}
	} else if t.Findings > 1 {
		c.Where = append(c.Where, link{all, counted(t.Findings, "finding")})
	}
	return c
}

func burstConcern(a store.BurstAccount) concern {
	title := fmt.Sprintf("%s has opened %s that add servers or autoruns", a.Author, counted(a.Recent, "pull request"))
	c := concern{Severity: scan.High, Title: link{burstPage(a.AuthorID), title}, What: "Burst", Since: a.Last}
	if a.Merged > 0 {
		c.Where = append(c.Where, link{Label: number(a.Merged) + " merged"})
	}
	if a.Open > 0 {
		c.Where = append(c.Where, link{pulls.address(store.Selection{"burst": fmt.Sprint(a.AuthorID), "state": "open"}), number(a.Open) + " open"})
	}
	return c
}

func pullConcern(p store.Pull) concern {
	return concern{
		// A review that could not finish may hide anything, but has shown nothing.
		Severity: cmp.Or(p.Severity(), scan.Medium), Title: link{pullPage(p.Repository, p.Number), strings.TrimPrefix(p.Reason, p.Severity().String()+": ")},
		What: either(p.State == store.Merged, "Merged while blocked", "Blocked pull request"), Since: p.Created,
		Where: []link{{pullPage(p.Repository, p.Number), pullName(p.Repository, p.Number)}, {Label: "by " + p.Author}},
	}
}

// foldPulls names the newest few. Its count is that of the list which it leads to.
func foldPulls(held []concern, open int) concern {
	const named = 3
	if len(held) == 1 {
		return held[0]
	}
	slices.SortStableFunc(held, func(a, b concern) int { return b.Since.Compare(a.Since) })
	all := concern{Title: link{blocked.address(store.Selection{"state": "open"}), number(open) + " open pull requests are blocked, and wait for a maintainer"}, What: "Latest"}
	for i, c := range held {
		if all.Severity = max(all.Severity, c.Severity); i < named {
			all.Where = append(all.Where, c.Where[0])
		}
	}
	return all
}
