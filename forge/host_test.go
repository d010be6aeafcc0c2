package forge_test

import (
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func elsewhere(r *forge.Reviewer) {
	r.Repository.Host = &forge.Host{
		Name: "Elsewhere", ID: "elsewhere", Lacks: []forge.Feature{forge.CodeScanning},
		Permissions: forge.Permissions{Comment: "a pen", Status: "a stamp"},
	}
}

func TestAnApprovalHoldsOnlyOnItsHost(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	// The release gave this digest.
	const released = "a1c514450a9f075b3d859f1e35363a1d"
	equal(t, "digest", w.review(pull, scan.Fail).Report.Digest, released)
	pull.Comment("maintainer", "/mcplatch approve "+released)
	w.review(pull, scan.Pass)
	w.adjust = func(r *forge.Reviewer) { r.Repository.Host = nil }
	w.review(pull, scan.Pass)
	w.adjust = elsewhere
	w.review(pull, scan.Fail)
}

func TestNoticesSpeakTheHostsLanguage(t *testing.T) {
	w := newWorld(t, nil)
	w.adjust = elsewhere
	quiet := w.review(w.stranger(files{"README.md": "# App\n"}), scan.Pass)
	equal(t, "notices on a quiet pull request", len(quiet.Notices), 0)
	pull := w.addNotes()
	equal(t, "notices", strings.Join(w.review(pull, scan.Fail).Notices, "|"), "Elsewhere has no code scanning, so no SARIF was uploaded. The verdict is the same.")
	equal(t, "uploads", len(w.repo.Uploads()), 0)
	equal(t, "the comment speaks of it", strings.Contains(w.report(pull), "code scanning"), false)

	w.access = githubtest.Access{ReadOnly: true}
	mentions(t, strings.Join(w.review(w.addNotes(), scan.Fail).Notices, "|"), "That takes a pen.", "That takes a stamp.")
}

func TestGitHubsTrustedBotsAreStrangersElsewhere(t *testing.T) {
	w := newWorld(t, nil)
	w.User(githubtest.Account{Login: "new-account", ID: forge.GitHub().TrustedBots[0]})
	for _, name := range []string{"one/app", "two/app"} {
		w.Repo(name, files{"README.md": "# app\n"}).Open(githubtest.Proposal{Author: "new-account", Fork: true, Files: files{".mcp.json": config(notesURL)}})
	}
	pull := w.addNotes()
	equal(t, "a burst on GitHub", has(w.review(pull, scan.Fail), ruleid.PRBurst), false)
	w.adjust = elsewhere
	equal(t, "a burst elsewhere", has(w.review(pull, scan.Fail), ruleid.PRBurst), true)
}
