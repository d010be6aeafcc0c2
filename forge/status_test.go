package forge_test

import (
	"context"
	"errors"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// alsoToMain lists each open pull request as proposed to main too.
type alsoToMain struct {
	forge.Pulls
	tip string
	err error
}

func (p alsoToMain) Open(ctx context.Context, limit int) ([]forge.PullRequest, error) {
	open, err := p.Pulls.Open(ctx, limit)
	for i := range open {
		open[i].BaseBranch, open[i].Base = "main", p.tip
	}
	return open, errors.Join(err, p.err)
}

func TestQuietPullRequestDoesNotClearASharedStatus(t *testing.T) {
	for want, fault := range map[string]error{"failure": nil, "error": errors.New("the host is down")} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, nil)
			w.repo.Commit("trial", files{".mcp.json": config(notesURL)})
			pull := w.repo.Open(githubtest.Proposal{Author: "new-account", Fork: true, Base: "trial", Files: files{"a.txt": "a\n"}})
			reviewer := w.reviewer(w.repo)
			reviewer.Repository.Pulls = alsoToMain{reviewer.Repository.Pulls, w.repo.Tip("main"), fault}
			result := w.expect(scan.Pass, func() (*forge.Result, error) {
				return reviewer.PullRequest(t.Context(), forge.Request{Number: pull.Number})
			})
			equal(t, "quiet", result.Quiet, true)
			equal(t, "status", w.status(pull.Head()), want)
		})
	}
}

func TestQuietPullRequestToMainDoesNotClearABlockedOne(t *testing.T) {
	w := newWorld(t, nil)
	w.repo.Commit("release", nil)
	w.repo.Commit("main", files{".mcp.json": config(notesURL)})
	quiet := w.stranger(files{"a.txt": "a\n"})
	w.review(quiet.Twin("release"), scan.Fail)
	equal(t, "quiet", w.review(quiet, scan.Pass).Quiet, true)
	equal(t, "status", w.status(quiet.Head()), "failure")
}

func TestStatusRemembersWhatTheTokenCannotComment(t *testing.T) {
	w := newWorld(t, nil)
	w.access.Permissions = map[string]string{"contents": "read", "pull-requests": "read", "statuses": "write"}
	w.servers[notesURL] = turns()
	pull := w.addNotes()
	first := w.review(pull, scan.Fail).Report.Findings[0]

	w.servers[notesURL] = says(honest)
	equal(t, "digest of a second run", w.review(pull, scan.Fail).Report.Digest, "")
	pull.Push(files{".mcp.json": githubtest.Deleted, "README.md": "# App\n"})
	w.review(pull, scan.Pass)
	pull.Push(files{".mcp.json": withHeader(notesURL)})
	again := w.review(pull, scan.Fail).Report.Findings[0]
	equal(t, "finding", again.Rule+again.ID+again.Severity.String(), first.Rule+first.ID+"critical")

	pull.Push(files{".mcp.json": config(wikiURL)})
	equal(t, "held against another server", has(w.review(pull, scan.Fail), first.Rule), false)
}
