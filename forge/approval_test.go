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

	approve(pull, "maya", result)
	equal(t, "approver", w.review(pull, scan.Pass).Report.ApprovedBy, "maya")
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
	pull.Review("maya", "APPROVED", command(w.review(pull, scan.Fail)))
	w.review(pull, scan.Pass)
}

func TestApprovalIsRefused(t *testing.T) {
	type attempt func(w *world, pull *githubtest.Pull, shown *forge.Result)
	by := func(login string) attempt {
		return func(_ *world, pull *githubtest.Pull, shown *forge.Result) { approve(pull, login, shown) }
	}
	then := func(change func(*world, *githubtest.Pull)) attempt {
		return func(w *world, pull *githubtest.Pull, shown *forge.Result) {
			approve(pull, "maya", shown)
			w.review(pull, scan.Pass)
			change(w, pull)
		}
	}
	for name, c := range map[string]struct {
		attempt attempt
		why     string
	}{
		"stranger": {by("mallory"), "no write access"},
		"triager":  {by("tom"), "no write access"},
		"bot":      {by("helper[bot]"), "a bot"},
		"quote": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Comment("maya", "> please type\n> "+command(shown)+"\n\nNo.")
		}, ""},
		"edited comment": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Edit(pull.Comment("maya", "Hm."), command(shown))
		}, "edited"},
		"dismissed review": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Review("maya", "DISMISSED", command(shown))
		}, ""},
		"another pull request's digest": {func(w *world, pull *githubtest.Pull, _ *forge.Result) {
			approve(pull, "maya", w.review(w.addNotes(), scan.Fail))
		}, "another digest"},
		"made on another pull request": {func(w *world, _ *githubtest.Pull, shown *forge.Result) {
			approve(w.addNotes(), "maya", shown)
		}, ""},
		"part of the digest": {func(_ *world, pull *githubtest.Pull, shown *forge.Result) {
			pull.Comment("maya", command(shown)[:30])
		}, "another digest"},
		"no digest":         {func(_ *world, pull *githubtest.Pull, _ *forge.Result) { pull.Comment("maya", "/mcplatch approve") }, "no digest"},
		"access lost since": {then(func(w *world, _ *githubtest.Pull) { w.repo.Grant("maya", "") }), "no write access"},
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
			w.repo.Grant("tom", "triage")
			pull := w.addNotes()
			c.attempt(w, pull, w.review(pull, scan.Fail))
			w.review(pull, scan.Fail)
			mentions(t, w.report(pull), c.why)
			equal(t, "status", w.status(pull.Head()), "failure")
		})
	}
}

func TestPolicyNamesTheApprovers(t *testing.T) {
	w := newWorld(t, files{scan.PolicyPath: "version: 1\napprovers: [Sam, gone]\n"})
	w.repo.Grant("sam", "maintain")
	pull := w.addNotes()
	shown := w.review(pull, scan.Fail)
	approve(pull, "maya", shown)
	approve(pull, "gone", shown)
	pull.Edit(pull.Review("sam", "COMMENTED", "Not yet."), command(shown))
	mentions(t, strings.Join(w.review(pull, scan.Fail).Notices, "\n"), "does not name", "no write access", "not a review")
	approve(pull, "sam", shown)
	w.review(pull, scan.Pass)
}

func TestHeadPinsCountOnlyFromAWriterAtHome(t *testing.T) {
	for name, c := range map[string]struct {
		author, policy string
		fork           bool
		want           scan.Verdict
	}{
		"writer":           {author: "maya", want: scan.Pass},
		"writer's fork":    {author: "maya", fork: true, want: scan.Fail},
		"no write access":  {author: "mallory", want: scan.Fail},
		"bot":              {author: "helper[bot]", want: scan.Fail},
		"turned off":       {author: "maya", policy: "trust-head-pins: false\n", want: scan.Fail},
		"not an approver":  {author: "maya", policy: "approvers: [sam]\n", want: scan.Fail},
		"a named approver": {author: "maya", policy: "approvers: [maya]\n", want: scan.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{scan.PolicyPath: "version: 1\n" + c.policy})
			w.repo.Grant("helper[bot]", "write")
			changes := files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL)}
			w.review(w.repo.Open(githubtest.Proposal{Author: c.author, Fork: c.fork, Files: changes}), c.want)
		})
	}
}
