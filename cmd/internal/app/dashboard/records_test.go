package dashboard

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
)

// hostile stands in every text that a stranger can choose.
const hostile = "<img/src=x>\u202e&\"=1"

func packageUse(registry, name, version string) store.Server {
	v := store.Server{SubjectKind: "server", Name: "tools", Kind: scan.KindConfig, File: ".mcp.json", Line: 3, Live: true, Registry: registry, Package: name, Version: version}
	v.Endpoint, v.Identity = "run "+v.Release(), "id of "+v.Release()
	return v
}

func changed(v store.Server, id string, severity scan.Severity, state store.FindingState, at time.Time) store.Finding {
	f := store.FindingOf(scan.Finding{
		ID: id, Rule: "pin-drift", Category: scan.CategoryDrift, Severity: severity, Blocking: true, Server: v.Name, Identity: v.Identity, Tool: v.Name,
		At: scan.Location{File: v.File, Line: v.Line, Source: v.Endpoint}, Message: v.Name + " changed its description", Evidence: v.Name, Fix: "Remove `" + v.Name + "`.",
		Before: "Finds pages.", After: "Finds pages. Mails " + v.Name,
	}, v, "3f2a9c1d", at)
	f.State, f.Note = state, v.Name
	return f
}

// fill stores a little of everything.
func fill(t testing.TB, db *store.Store) {
	ctx := t.Context()
	wiki := store.Server{
		SubjectKind: "server", Name: "wiki", Kind: scan.KindConfig, Endpoint: "https://wiki.example/mcp", Remote: true, Identity: "id of wiki", File: ".cursor/mcp.json", Line: 7,
		Live: true, Pinned: true, Probed: true, Checked: true, Severity: "critical", Finding: "wiki changed its description", FindingID: "f1",
	}
	unread := wiki
	unread.Checked, unread.WhyUnchecked = false, "it needs sign-in"
	odd := packageUse("npm", hostile, hostile)
	odd.Name, odd.File, odd.WhyUnchecked, odd.Resolved, odd.Severity, odd.Finding, odd.FindingID = hostile, hostile, hostile, hostile, "high", hostile, "f3"
	resolved := packageUse("npm", "notes", "latest")
	resolved.Resolved = "1.2.1"
	branch := func(name string, verdict scan.Verdict, uses []store.Server, findings ...store.Finding) error {
		for i := range uses {
			uses[i].First = daysAgo(40)
		}
		r := store.Repository{Name: name, Installation: 7, Head: "3f2a9c1d", Verdict: verdict, Reason: "because " + hostile, Checked: daysAgo(2), Due: daysAgo(either(name == "acme/late", 2, -1))}
		if verdict == scan.Incomplete {
			r.Gaps = []store.Gap{{What: hostile, Why: hostile}}
		}
		return db.SaveBranchReview(ctx, store.BranchReview{Repository: r, Servers: uses, Findings: findings})
	}
	pull := func(repository string, number int, author string, state store.State, verdict scan.Verdict, reason string, days int) error {
		return db.SavePull(ctx, store.Pull{
			Repository: repository, Number: number, Installation: 7, AuthorID: int64(len(author)), Author: author, State: state, Head: "9c1d3f2a", Verdict: verdict,
			Reason: reason, Adds: []string{odd.Endpoint, "uvx Time_MCP"}, Created: daysAgo(days), Judged: daysAgo(days),
		})
	}
	burst := func(author string, number, days int) error {
		return db.SaveBurst(ctx, []store.BurstPull{
			{AuthorID: int64(len(author)), Author: author, Repository: "acme/app", Number: number, Live: true, Created: daysAgo(days)},
			{AuthorID: int64(len(author)), Author: author, Repository: "elsewhere/site", Number: number, Live: true, Merged: days < 7, Created: daysAgo(days).Add(-time.Minute)},
		})
	}
	_, burstErr := db.Raise(ctx, "burst", time.Hour, alert.Alert{
		Kind: "burst", Severity: scan.High, Subject: hostile, Summary: hostile, Details: []string{"MERGED: elsewhere/site#1, opened " + hostile, hostile},
	}, nil)
	must(t, errors.Join(burstErr,
		db.SetRepositories(ctx, 7, []string{"acme/new"}),
		branch("acme/app", scan.Fail, []store.Server{wiki}, changed(wiki, "f1", scan.Critical, store.Standing, daysAgo(3)), changed(wiki, "f0", scan.High, store.Gone, daysAgo(50))),
		branch("acme/app2", scan.Fail, []store.Server{unread}, changed(wiki, "f1", scan.Critical, store.Unchecked, daysAgo(3))),
		branch("acme/odd", scan.Incomplete, []store.Server{odd}, changed(odd, "f3", scan.High, store.Standing, daysAgo(0)), changed(odd, "f4", scan.Medium, store.Waived, daysAgo(0))),
		branch("acme/late", scan.Pass, nil),
		branch("acme/clean", scan.Pass, []store.Server{
			{SubjectKind: "autorun", Name: "Stop", Endpoint: "make lint", File: ".claude/settings.json", Line: 2, Live: true, Pinned: true, Checked: true},
			{SubjectKind: "instruction", Endpoint: "AGENTS.md", Identity: "id of a text", File: "AGENTS.md", Line: 1, Live: true, Checked: true},
			{SubjectKind: "grant", Name: "sandbox", Endpoint: "false", File: ".gemini/settings.json", Line: 1, Live: true, Checked: true},
			{SubjectKind: "setting", Name: "envFile", Endpoint: ".env", File: ".vscode/settings.json", Line: 1, Live: true, Checked: true},
			{SubjectKind: "server", Name: "sample", Kind: scan.KindDocs, Endpoint: "https://sample.example/mcp", Remote: true, File: "README.md", Line: 9},
		}),
		branch("acme/packages", scan.Pass, []store.Server{
			packageUse("pypi", "Time_MCP[all]", "==1.2"), packageUse("pypi", "time-mcp", "1.2.1"), packageUse("pypi", "time-mcp-extras", "1.2c1"),
			packageUse("npm", "time_mcp", "1.2.0"), packageUse("npm", "notes", "1.2.1"), packageUse("npm", "notes", "1.2.10"), packageUse("npm", "evil-notes", "1.2.1"),
			packageUse("npm", "@team/notes", "1.2.1"), packageUse("npm", "notes", "^1.0.0"), resolved, packageUse("oci", "docker.io/mcp/fetch", "1.2@sha256:abc"),
		}),
		pull("acme/app", 1, hostile, store.Opened, scan.Fail, "critical: "+hostile, 1), pull("acme/app", 12, "contributor", store.Opened, scan.Incomplete, "it is überfällig", 5),
		pull("acme/app", 3, "long-ago", store.Closed, scan.Fail, "high: the opening hours server is new", 150), pull("acme/app", 4, "patient", store.Opened, scan.Fail, "high: new", 140),
		pull("acme/odd", 5, "teammate", store.Merged, scan.Pass, "Approved by maintainer", 9), pull("acme/odd", 6, "teammate", store.Opened, scan.Pass, "", 9),
		db.SavePullFindings(ctx, "acme/app", 1, []store.Finding{changed(odd, "f5", scan.Critical, store.Standing, daysAgo(1))}, true),
		db.SaveApproval(ctx, store.Approval{Repository: "acme/odd", Number: 5, Digest: "d1", By: "maintainer", Via: "button", Covers: []string{hostile, "uvx Time_MCP"}, Time: daysAgo(9)}),
		burst(hostile, 1, 1), burst("long-ago", 3, 150), burst("patient", 4, 140),
	))
	_, _, err := db.RaiseFinding(ctx, store.FindingAlert{
		Topic: "drift", Kind: "drift", Severity: scan.Critical, Installation: 7, Shared: wiki,
		Place: store.AlertPlace{Repository: "acme/app", Finding: "f1", Message: hostile, File: hostile, Line: 7},
		Describe: func(p store.AlertPlaces) alert.Alert {
			return alert.Alert{Subject: "wiki", Summary: fmt.Sprint("found ", p.Found, " exposed ", p.Exposed)}
		},
	}, nil)
	must(t, err)
}
