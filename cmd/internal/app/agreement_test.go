package app_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/cmd/internal/action"
	"mcplatch/cmd/internal/cli"
	"mcplatch/cmd/internal/exit"
	"mcplatch/forge/githubtest"
	"mcplatch/internal/scratchgit"
)

var (
	seed    = flag.Uint64("seed", 1, "of the generated changes")
	samples = flag.Int("changes", 48, "how many changes to generate")
)

// An outcome is what a way of judging made of a change.
type outcome struct {
	status int
	said   string // each finding and each thing that went unchecked
}

func TestTheCommandLineTheActionAndTheAppAgree(t *testing.T) {
	w := newWorld(t)
	w.start()
	local := scratchgit.New(t.TempDir())
	commitTo(t, local, generatedBase())
	random, statuses := rand.New(rand.NewPCG(*seed, 0)), map[int]int{}
	for i := range *samples {
		names, change := generateChange(random, i)
		insider := random.IntN(3) == 0
		local.Git("checkout", "--quiet", "--detach", "main")
		commitTo(t, local, change)
		want := scanLocally(t, local, insider)
		statuses[want.status]++

		// Each has an installation of its own, as one may write only once a second.
		repo := w.repo(fmt.Sprintf("owner%d/app", i), generatedBase())
		proposal := githubtest.Proposal{Author: "newcomer", Fork: true, Files: change}
		if insider {
			proposal.Author, proposal.Fork = "maintainer", false
		}
		pull := target{repo.Open(proposal), repo}
		mend := func() {}
		if random.IntN(4) == 0 {
			mend = w.Inject(githubtest.Fault{Path: "/tarball/", Status: 404})
		}
		byAction, byApp := w.runAction(pull), w.runApp(pull)
		mend()
		if byAction != want || byApp.said != want.said || byApp.status != min(want.status, exit.Findings) {
			t.Errorf("change %d of seed %d (%s; insider: %v)\nscan: %+v\nAction: %+v\nApp: %+v", i, *seed, strings.Join(names, ", "), insider, want, byAction, byApp)
		}
	}
	if statuses[exit.Pass] < *samples/8 || statuses[exit.Findings] < *samples/8 || statuses[exit.Usage] > 0 {
		t.Errorf("the changes are too much alike, or invalid: by exit status, %v", statuses)
	}
}

func commitTo(t *testing.T, repo *scratchgit.Repository, change files) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(change)) {
		path := filepath.Join(repo.Dir, name)
		_ = os.Remove(path) // it may be new
		if target, link := strings.CutPrefix(change[name], githubtest.Symlink("")); link {
			_ = os.MkdirAll(filepath.Dir(path), 0o755) // Symlink reports a failure
			if err := os.Symlink(target, path); err != nil {
				t.Fatal(err)
			}
		} else if change[name] != githubtest.Deleted {
			repo.Write(files{name: change[name]})
		}
	}
	if repo.Commit(nil); repo.Err() != nil {
		t.Fatal(repo.Err())
	}
}

func scanLocally(t *testing.T, repo *scratchgit.Repository, insider bool) outcome {
	var out, problems strings.Builder
	args := []string{"scan", repo.Dir, "--base", "main", "--head", "HEAD", "--probe", "off", "--format", "sarif", fmt.Sprint("--insider=", insider)}
	status := cli.Main(args, strings.NewReader(""), &out, &problems)
	if out.Len() == 0 {
		t.Fatal(problems.String())
	}
	return outcome{status, said(t, out.String())}
}

// runAction runs it with a token that cannot write, so that the App finds nothing of it.
func (w *world) runAction(pull target) outcome {
	dir := w.t.TempDir()
	env := map[string]string{
		"GITHUB_GRAPHQL_URL": w.URL + "/graphql", // so that it reads files in another way than the App
		"GITHUB_EVENT_NAME":  "pull_request", "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_API_URL": w.URL,
		"INPUT_GITHUB_TOKEN": w.Token(githubtest.Access{ReadOnly: true}), "INPUT_PROBE": "off", "RUNNER_TEMP": dir,
	}
	w.must(os.WriteFile(env["GITHUB_EVENT_PATH"], pull.Event("pull_request", "opened"), 0o600))
	status := action.Run(w.t.Context(), func(name string) string { return env[name] }, new(strings.Builder))
	sarif, err := os.ReadFile(filepath.Join(dir, "mcplatch.sarif"))
	w.must(err)
	return outcome{status, said(w.t, string(sarif))}
}

// runApp gives one status for all that does not pass, as a check does.
func (w *world) runApp(pull target) (o outcome) {
	w.tell(pull, "opened")
	w.settle()
	if pull.shown().Conclusion != "success" {
		o.status = exit.Findings
	}
	for _, upload := range pull.repo.Uploads() {
		o.said = said(w.t, upload.SARIF)
	}
	return o
}

func said(t testing.TB, sarif string) string {
	t.Helper()
	type message struct{ Text string }
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID, Level       string
				Message             message
				PartialFingerprints map[string]string
			}
			Invocations []struct {
				ToolExecutionNotifications []struct{ Message message }
			}
		}
	}
	if err := json.Unmarshal([]byte(sarif), &log); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(log.Runs)
}
