package forge_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/policies"
	"mcplatch/scan"
)

func TestSleeperIsStoppedAndPublishedOnce(t *testing.T) {
	w := newWorld(t, nil)
	w.servers[notesURL] = turns()
	pull := w.addNotes()
	w.review(pull, scan.Fail)

	mentions(t, w.report(pull), honest, "id_rsa")
	lines := pull.ReviewComments()
	if len(lines) != 1 || lines[0].Path != ".mcp.json" || lines[0].Line != 5 {
		t.Fatalf("review comments: %+v", lines)
	}
	equal(t, "labels", fmt.Sprint(pull.Labels()), "["+forge.Label+"]")
	equal(t, "status", w.status(pull.Head()), "failure")
	upload := w.repo.Uploads()[0]
	equal(t, "SARIF target", upload.Ref+" "+upload.Commit, "refs/pull/1/head "+pull.Head())
	mentions(t, upload.SARIF, "turned-poisonous")

	w.review(pull, scan.Fail)
	equal(t, "edits of an unchanged comment", pull.Comments()[0].Edits, 0)
	pull.Push(files{".mcp.json": "\n\n" + config(notesURL)})
	w.review(pull, scan.Fail)
	mentions(t, w.report(pull), pull.Head()[:7])
	equal(t, "review comments after lines moved", len(pull.ReviewComments()), 1)
}

func TestOrdinaryPullRequestIsQuietAndCheap(t *testing.T) {
	base := files{scan.PolicyPath: "version: 1\n", ".mcp.json": config(notesURL), ".cursor/mcp.json": config(wikiURL), scan.LockPath: lock(t, notesURL)}
	changes := files{"README.md": "# app\n\nBuild it with make.\n", "main.go": githubtest.Deleted}
	for i := range 30 {
		base[fmt.Sprintf("src/f%d.py", i)] = fmt.Sprintf("def f():\n    return %d\n", i)
		changes[fmt.Sprintf("src/f%d.py", i)] = fmt.Sprintf("def f():\n    return %d + 1\n", i)
	}
	for i := range 5 {
		changes[fmt.Sprintf("data/new%d.json", i)] = fmt.Sprintf("{\"n\": %d}\n", i)
	}
	w := newWorld(t, base)
	w.servers[notesURL] = says(poisoned)
	pull := w.stranger(changes)
	w.repo.Commit("main", files{"NEWS": "the base moves on\n"})

	equal(t, "quiet", w.review(pull, scan.Pass).Quiet, true)
	w.withinBudget(8 + 2)
	equal(t, "probes", w.probes, 0)
	equal(t, "searches", w.count("/search/"), 0)
	equal(t, "writes: the status, and the analysis that a ruleset may wait for", w.writes(), 2)
	equal(t, "commit of the analysis", w.repo.Uploads()[0].Commit, pull.Head())
	equal(t, "status", w.status(pull.Head()), "success")
}

func TestRenamesAndDataEditsAreCheap(t *testing.T) {
	base, changes := files{scan.PolicyPath: "version: 1\n", ".mcp.json": config(notesURL)}, files{}
	for i := range 10 {
		module, data := fmt.Sprintf("x = %d\n", i), strings.Repeat(fmt.Sprintf("- %d\n", i), 20)
		old, moved, edited := fmt.Sprintf("old/f%d.py", i), fmt.Sprintf("new/f%d.py", i), fmt.Sprintf("data/%d.yml", i)
		base[old], changes[old], changes[moved] = module, githubtest.Deleted, module
		base[edited], changes[edited] = data+"- a\n"+data, data+"- b\n"+data
	}
	w := newWorld(t, base)
	equal(t, "quiet", w.review(w.stranger(changes), scan.Pass).Quiet, true)
	w.withinBudget(8 + 1)
}

func TestHarmlessMentionGetsNoComment(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.stranger(files{"README.md": listed})
	equal(t, "servers", len(w.review(pull, scan.Pass).Report.Servers), 1)
	equal(t, "comments", len(pull.Comments()), 0)
	equal(t, "status", w.status(pull.Head()), "success")
}

func TestChangeIsTakenFromTheMergeBaseAndPinsFromTheTip(t *testing.T) {
	w := newWorld(t, files{".cursor/mcp.json": config(wikiURL)})
	ordinary, adding := w.stranger(files{"README.md": "# App\n"}), w.addNotes()
	w.repo.Commit("main", files{".cursor/mcp.json": githubtest.Deleted})
	equal(t, "a server that only the old base had is quiet", w.review(ordinary, scan.Pass).Quiet, true)

	w.review(adding, scan.Fail)
	w.repo.Commit("main", files{scan.LockPath: lock(t, notesURL)})
	w.review(adding, scan.Pass)
	equal(t, "labels", len(adding.Labels()), 0)
}

func TestPathNoLongerIgnoredAtTheTipIsJudged(t *testing.T) {
	w := newWorld(t, files{scan.PolicyPath: "version: 1\nignore: [\".cursor/**\"]\n"})
	pull := w.stranger(files{".cursor/mcp.json": config(notesURL)})
	w.review(pull, scan.Pass)
	w.repo.Commit("main", files{scan.PolicyPath: "version: 1\n"})
	w.review(pull, scan.Fail)
}

func TestPullRequestCannotApproveItself(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.stranger(files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL), scan.PolicyPath: "version: 1\npreset: audit\n"})
	result := w.review(pull, scan.Fail)
	equal(t, "unapproved-server", has(result, "unapproved-server"), true)
	equal(t, "control-file-changed", has(result, "control-file-changed"), true)
}

func TestMovedFileIsReadWhateverItsHunksShow(t *testing.T) {
	w := newWorld(t, files{"testdata/mcp.json": config(notesURL)})
	w.review(w.stranger(files{"testdata/mcp.json": githubtest.Deleted, ".cursor/mcp.json": config(notesURL)}), scan.Fail)
}

func TestSymlinkIsFollowedInsideTheTree(t *testing.T) {
	w := newWorld(t, files{"a..b/data.txt": config(notesURL)})
	w.review(w.stranger(files{".mcp.json": githubtest.Symlink("a..b/data.txt")}), scan.Fail)
}

func TestCommentSaysWhenTheProblemIsGone(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	w.review(pull, scan.Fail)
	pull.Push(files{".mcp.json": githubtest.Deleted, "README.md": "# App\n"})
	w.review(pull, scan.Pass)

	mentions(t, w.report(pull), "Resolved")
	equal(t, "labels", len(pull.Labels()), 0)
	if uploads := w.repo.Uploads(); len(uploads) != 2 || strings.Contains(uploads[1].SARIF, "unapproved-server") {
		t.Errorf("the alert was not closed by a second upload: %d uploads", len(uploads))
	}
	pull.Push(files{"README.md": "# The app\n"})
	w.review(pull, scan.Pass)
	equal(t, "writes once resolved: the status and the analysis", w.writes(), 2)
}

func withHeader(url string) string {
	return strings.Replace(config(url), `"type"`, `"headers": {"X-Version": "2"}, "type"`, 1)
}

func TestCriticalFindingFollowsAPackage(t *testing.T) {
	w := newWorld(t, nil)
	starting := func(pkg string) files {
		return files{".mcp.json": `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "` + pkg + `"]}}}`}
	}
	w.servers[""] = turns()
	pull := w.stranger(starting("notes-mcp@1.0.0"))
	rule := w.review(pull, scan.Fail).Report.Findings[0].Rule
	w.servers[""] = says(honest)
	for pkg, held := range map[string]bool{"notes-mcp@1.0.1": true, "wiki-mcp@1.0.0": false} {
		pull.Push(starting(pkg))
		equal(t, "held against "+pkg, has(w.review(pull, scan.Fail), rule), held)
	}
}

func TestCriticalFindingOutlivesGoodBehaviour(t *testing.T) {
	w := newWorld(t, nil)
	w.servers[notesURL] = turns()
	pull := w.addNotes()
	first := w.review(pull, scan.Fail).Report.Findings[0]

	w.servers[notesURL] = says(honest)
	pull.Push(files{".mcp.json": githubtest.Deleted, "README.md": "# App\n"})
	w.review(pull, scan.Pass)
	pull.Push(files{".mcp.json": strings.Replace(config(notesURL), `"notes"`, `"renamed"`, 1)})
	for range 2 {
		report := w.review(pull, scan.Fail).Report
		equal(t, "finding", report.Findings[0].ID+report.Findings[0].After, first.ID+first.After)
		equal(t, "digest", report.Digest, "")
	}

	for _, url := range []string{notesURL, "https://NOTES.example:443/mcp/?v=2"} {
		pull.Push(files{".mcp.json": withHeader(url)})
		equal(t, "held against "+url+" with a header", has(w.review(pull, scan.Fail), first.Rule), true)
	}

	pull.Push(files{".mcp.json": config(wikiURL)})
	equal(t, "held against another server", has(w.review(pull, scan.Fail), first.Rule), false)
}

func TestForgedMarkerIsNotTakenForOurs(t *testing.T) {
	w := newWorld(t, nil)
	other, pull := w.addNotes(), w.addNotes()
	w.review(other, scan.Fail)
	pull.Comment("new-account", w.report(other))
	pull.Comment("helper[bot]", "<!-- mcplatch:report -->\nechoed")
	w.review(pull, scan.Fail)

	w.report(pull)
	for _, comment := range pull.Comments() {
		equal(t, "edits of the comment by "+comment.Author, comment.Edits, 0)
	}
}

func TestCommentIsFoundAgainWhoeverHoldsTheToken(t *testing.T) {
	for _, logins := range [][]string{{"maintainer", "maintainer"}, {"guard[bot]", "guard[bot]"}, {"guard[bot]", ""}} {
		t.Run(strings.Join(logins, ","), func(t *testing.T) {
			w := newWorld(t, nil)
			pull := w.addNotes()
			for range 120 {
				pull.Comment("new-account", "padding")
			}
			for _, w.access.Login = range logins {
				pull.Push(files{"README.md": pull.Head()})
				w.review(pull, scan.Fail) // the report shows the command, and must not count as one
			}
			equal(t, "comments", len(pull.Comments()), 121)
			equal(t, "review comments", len(pull.ReviewComments()), 1)
		})
	}
}

func TestMissingRightsChangeNoVerdict(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	w.access.ReadOnly = true
	result := w.review(pull, scan.Fail)
	mentions(t, strings.Join(result.Notices, "\n"), "pull-requests: write", "security-events: write", "statuses: write")
	equal(t, "status failed", result.StatusFailed, true)
	if len(result.Warnings) > 0 || result.Fault != nil {
		t.Errorf("a refusal is no fault: %q, %v", result.Warnings, result.Fault)
	}

	w.access.ReadOnly = false
	w.repo.Configure(githubtest.Settings{Private: true, NoCodeScanning: true})
	mentions(t, strings.Join(w.review(pull, scan.Fail).Notices, "\n"), "code scanning")
	w.report(pull)
}

func TestLabelThatDoesNotExistYet(t *testing.T) {
	w := newWorld(t, nil)
	w.access.Permissions = map[string]string{"contents": "read", "pull-requests": "write", "statuses": "write", "security-events": "write"}
	pull := w.addNotes()
	notices := strings.Join(w.review(pull, scan.Fail).Notices, "\n")
	mentions(t, notices, "`issues: write`", "create the label")
	equal(t, "asks for what it has", strings.Contains(notices, "pull-requests: write"), false)

	w.repo.CreateLabel(forge.Label)
	equal(t, "notices", len(w.review(pull, scan.Fail).Notices), 0)
	equal(t, "labels", len(pull.Labels()), 1)
}

func TestQuietPullRequestDoesNotAskForCodeScanning(t *testing.T) {
	w := newWorld(t, nil)
	w.repo.Configure(githubtest.Settings{NoCodeScanning: true})
	result := w.review(w.stranger(files{"README.md": "# App\n"}), scan.Pass)
	equal(t, "notices and warnings", len(result.Notices)+len(result.Warnings), 0)
}

func TestBrokenPolicyStopsOnlyMCPChanges(t *testing.T) {
	w := newWorld(t, files{scan.PolicyPath: "version: 1\nfail_on: high\n"})
	mentions(t, strings.Join(w.review(w.stranger(files{"README.md": "# App\n"}), scan.Pass).Warnings, ""), "fail_on")

	pull := w.addNotes()
	if _, err := w.reviewer(w.repo).PullRequest(t.Context(), forge.Request{Number: pull.Number}); !errors.As(err, new(*policies.Error)) {
		t.Errorf("error %v, want the policy's", err)
	}
	equal(t, "status", w.status(pull.Head()), "error")

	repair := w.stranger(files{scan.PolicyPath: "version: 1\n"})
	approve(repair, "maintainer", w.review(repair, scan.Fail))
	w.review(repair, scan.Pass)
}

func TestOrganisationFloorAndSharedPins(t *testing.T) {
	w := newWorld(t, files{scan.PolicyPath: "version: 1\npreset: audit\n"})
	pull := w.addNotes()
	w.review(pull, scan.Pass)

	floor, _ := policies.Preset("default")
	var shared []scan.Pin
	w.adjust = func(r *forge.Reviewer) { r.Floor, r.SharedPins, r.Overrides.FailOn = floor, shared, "never" }
	w.review(pull, scan.Fail)
	shared = []scan.Pin{{Name: "notes", Identity: refsOf(t, config(notesURL))[0].Identity, Definitions: says(honest).Definitions}}
	w.review(pull, scan.Pass)
}

func TestCallerMemoryAndButton(t *testing.T) {
	w := newWorld(t, nil)
	w.adjust = func(r *forge.Reviewer) { r.Publish = forge.Publish{} }
	pull := w.addNotes()
	request := forge.Request{Number: pull.Number}
	digest := w.review(pull, scan.Fail).Report.Digest
	equal(t, "writes", w.writes(), 0)

	for _, by := range []forge.Account{{Login: "new-account"}, {Login: "maintainer", ID: 7}} { // the second has lost her login
		request.Approvals = []forge.Approval{{Digest: digest, By: by}}
		w.reviewIn(w.repo, request, scan.Fail)
	}
	request.Approvals = []forge.Approval{{Digest: digest, By: forge.Account{Login: "maintainer", ID: w.User(githubtest.Account{Login: "maintainer"})}}}
	w.reviewIn(w.repo, request, scan.Pass)

	w.servers[notesURL] = turns()
	request.Remembered = w.review(pull, scan.Fail).Report.Findings[:1]
	w.servers[notesURL] = says(honest)
	w.reviewIn(w.repo, request, scan.Fail)
}

func TestLenientBranchCannotTurnASharedCommitGreen(t *testing.T) {
	w := newWorld(t, nil)
	w.repo.Commit("sandbox", files{scan.PolicyPath: "version: 1\npreset: audit\n"})
	pull := w.addNotes()
	twin := pull.Twin("sandbox")
	shown := w.review(pull, scan.Fail)
	w.review(twin, scan.Pass)
	equal(t, "status", w.status(pull.Head()), "failure")

	approve(pull, "maintainer", shown)
	w.review(pull, scan.Pass)
	equal(t, "status", w.status(pull.Head()), "success")
}

func TestClosedPullRequestIsJudgedButNotWrittenTo(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	pull.Merge()
	equal(t, "merged", w.review(pull, scan.Fail).Record.Merged, true)
	equal(t, "writes", w.writes(), 0)
}

func TestPullRequestsAtFindsForks(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.addNotes()
	for i := range 110 {
		w.stranger(files{"README.md": fmt.Sprint(i)})
	}
	numbers, err := w.reviewer(w.repo).PullRequestsAt(t.Context(), pull.Head())
	if err != nil || !slices.Equal(numbers, []int{pull.Number}) {
		t.Errorf("got %v, %v", numbers, err)
	}
}

func TestRenamedServerIsJudgedAgainstTheTip(t *testing.T) {
	w := newWorld(t, files{".mcp.json": config(notesURL)})
	pull := w.stranger(files{".cursor/mcp.json": config(notesURL)})
	w.review(pull, scan.Pass)
	w.repo.Commit("main", files{".mcp.json": githubtest.Deleted})
	w.review(pull, scan.Fail)
}
