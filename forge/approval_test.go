package forge_test

import (
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func command(result *forge.Result) string { return "/mcplatch approve " + result.Report.Digest }

func approve(pull *githubtest.Pull, login string, result *forge.Result) int64 {
	return pull.Comment(login, "Looks right.\r\n"+command(result)+"\r\n")
}

func TestApprovalTurnsGreenAndSurvivesUnrelatedPushes(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	result := w.review(pull, scan.Fail)
	equal(t, "hex digits", len(result.Report.Digest), 32)
	mentions(t, w.report(pull), command(result))

	approve(pull, "maintainer", result)
	equal(t, "approver", w.review(pull, scan.Pass).Report.ApprovedBy, "maintainer")
	equal(t, "status", w.status(pull.Head()), "success")
	equal(t, "labels", len(pull.Labels()), 0)

	pull.Push(files{"README.md": "# App\n", ".mcp.json": "\n" + config(notesURL)})
	w.repo.Commit("main", files{"NEWS": "news\n"})
	w.Inject(githubtest.Fault{Path: "/search/", Status: 429})
	w.review(pull, scan.Pass)
}

func TestApprovalInAReview(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	pull.Review("maintainer", "APPROVED", command(w.review(pull, scan.Fail)))
	w.review(pull, scan.Pass)
}

func TestApprovalIsRefused(t *testing.T) {
	type attempt func(w *world, pull *githubtest.Pull, shown *forge.Result)
	by := func(login string) attempt {
		return func(_ *world, pull *githubtest.Pull, shown *forge.Result) { approve(pull, login, shown) }
	}
	then := func(change func(*world, *githubtest.Pull)) attempt {
		return func(w *world, pull *githubtest.Pull, shown *forge.Result) {
			approve(pull, "maintainer", shown)
			w.review(pull, scan.Pass)
			change(w, pull)
		}
	}
	for name, c := range map[string]struct {
		attempt attempt
		why     string
	}{
		"stranger": {by("new-account"), "no write access"},
		"triager":  {by("triager"), "no write access"},
		"bot":      {by("helper[bot]"), "a bot"},
		"quote": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Comment("maintainer", "> please type\n> "+command(shown)+"\n\nNo.")
		}, ""},
		"edited comment": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Edit(pull.Comment("maintainer", "Hm."), command(shown))
		}, "edited"},
		"edited review": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Edit(pull.Review("maintainer", "COMMENTED", "Hm."), command(shown))
		}, "edited"},
		"dismissed review": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Review("maintainer", "DISMISSED", command(shown))
		}, ""},
		"another pull request's digest": {func(w *world, pull *githubtest.Pull, _ *forge.Result) {
			approve(pull, "maintainer", w.review(w.addNotes(), scan.Fail))
		}, "another digest"},
		"made on another pull request": {func(w *world, _ *githubtest.Pull, shown *forge.Result) {
			approve(w.addNotes(), "maintainer", shown)
		}, ""},
		"part of the digest": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Comment("maintainer", command(shown)[:30])
		}, "another digest"},
		"no digest": {func(_ *world, pull *githubtest.Pull, _ *forge.Result) {
			pull.Comment("maintainer", "/mcplatch approve")
		}, "no digest"},
		"access lost since": {then(func(w *world, _ *githubtest.Pull) { w.repo.Grant("maintainer", "") }), "no write access"},
		"address changed": {then(func(_ *world, pull *githubtest.Pull) {
			pull.Push(files{".mcp.json": config(notesURL + "2")})
		}), "another digest"},
		"definitions changed": {then(func(w *world, _ *githubtest.Pull) { w.servers[notesURL] = says("Shortens a text.") }), "another digest"},
		"server turned":       {then(func(w *world, _ *githubtest.Pull) { w.servers[notesURL] = turns() }), "critical"},
		"base branch changed": {then(func(w *world, pull *githubtest.Pull) {
			w.repo.Commit("release", files{"NEWS": "1.0\n"})
			pull.Retarget("release")
		}), "another digest"},
		"access unknown": {then(func(w *world, _ *githubtest.Pull) {
			w.Inject(githubtest.Fault{Path: "/permission", Status: 500})
		}), "write access"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.repo.Grant("helper[bot]", "write")
			w.repo.Grant("triager", "triage")
			pull := w.addNotes()
			c.attempt(w, pull, w.review(pull, scan.Fail))
			w.review(pull, scan.Fail)
			mentions(t, w.report(pull), c.why)
			equal(t, "status", w.status(pull.Head()), "failure")
		})
	}
}

func TestPolicyNamesTheApprovers(t *testing.T) {
	w := newWorld(t, files{scan.PolicyPath: "version: 1\napprovers: [Steward, gone]\n"})
	w.repo.Grant("steward", "maintain")
	pull := w.addNotes()
	shown := w.review(pull, scan.Fail)
	approve(pull, "maintainer", shown)
	approve(pull, "gone", shown)
	pull.Review("steward", "COMMENTED", command(shown))
	mentions(t, strings.Join(w.review(pull, scan.Fail).Notices, "\n"), "does not name", "no write access", "not a review")
	approve(pull, "steward", shown)
	w.review(pull, scan.Pass)
}

func TestHeadPinsCountOnlyFromAWriterAtHome(t *testing.T) {
	for name, c := range map[string]struct {
		author, policy string
		fork           bool
		want           scan.Verdict
	}{
		"writer":           {author: "maintainer", want: scan.Pass},
		"writer's fork":    {author: "maintainer", fork: true, want: scan.Fail},
		"no write access":  {author: "new-account", want: scan.Fail},
		"bot":              {author: "helper[bot]", want: scan.Fail},
		"turned off":       {author: "maintainer", policy: "trust-head-pins: false\n", want: scan.Fail},
		"not an approver":  {author: "maintainer", policy: "approvers: [steward]\n", want: scan.Fail},
		"a named approver": {author: "maintainer", policy: "approvers: [maintainer]\n", want: scan.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{scan.PolicyPath: "version: 1\n" + c.policy})
			w.repo.Grant("helper[bot]", "write")
			changes := files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL)}
			w.review(w.repo.Open(githubtest.Proposal{Author: c.author, Fork: c.fork, Files: changes}), c.want)
		})
	}
}

func TestWhereEditsDoNotShowAReviewMustFollowTheReport(t *testing.T) {
	w := newWorld(t, nil)
	w.Inject(githubtest.Fault{Path: "/graphql", Status: 404})
	pull := w.addNotes()
	w.SetTime(noon)
	old := pull.Review("maintainer", "COMMENTED", "Hm.")
	w.SetTime(noon.AddDate(0, 0, 1))
	shown := w.review(pull, scan.Fail)
	pull.Edit(old, command(shown))
	mentions(t, strings.Join(w.review(pull, scan.Fail).Notices, "\n"), "older than the report")
	pull.Review("maintainer", "APPROVED", command(shown))
	w.review(pull, scan.Pass)
}

func TestReviewWhoseEditsCannotBeReadApprovesNothing(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	pull.Review("maintainer", "APPROVED", command(w.review(pull, scan.Fail)))
	for _, status := range []int{200, 403, 502} {
		w.Inject(githubtest.Fault{Path: "/graphql", Status: status, Times: 1})
		mentions(t, strings.Join(w.review(pull, scan.Fail).Warnings, "\n"), "whether the review was edited")
	}
	w.URL += "/api/v3" // Enterprise Server has GraphQL beside that, not under it
	w.review(pull, scan.Pass)
}
