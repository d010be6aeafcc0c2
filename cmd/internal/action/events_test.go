package action

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/pinning"
	"mcplatch/cmd/internal/setup"
	"mcplatch/forge"
	"mcplatch/forge/githubtest"
)

var keepJobGreen = variables{"INPUT_FAIL-JOB": "false"}

func TestForkIsBlockedApprovedAndMerged(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	w.on("pull_request", pull, w.readOnly()).exits(exit.Findings)

	r := w.on("workflow_run", pull, keepJobGreen).exits(exit.Pass)
	equal(t, "check", w.check(pull.Head()), "failure")
	equal(t, "its link", w.repo.Statuses(pull.Head())[0].TargetURL, "https://github.example/acme/app/actions/runs/7")
	equal(t, "labels", fmt.Sprint(pull.Labels()), "["+forge.Label+"]")
	equal(t, "verdict", r.outputs["verdict"], "fail")
	equal(t, "annotations on the default branch's files", strings.Contains(r.log, "file="), false)
	equal(t, "a SARIF file that upload-sarif would send to the default branch", r.outputs["sarif-file"], "")

	unapproved := pull.Enqueue("")
	w.run("merge_group", w.repo.Event("merge_group", unapproved.Ref), nil).exits(exit.Findings)
	equal(t, "check in the queue before the approval", w.check(unapproved.HeadSHA), "failure")

	pull.Comment("new-account", w.approval(pull))
	w.on("issue_comment", pull, nil).exits(exit.Findings)
	pull.Comment("maintainer", w.approval(pull))
	w.on("issue_comment", pull, nil).exits(exit.Pass)
	equal(t, "check after the approval", w.check(pull.Head()), "success")
	equal(t, "labels after the approval", len(pull.Labels()), 0)

	pull.Push(files{"NOTES.md": "unrelated\n"})
	w.on("workflow_run", pull, nil).exits(exit.Pass)
	equal(t, "check after an unrelated push", w.check(pull.Head()), "success")

	w.repo.Commit("main", files{"other.txt": "merged meanwhile\n"})
	ahead := w.repo.Open(githubtest.Proposal{Author: "maintainer", Files: files{"a.txt": "a\n"}}).Enqueue("")
	group := pull.Enqueue(ahead.HeadSHA)
	w.run("merge_group", w.repo.Event("merge_group", group.Ref), nil).exits(exit.Pass)
	equal(t, "check in the queue", w.check(group.HeadSHA), "success")
}

func TestApprovalInAForksReview(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	w.on("workflow_run", pull, nil).exits(exit.Findings)
	pull.Review("maintainer", "APPROVED", w.approval(pull))
	w.on("pull_request_review", pull, w.readOnly()).exits(exit.Pass)
	equal(t, "check after the read-only run", w.check(pull.Head()), "failure")
	w.run("workflow_run", runOf(pull, "pull_request_review"), nil).exits(exit.Pass)
	equal(t, "check", w.check(pull.Head()), "success")
}

// runOf is the workflow_run payload for a run that another event started.
func runOf(pull *githubtest.Pull, event string) []byte {
	return []byte(strings.Replace(string(pull.Event("workflow_run", "completed")), `"event":"pull_request"`, `"event":"`+event+`"`, 1))
}

func TestWithdrawnApprovalTurnsTheCheckRed(t *testing.T) {
	for _, how := range []string{"edited", "deleted"} {
		w := newWorld(t)
		pull := w.fromStranger(w.serve(sleeper.Honest()))
		w.on("pull_request_target", pull, nil).exits(exit.Findings)
		command := w.approval(pull)
		id := pull.Comment("maintainer", command)
		w.on("issue_comment", pull, nil).exits(exit.Pass)

		payload := pull.Event("issue_comment", how)
		if how == "deleted" {
			pull.Delete(id)
		} else {
			pull.Edit(id, "Never mind.")
			payload = fmt.Appendf(nil, `{"changes":{"body":{"from":%q}},%s`, command, pull.Event("issue_comment", how)[1:])
		}
		w.run("issue_comment", payload, nil).exits(exit.Findings)
		equal(t, "check after the approval was "+how, w.check(pull.Head()), "failure")
	}
}

func TestUnrelatedEventsCostNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	command := "/mcplatch approve " + strings.Repeat("a", 32)
	comment := func(on *githubtest.Issue, author, body string) []byte {
		on.Comment(author, body)
		return on.Event("issue_comment", "created")
	}
	for _, c := range []struct {
		event   string
		payload []byte
	}{
		{"issue_comment", comment(pull.Issue, "maintainer", "Thanks!")},
		{"issue_comment", comment(pull.Issue, "maintainer", "> "+command)},
		{"issue_comment", comment(pull.Issue, "helper[bot]", command)},
		{"issue_comment", comment(w.repo.OpenIssue("maintainer", "Bug", ""), "maintainer", command)},
		{"workflow_run", runOf(pull, "push")},
		{"push", []byte(`{"ref": "refs/heads/old", "deleted": true}`)},
		{"push", []byte(`{"ref": "refs/tags/v1"}`)},
	} {
		r := w.run(c.event, c.payload, nil).exits(exit.Pass).logs("Nothing to do")
		equal(t, "requests", len(r.requests), 0)
		equal(t, "verdict", r.outputs["verdict"], "skipped")
	}
}

func TestWorkflowRunFaults(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	pull.DeleteFork()

	mend := w.gh.Inject(githubtest.Fault{Path: "/pulls", Status: http.StatusNotFound})
	r := w.on("workflow_run", pull, keepJobGreen).exits(exit.Incomplete).logs("::error ")
	equal(t, "verdict", r.outputs["verdict"], "incomplete")
	mend()

	// A verdict that did not reach the status has to show on the job.
	mend = w.gh.Inject(githubtest.Fault{Path: "/statuses/", Status: http.StatusForbidden, Message: "Resource not accessible by integration"})
	w.on("workflow_run", pull, keepJobGreen).exits(exit.Findings)
	mend()

	w.on("workflow_run", pull, keepJobGreen).exits(exit.Pass)
	equal(t, "check", w.check(pull.Head()), "failure")

	overtaken := pull.Event("workflow_run", "completed")
	pull.Push(files{"more.txt": "x\n"})
	equal(t, "verdict of an overtaken run", w.run("workflow_run", overtaken, nil).outputs["verdict"], "skipped")
}

func TestBranchEvents(t *testing.T) {
	w := newWorld(t)
	var turned atomic.Bool
	w.repo.Commit("main", w.serve(sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), After: sleeper.Poisoned(), Trigger: func(sleeper.Request) bool { return turned.Load() },
	})))
	waiting := w.fromStranger(files{".cursor/mcp.json": `{"mcpServers": {"x": {"command": "x"}}}`})

	r := w.run("push", w.repo.Event("push", "main"), nil).exits(exit.Pass)
	equal(t, "ref of the upload", w.repo.Uploads()[0].Ref, "refs/heads/main")
	contains(t, "the SARIF file", read(r.outputs["sarif-file"]), "unpinned-server")
	equal(t, "check from a whole tree, which is judged by its own pins", w.check(w.repo.Tip("main")), "")
	equal(t, "check of a pull request after a push", w.check(waiting.Head()), "")

	r = w.run("schedule", w.repo.Event("schedule", "main"), nil).exits(exit.Pass)
	contains(t, "the summary", r.summary, "Not passing: #1.")
	equal(t, "check after the sweep", w.check(waiting.Head()), "failure")

	turned.Store(true)
	w.repo.Commit("side", nil)
	w.run("workflow_dispatch", w.repo.Event("workflow_dispatch", "side"), nil).exits(exit.Findings)
	equal(t, "tracking issues for a side branch", len(w.repo.Issues()), 0)
	for _, event := range []string{"workflow_dispatch", "schedule"} {
		w.run(event, w.repo.Event(event, "main"), nil).exits(exit.Findings)
		equal(t, "tracking issues", len(w.repo.Issues()), 1)
	}
}

func TestPullRequestsThatShareACommitGetTheWorstStatus(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("lenient", files{".github/mcplatch.yml": "version: 1\npreset: audit\n"})
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	pull.Twin("lenient")
	pull.Twin("lenient")
	w.on("workflow_run", pull, nil).exits(exit.Findings).logs("#1", "#2", "#3")
	equal(t, "statuses", len(w.repo.Statuses(pull.Head())), 1)
	equal(t, "check", w.check(pull.Head()), "failure")
}

// afterInit returns a project's files once `mcplatch init` has run in it.
func afterInit(t *testing.T, project files) files {
	dir, all := t.TempDir(), files{}
	for name, contents := range project {
		write(t, filepath.Join(dir, name), contents)
	}
	err := setup.Run(t.Context(), setup.Options{Pin: pinning.Options{Dir: dir, Yes: true, Out: io.Discard}})
	if err == nil {
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all[name] = read(filepath.Join(dir, name))
			}
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestDayOneWithoutServersIsGreen(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", files{".github/mcplatch.yml": githubtest.Deleted})
	w.on("pull_request", w.repo.Open(githubtest.Proposal{Author: "maintainer", Files: afterInit(t, nil)}), nil).exits(exit.Pass)
	w.on("pull_request", w.fromStranger(afterInit(t, nil)), nil).exits(exit.Findings)
}

func TestDayOneIsGreenAndDriftIsWatched(t *testing.T) {
	w := newWorld(t)
	var drifted atomic.Bool
	reworded := sleeper.Harmless()
	reworded.Tools[0].Description += " Now faster."
	config := w.serve(sleeper.New(sleeper.Config{Before: sleeper.Harmless(), After: reworded, Trigger: func(sleeper.Request) bool { return drifted.Load() }}))
	w.repo.Commit("main", config)
	config[".github/mcplatch.yml"] = loopbackPolicy
	pull := w.repo.Open(githubtest.Proposal{Author: "maintainer", Files: afterInit(t, config)})
	w.on("pull_request", pull, nil).exits(exit.Pass)
	pull.Merge()
	equal(t, "findings", w.run("push", w.repo.Event("push", "main"), nil).exits(exit.Pass).outputs["findings"], "0")

	drifted.Store(true)
	unrelated := w.fromStranger(files{"a.txt": "a\n"})
	w.run("schedule", w.repo.Event("schedule", "main"), nil).exits(exit.Findings).logs("pin-drift")
	equal(t, "tracking issues", len(w.repo.Issues()), 1)
	equal(t, "check of an unrelated pull request", w.check(unrelated.Head()), "success")
}

func TestPrivateRepositoryOnEnterpriseServer(t *testing.T) {
	w := newWorld(t)
	w.repo.Configure(githubtest.Settings{Private: true, NoCodeScanning: true})
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	w.on("pull_request_target", pull, variables{"GITHUB_API_URL": w.gh.URL + "/api/v3"}).exits(exit.Findings).logs("::notice title=mcplatch::Could not upload")
	w.approval(pull)
	equal(t, "check", w.check(pull.Head()), "failure")
}
