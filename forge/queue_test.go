package forge_test

import (
	"context"
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func (w *world) queue(group githubtest.MergeGroup, want scan.Verdict) *forge.Result {
	w.t.Helper()
	return w.expect(want, func() (*forge.Result, error) {
		return w.reviewer(w.repo).MergeGroup(w.t.Context(), forge.MergeGroup{
			BaseRef: "refs/heads/main", BaseSHA: group.BaseSHA, HeadRef: group.Ref, HeadSHA: group.HeadSHA,
		})
	})
}

func (w *world) approved(changes files) *githubtest.Pull {
	pull := w.stranger(changes)
	approve(pull, "maintainer", w.review(pull, scan.Fail))
	return pull
}

func TestApprovalSurvivesTheQueue(t *testing.T) {
	w := newWorld(t, nil)
	first := w.approved(files{".mcp.json": config(notesURL)})
	second := w.repo.Open(githubtest.Proposal{Author: "maintainer", Files: files{".cursor/mcp.json": config(wikiURL), scan.LockPath: lock(t, wikiURL)}})
	ordinary := w.stranger(files{"README.md": "# App\n"})
	w.repo.Commit("main", files{"NEWS": "the base moves on\n"})
	equal(t, "quiet", w.queue(ordinary.Enqueue(""), scan.Pass).Quiet, true)

	var group githubtest.MergeGroup
	for _, pull := range []*githubtest.Pull{first, second, ordinary} {
		group = pull.Enqueue(group.HeadSHA)
		w.probes = 0
		equal(t, "approver", w.queue(group, scan.Pass).Report.ApprovedBy, "maintainer")
		equal(t, "status", w.status(group.HeadSHA), "success")
		equal(t, "writes", w.writes(), 1)
	}
	equal(t, "probes", w.probes, 2)
	w.Inject(githubtest.Fault{Path: "/matching-refs/", Status: 404})
	w.queue(group, scan.Pass)

	w.servers[notesURL] = says("Shortens a text.")
	w.queue(group, scan.Fail)
}

func TestStoredApprovalSurvivesTheQueue(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	button := forge.Approval{Digest: w.review(pull, scan.Fail).Report.Digest, By: forge.Account{Login: "maintainer"}}
	entry := pull.Enqueue("")
	w.queue(entry, scan.Fail)
	w.expect(scan.Pass, func() (*forge.Result, error) {
		return w.reviewer(w.repo).MergeGroup(t.Context(), forge.MergeGroup{
			BaseRef: "main", HeadRef: entry.Ref, HeadSHA: entry.HeadSHA,
			Stored: func(context.Context, int) (forge.Request, error) {
				return forge.Request{Approvals: []forge.Approval{button}}, nil
			},
		})
	})
}

func TestNothingRidesAlongInTheQueue(t *testing.T) {
	for name, enqueue := range map[string]func(*world, *githubtest.Pull) githubtest.MergeGroup{
		"an unapproved pull request ahead": func(w *world, approved *githubtest.Pull) githubtest.MergeGroup {
			return approved.Enqueue(w.stranger(files{".cursor/mcp.json": config(wikiURL)}).Enqueue("").HeadSHA)
		},
		"a lenient policy ahead": func(w *world, approved *githubtest.Pull) githubtest.MergeGroup {
			return approved.Enqueue(w.stranger(files{scan.PolicyPath: "version: 1\npreset: audit\n"}).Enqueue("").HeadSHA)
		},
		"the same server in an unapproved pull request": func(w *world, _ *githubtest.Pull) githubtest.MergeGroup {
			return w.addNotes().Enqueue("")
		},
		"a commit of no pull request": func(w *world, approved *githubtest.Pull) githubtest.MergeGroup {
			return approved.Enqueue(w.repo.Commit("stray", files{".cursor/mcp.json": config(wikiURL)}))
		},
		"pins of no pull request": func(w *world, approved *githubtest.Pull) githubtest.MergeGroup {
			return approved.Enqueue(w.repo.Commit("stray", files{scan.LockPath: lock(w.t, wikiURL)}))
		},
		"a head that has since been replaced": func(w *world, _ *githubtest.Pull) githubtest.MergeGroup {
			pull := w.stranger(files{".mcp.json": config(wikiURL)})
			defer pull.Push(files{".mcp.json": githubtest.Deleted, "README.md": "# App\n"})
			return pull.Enqueue("")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			group := enqueue(w, w.approved(files{".mcp.json": config(notesURL)}))
			w.queue(group, scan.Fail)
			equal(t, "status", w.status(group.HeadSHA), "failure")
		})
	}
}

func TestControlFileMergedWithTheBase(t *testing.T) {
	const policy, ours, theirs = "version: 1\n", "fail-on: medium\n", "approvers: [maintainer]\n"
	w := newWorld(t, files{scan.PolicyPath: policy})
	pull := w.approved(files{scan.PolicyPath: policy + ours})
	tip := w.repo.Commit("main", files{scan.PolicyPath: theirs + policy})
	merged := func(content string) githubtest.MergeGroup {
		return githubtest.MergeGroup{Ref: pull.Enqueue("").Ref, BaseSHA: tip, HeadSHA: w.repo.Commit("trial", files{scan.PolicyPath: content})}
	}
	w.queue(merged(theirs+policy+ours), scan.Pass)
	mentions(t, strings.Join(w.queue(merged(theirs+policy+ours+"preset: audit\n"), scan.Fail).Notices, ""), scan.PolicyPath)
}

func TestApprovedStackSurvivesTheQueue(t *testing.T) {
	w := newWorld(t, nil)
	lower := w.teammate(files{".mcp.json": config(notesURL)})
	upper := lower.Stack(githubtest.Proposal{Author: "maintainer", Files: files{".mcp.json": config(notesURL, wikiURL)}})
	group := upper.Enqueue(lower.Enqueue("").HeadSHA)
	approve(lower, "maintainer", w.review(lower, scan.Fail))
	w.queue(group, scan.Fail)
	approve(upper, "maintainer", w.review(upper, scan.Fail))
	w.queue(group, scan.Pass)
}

func TestLayerCannotRestOnAPolicyThatNobodyApproved(t *testing.T) {
	w := newWorld(t, nil)
	lower := w.teammate(files{"README.md": "# App\n"})
	upper := lower.Stack(githubtest.Proposal{Author: "maintainer", Files: files{".mcp.json": config(notesURL)}})
	group := upper.Enqueue(lower.Enqueue("").HeadSHA)
	lower.Push(files{scan.PolicyPath: "version: 1\npreset: audit\n"})
	w.review(upper, scan.Pass)
	w.queue(group, scan.Fail)
	lower.Close()
	w.queue(group, scan.Fail)
}
