//go:build external

package action

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/setup"
	"mcplatch/forge/githubtest"
	"mcplatch/internal/external"
)

const oneStep = `on: pull_request
jobs:
  scan:
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write, security-events: write}
    steps:
      - id: mcplatch
        uses: ` + setup.Placeholder + `
        with:
          allow-host: 127.0.0.1
      - if: always()
        run: test -s "$SARIF" && echo "verdict is $VERDICT"
        env:
          VERDICT: ${{ steps.mcplatch.outputs.verdict }}
          SARIF: ${{ steps.mcplatch.outputs.sarif-file }}
`

// This is action.yml as it ships, the build from source included.
func TestExternalActStopsASleeper(t *testing.T) {
	if !offline(t) {
		return
	}
	w := newWorld(t)
	w.repo.Commit("main", files{".github/mcplatch.yml": githubtest.Deleted})
	pull := w.fromStranger(w.serve(sleeper.Deadbugz()))
	a := actor{world: w, dir: t.TempDir(), action: absolute(t, root)}
	write(t, filepath.Join(a.dir, ".github/workflows/scan.yml"), oneStep)
	run := func() {
		a.run("scan.yml", "pull_request", pull.Event("pull_request", "opened"), false).exits(1).
			logs("Job failed", "turned-poisonous", "verdict is fail")
	}
	run()
	a.action = prebuiltAction(t)
	sleeperWasReported(w, pull, run)
}

func TestExternalActRunsWhatInitWrote(t *testing.T) {
	if !offline(t) {
		return
	}
	w := newWorld(t)
	w.repo.Configure(githubtest.Settings{Private: true}) // so that reading needs permissions too
	a := actor{world: w, dir: initialised(t), action: prebuiltAction(t)}
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	finished := func(event string) ran { return a.run("mcplatch-status.yml", "workflow_run", runOf(pull, event), false) }

	a.run("mcplatch.yml", "pull_request", pull.Event("pull_request", "opened"), true).exits(1).logs("unapproved-server")
	finished("pull_request").exits(0)
	equal(t, "check", w.check(pull.Head()), "failure")
	equal(t, "labels", len(pull.Labels()), 1)
	equal(t, "uploads", len(w.repo.Uploads()), 1)

	pull.Comment("maintainer", "Looking.")
	pull.Review("maintainer", "COMMENTED", "Still looking.")
	for _, idle := range []ran{
		a.run("mcplatch-status.yml", "issue_comment", pull.Event("issue_comment", "created"), false),
		a.run("mcplatch-signal.yml", "pull_request_review", pull.Event("pull_request_review", "submitted"), true),
		a.run("mcplatch-signal.yml", "pull_request", pull.Event("pull_request", "edited"), true),
	} {
		equal(t, "a job started for nothing", strings.Contains(idle.exits(0).log, "Job succeeded"), false)
	}

	id := pull.Comment("maintainer", w.approval(pull))
	created, deleted := pull.Event("issue_comment", "created"), pull.Event("issue_comment", "deleted")
	a.run("mcplatch-status.yml", "issue_comment", created, false).exits(0)
	equal(t, "check after the approval", w.check(pull.Head()), "success")
	pull.Delete(id)
	a.run("mcplatch-status.yml", "issue_comment", deleted, false).exits(0)
	equal(t, "check without the approval", w.check(pull.Head()), "failure")

	pull.Review("maintainer", "APPROVED", w.approval(pull))
	a.run("mcplatch-signal.yml", "pull_request_review", pull.Event("pull_request_review", "submitted"), true).exits(0).logs("Job succeeded")
	finished("pull_request_review").exits(0)
	equal(t, "check after the review", w.check(pull.Head()), "success")

	group := pull.Enqueue("")
	a.run("mcplatch-status.yml", "merge_group", w.repo.Event("merge_group", group.Ref), false).exits(0)
	equal(t, "check in the queue", w.check(group.HeadSHA), "success")

	pull.Merge()
	a.run("mcplatch-watch.yml", "push", w.repo.Event("push", "main"), false).exits(0)
	uploads := w.repo.Uploads()
	equal(t, "ref of the last upload", uploads[len(uploads)-1].Ref, "refs/heads/main")

	w.repo.Commit("main", w.serve(sleeper.Deadbugz()))
	waiting := w.fromStranger(files{"a.txt": "a\n"})
	a.run("mcplatch-watch.yml", "schedule", w.repo.Event("schedule", "main"), false).exits(1)
	equal(t, "tracking issues", len(w.repo.Issues()), 1)
	equal(t, "check of an unrelated pull request", w.check(waiting.Head()), "success")

	for _, request := range w.gh.Requests() {
		if request.Status == 403 && a.privileged[request.Token] {
			t.Errorf("a workflow lacks the permission for %s %s", request.Method, request.Path)
		}
	}
}

// offline runs the test again in a network namespace that has only loopback, so
// that act can reach nothing else. It returns true inside.
func offline(t *testing.T) bool {
	const marker = "MCPLATCH_TEST_OFFLINE"
	if os.Getenv(marker) != "" {
		return true
	}
	t.Parallel()
	cmd := exec.Command(external.Program(t, "bwrap"), "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/",
		os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1", "GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// actor runs the workflows of a directory with act.
type actor struct {
	world
	dir    string
	action string // the directory that stands for the action's repository
	// privileged holds the tokens of runs that are not a fork's.
	privileged map[string]bool
}

// run gives the job a token with the permissions that its workflow asks for.
func (a *actor) run(workflow, event string, payload []byte, fromFork bool) ran {
	scratch, name := a.TempDir(), filepath.Join(a.dir, ".github/workflows", workflow)
	write(a.T, filepath.Join(scratch, "event.json"), string(payload))
	token := a.gh.Token(githubtest.Access{Repo: a.repo.Name, ReadOnly: fromFork, Permissions: permissions(a.T, name)})
	if a.privileged == nil {
		a.privileged = map[string]bool{}
	}
	a.privileged[token] = !fromFork
	cmd := exec.Command(external.Program(a.T, "act"), event, "--workflows", name, "--eventpath", filepath.Join(scratch, "event.json"),
		"-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server", "--action-offline-mode",
		"--action-cache-path", scratch, "--local-repository", setup.Placeholder+"="+a.action, "--secret", "GITHUB_TOKEN="+token,
		"--env", "GITHUB_API_URL="+a.gh.URL, "--env", "GITHUB_REPOSITORY="+a.repo.Name, "--env", "GITHUB_REF=refs/heads/main")
	cmd.Dir = a.dir
	cmd.Env = append(os.Environ(), "ACT_DISABLE_VERSION_CHECK=1", "XDG_CONFIG_HOME="+scratch)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		a.Fatal(err)
	}
	return ran{T: a.T, status: cmd.ProcessState.ExitCode(), log: string(out)}
}

// permissions are those of a workflow's only job.
func permissions(t *testing.T, workflow string) variables {
	var parsed struct {
		Jobs map[string]struct{ Permissions variables }
	}
	if err := yaml.Unmarshal([]byte(read(workflow)), &parsed); err != nil || len(parsed.Jobs) != 1 {
		t.Fatalf("%s: %d jobs, %v", workflow, len(parsed.Jobs), err)
	}
	for _, job := range parsed.Jobs {
		if job.Permissions != nil {
			return job.Permissions
		}
	}
	return variables{}
}

// prebuiltAction is action.yml with a default for the input binary, which
// spares each run a build.
func prebuiltAction(t *testing.T) string {
	dir := t.TempDir()
	binary := filepath.Join(t.TempDir(), "mcplatch")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "mcplatch/cmd/mcplatch").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	withDefault := strings.Replace(read(root+"/action.yml"), "\n  binary:\n", fmt.Sprintf("\n  binary:\n    default: %q\n", binary), 1)
	write(t, filepath.Join(dir, "action.yml"), withDefault)
	return dir
}

func absolute(t *testing.T, name string) string {
	name, err := filepath.Abs(name)
	if err != nil {
		t.Fatal(err)
	}
	return name
}
