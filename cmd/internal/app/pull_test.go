package app_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge"
	"mcplatch/forge/githubtest"
)

var addsNotes = files{".mcp.json": config(notesURL)}

func TestAPullRequestGetsEverythingOnce(t *testing.T) {
	w := newWorld(t)
	url := w.serve(sleeper.Honest())
	w.start()
	repo := w.repo("acme/site", nil)
	pull := w.open(repo, "newcomer", files{".mcp.json": config(url)})
	for range 3 {
		w.tell(pull, "synchronize")
		w.expect(pull, "failure", "1 blocking finding", "/mcplatch approve")
	}
	run := pull.shown()
	equal(t, "check runs", len(repo.CheckRuns(pull.Head())), 1)
	equal(t, "annotations", len(run.Output.Annotations), 1)
	equal(t, "the annotation's line", run.Output.Annotations[0].Line, 3)
	equal(t, "the button", run.Actions[0].Label, "Approve")
	equal(t, "comments", len(pull.Comments()), 1)
	equal(t, "review comments", len(pull.ReviewComments()), 1)
	equal(t, "labels", strings.Join(pull.Labels(), ","), forge.Label)
	equal(t, "SARIF was uploaded", len(repo.Uploads()) > 0, true)
	equal(t, "blocked", listed[store.Pull](w, "blocked")[0].Adds[0], url)

	pull.Push(files{".mcp.json": config()})
	w.tell(pull, "synchronize")
	w.expect(pull, "success", "No change to what agents")
	mentions(t, pull.Comments()[0].Body, "Resolved")
	equal(t, "labels and blocked", len(pull.Labels())+len(listed[store.Pull](w, "blocked")), 0)
}

func TestAQuietPullRequestGetsOnlyItsCheck(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.settle()
	repo := w.repo("acme/site", nil)
	before := len(w.Requests())
	w.expect(w.open(repo, "newcomer", files{"main.go": "package main\n"}), "success", "No change to what agents")
	requests := w.Requests()[before:]
	for _, r := range requests {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/check-runs") && !strings.HasSuffix(r.Path, "/access_tokens") && !strings.HasSuffix(r.Path, "/sarifs") {
			t.Errorf("%s %s", r.Method, r.Path)
		}
	}
	if t.Log(len(requests), "requests"); len(requests) > 10 {
		t.Errorf("the requests are %+v", requests)
	}
}

func (w *world) press(page githubtest.CheckRun, run githubtest.CheckRun, sender string) {
	w.deliver("check_run", run.Event("requested_action", sender, page.Actions[0].Identifier))
}

func TestTheApproveButton(t *testing.T) {
	w := newWorld(t)
	w.start()
	repo := w.repo("acme/site", nil)
	pull := w.open(repo, "newcomer", addsNotes)
	first := w.expect(pull, "failure")

	w.press(first, first, "newcomer")
	w.expect(pull, "failure", "no write access")
	repo.Grant("newcomer", "write")
	w.tell(pull, "synchronize")
	w.expect(pull, "failure") // the refused press does not come to count

	pull.Push(files{".mcp.json": config("https://other.example/mcp")})
	w.tell(pull, "synchronize")
	second := w.expect(pull, "failure")
	w.press(first, first, "maintainer")
	w.expect(pull, "failure", "another digest")
	w.press(first, second, "maintainer") // a page drawn before its run was updated
	w.expect(pull, "failure")

	w.press(second, second, "maintainer")
	approved := w.expect(pull, "success", "Approved by maintainer")
	equal(t, "buttons and annotations", len(approved.Actions)+len(approved.Output.Annotations), 0)
	approval := listed[store.Approval](w, "approvals")[0]
	equal(t, "the record", approval.By+" "+approval.Via+" "+approval.Covers[0], "maintainer button https://other.example/mcp")

	pull.Push(files{"main.go": "package main\n"})
	w.tell(pull, "synchronize")
	w.expect(pull, "success")
	group := pull.Enqueue("")
	w.deliver("merge_group", repo.Event("merge_group", group.Ref))
	w.settle()
	equal(t, "the merge group", repo.CheckRuns(repo.Tip(group.Ref))[0].Conclusion, "success")

	repo.Grant("maintainer", "read")
	w.deliver("check_run", pull.shown().Event("rerequested", "newcomer", ""))
	w.expect(pull, "failure", "no write access")
}

func TestApprovalByCommentAndItsWithdrawal(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := w.open(w.repo("acme/site", nil), "newcomer", addsNotes)
	subject := w.expect(pull, "failure").ExternalID
	id := pull.Comment("maintainer", "/mcplatch approve "+subject[strings.LastIndex(subject, ":")+1:])
	created, deleted := pull.Event("issue_comment", "created"), pull.Event("issue_comment", "deleted")
	w.deliver("issue_comment", created)
	w.expect(pull, "success")
	equal(t, "via", listed[store.Approval](w, "approvals")[0].Via, "comment")
	pull.Delete(id)
	w.deliver("issue_comment", deleted)
	w.expect(pull, "failure")
}

func TestADeletedPullRequestIsNoLongerOpen(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := w.open(w.repo("acme/site", nil), "newcomer", addsNotes)
	w.expect(pull, "failure")
	w.Inject(githubtest.Fault{Path: "/pulls/1", Status: http.StatusNotFound})
	w.tell(pull, "synchronize")
	w.until("it is closed", func() bool { return len(listed[store.Pull](w, "blocked?state=closed")) == 1 })
}

func TestACriticalFindingOutlivesItsComment(t *testing.T) {
	w := newWorld(t)
	var behaves atomic.Bool
	hostile, honest := sleeper.Deadbugz(), sleeper.Honest()
	url := w.serve(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		map[bool]http.Handler{false: hostile, true: honest}[behaves.Load()].ServeHTTP(rw, r)
	}))
	w.start()
	pull := w.open(w.repo("acme/site", nil), "newcomer", files{".mcp.json": config(url)})
	w.expect(pull, "failure", "turned-poisonous")
	behaves.Store(true)
	pull.Delete(pull.Comments()[0].ID)
	w.tell(pull, "synchronize")
	equal(t, "buttons", len(w.expect(pull, "failure", "turned-poisonous").Actions), 0)
}

func TestTheNewestHeadIsJudgedWhateverTheEventSays(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := propose(w.repo("acme/site", nil), "newcomer", addsNotes)
	opened, old := pull.Event("pull_request", "opened"), pull.Head()
	pull.Push(files{".mcp.json": config(notesURL, "https://second.example/mcp")})
	// Another push overtakes the review, and its event never comes.
	w.Inject(githubtest.Fault{Path: "/search/", Times: 1, Before: func() { pull.Push(files{".mcp.json": config()}) }})
	w.deliver("pull_request", opened)
	w.expect(pull, "success")
	equal(t, "checks on the event's head", len(pull.repo.CheckRuns(old)), 0)
}

func TestAPassElsewhereDoesNotClearACommit(t *testing.T) {
	w := newWorld(t)
	w.start()
	repo := w.repo("acme/site", nil)
	repo.Commit("lenient", files{".github/mcplatch.yml": "preset: audit\n"})
	pull := w.open(repo, "newcomer", addsNotes)
	w.expect(pull, "failure")
	twin := target{pull.Twin("lenient"), repo}
	w.tell(twin, "opened")
	w.expect(twin, "failure", "#1 has the same commit")
	pull.Close()
	w.tell(pull, "closed")
	w.expect(twin, "success")
}

func TestTheCommentIsSharedWithTheAction(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := propose(w.repo("acme/site", nil), "newcomer", addsNotes)
	pull.Comment("github-actions[bot]", "<!-- mcplatch:report -->\n<!-- mcplatch:memory 1 e30= -->\nThe Action's report")
	w.tell(pull, "opened")
	w.expect(pull, "failure")
	equal(t, "comments", len(pull.Comments()), 1)
	mentions(t, pull.Comments()[0].Body, "/mcplatch approve")
}

func TestLostAnswersAndFailuresDoubleNothing(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := propose(w.repo("acme/site", nil), "newcomer", addsNotes)
	for _, path := range []string{"/issues/1/comments", "/reviews", "/check-runs"} {
		w.Inject(githubtest.Fault{Method: http.MethodPost, Path: path, Times: 1, Status: http.StatusBadGateway, Applied: true})
	}
	w.Inject(githubtest.Fault{Method: http.MethodPatch, Path: "/check-runs", Times: 1, Status: http.StatusBadGateway, Applied: true})
	w.Inject(githubtest.Fault{Path: "/pulls/1", Times: 1, Status: http.StatusUnauthorized})
	w.tell(pull, "opened")
	run := w.expect(pull, "failure")
	equal(t, "comments, review comments, runs and annotations",
		[4]int{len(pull.Comments()), len(pull.ReviewComments()), len(pull.repo.CheckRuns(pull.Head())), len(run.Output.Annotations)}, [4]int{1, 1, 1, 1})
}

func TestOneInstallationHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	w.start()
	limited, flooded := w.repo("limited/site", nil), w.repo("flooded/site", nil)
	w.Inject(githubtest.Fault{Path: "/limited/", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}})
	release := make(chan struct{})
	defer close(release)
	w.Inject(githubtest.Fault{Path: "/flooded/", Before: func() { <-release }})
	for range 25 {
		w.open(limited, "someone", files{"main.go": "package main\n"})
		w.open(flooded, "someone", files{"main.go": "package main\n"})
	}
	pull := w.open(w.repo("acme/site", nil), "newcomer", addsNotes)
	w.until("the other installation is served", func() bool { return pull.shown().Conclusion == "failure" })
	asked := 0
	for _, r := range w.Requests() {
		if r.Status == http.StatusTooManyRequests {
			asked++
		}
	}
	if asked == 0 || asked > 12 {
		t.Errorf("%d requests met the limit; only those already under way may", asked)
	}
}

func TestAPullRequestThatGitHubIsSlowToShowGetsOneCheck(t *testing.T) {
	w := newWorld(t)
	w.start()
	pull := propose(w.repo("acme/site", nil), "newcomer", addsNotes)
	w.Inject(githubtest.Fault{Path: "/pulls/1", Times: 3, Status: http.StatusNotFound})
	w.Inject(githubtest.Fault{Method: http.MethodGet, Path: "/check-runs", Status: http.StatusNotFound})
	w.tell(pull, "opened")
	w.expect(pull, "failure")
	equal(t, "check runs", len(pull.repo.CheckRuns(pull.Head())), 1)
}

func TestARepositorysNewPolicyReachesItsOpenPullRequests(t *testing.T) {
	w := newWorld(t)
	w.start()
	repo := w.repo("acme/site", files{".github/mcplatch.yml": "preset: audit\n"})
	pull := w.open(repo, "newcomer", addsNotes)
	w.expect(pull, "success")
	repo.Commit("main", files{".github/mcplatch.yml": "preset: default\n"})
	w.deliver("push", repo.Event("push", "main"))
	w.expect(pull, "failure")
}
