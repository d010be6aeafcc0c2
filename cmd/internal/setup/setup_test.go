package setup

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/pinning"
	"mcplatch/internal/scratchgit"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

const watchWorkflow = ".github/workflows/mcplatch-watch.yml"

type project struct {
	*testing.T
	*scratchgit.Repository
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{t, scratchgit.New(t.TempDir())}
	p.Write(files)
	p.Commit(map[string]string{"sub/README.md": "# app\n"})
	if p.Err() != nil {
		t.Fatal(p.Err())
	}
	return p
}

func withServer(t *testing.T, handler http.Handler) project {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newProject(t, map[string]string{".mcp.json": fmt.Sprintf(`{"mcpServers": {"notes": {"type": "http", "url": %q}}}`, server.URL)})
}

// try runs init from a subdirectory, with the given answers.
func (p project) try(o Options, answers string) (string, error) {
	var out strings.Builder
	o.Pin.Dir, o.Pin.In, o.Pin.Out = filepath.Join(p.Dir, "sub"), strings.NewReader(answers), &out
	o.Pin.Overrides.AllowHosts = []string{"127.0.0.1"}
	err := Run(p.Context(), o)
	return out.String(), err
}

func (p project) says(o Options, answers, want string) {
	p.Helper()
	if out, err := p.try(o, answers); err != nil || !strings.Contains(out, want) {
		p.Fatalf("%v; want %q in:\n%s", err, want, out)
	}
}

func (p project) holds(name, want string) {
	p.Helper()
	if data, err := os.ReadFile(filepath.Join(p.Dir, name)); !strings.Contains(string(data), want) {
		p.Errorf("%s lacks %q (%v):\n%s", name, want, err, data)
	}
}

func (p project) lacks(name string) {
	p.Helper()
	if _, err := os.Stat(filepath.Join(p.Dir, name)); err == nil {
		p.Errorf("%s was written", name)
	}
}

func TestFirstAndSecondRun(t *testing.T) {
	p := withServer(t, sleeper.Honest())
	o := Options{Action: "acme/tools/mcplatch@" + strings.Repeat("ab", 20)}
	p.says(o, "y\n", `require the status check "mcplatch"`)
	p.holds(mainWorkflow, "uses: "+o.Action+"\n")
	p.holds(scan.LockPath, "summarize")
	p.holds(scan.PolicyPath, policy)
	if _, err := gate.ParsePolicy(scan.PolicyPath, []byte(policy)); err != nil {
		t.Error(err)
	}

	p.Commit(nil)
	p.says(o, "", mainWorkflow+" is up to date")
	if changed := p.Git("status", "--porcelain"); changed != "" {
		t.Errorf("a second run changed %s", changed)
	}
}

func TestThePolicyAsksAboutPackagesAndKeepsTheSandbox(t *testing.T) {
	for _, sandbox := range []bool{false, true} {
		p, o := newProject(t, nil), Options{}
		o.Pin.Overrides.Sandbox = sandbox
		p.says(o, "", "Wrote "+scan.PolicyPath)
		data, _ := os.ReadFile(filepath.Join(p.Dir, scan.PolicyPath))
		if written, err := gate.ParsePolicy(scan.PolicyPath, data); err != nil || !written.Packages.Enabled || written.Probe.Sandbox != sandbox {
			t.Errorf("%v:\n%s", err, data)
		}
	}
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	const mine = "version: 1 # mine\n"
	p := newProject(t, map[string]string{mainWorkflow: mine, ".github/mcplatch.yaml": mine})
	for _, answers := range []string{"", "\n", "n\n"} {
		p.says(Options{Pin: pinning.Options{Yes: true}}, answers, "Check the workflows that were kept")
		p.holds(mainWorkflow, mine)
	}
	p.says(Options{}, "y\n", "Wrote "+mainWorkflow)
	p.holds(mainWorkflow, Placeholder)
	p.says(Options{Force: true, Action: "acme/mcplatch@v1"}, "", "a tag or a branch can be moved")
	p.says(Options{Force: true, Action: "acme/mcplatch@v2"}, "", "/mcplatch approve")
	p.says(Options{Force: true, Action: "acme/mcplatch@v1"}, "", "Wrote "+mainWorkflow)
	p.says(Options{Force: true}, "", watchWorkflow+" is up to date")
	p.holds(watchWorkflow, "acme/mcplatch@v1")
	p.holds(".github/mcplatch.yaml", mine)
	p.lacks(scan.PolicyPath)
}

func TestWindowsCheckoutIsUpToDate(t *testing.T) {
	files, _ := workflows(Placeholder, "main", defaultRunner)
	p := newProject(t, map[string]string{files[0].name: "\ufeff" + strings.ReplaceAll(files[0].contents, "\n", "\r\n")})
	p.says(Options{}, "", files[0].name+" is up to date")
}

func TestUnansweredPinIsLeftForLater(t *testing.T) {
	p := withServer(t, sleeper.Honest())
	p.says(Options{}, "", "Run `mcplatch pin`")
	p.lacks(scan.LockPath)
}

func TestSleeperIsNotPinned(t *testing.T) {
	p := withServer(t, sleeper.Deadbugz())
	out, err := p.try(Options{Pin: pinning.Options{Yes: true}}, "")
	if failure, ok := errors.AsType[*pinning.Error](err); !ok || failure.Status != exit.Findings {
		t.Errorf("%v:\n%s", err, out)
	}
	p.lacks(scan.LockPath)
	p.holds(mainWorkflow, Placeholder)
}

func TestDefaultBranch(t *testing.T) {
	p := newProject(t, nil)
	for _, c := range []struct{ git, flag, want string }{
		{"switch -c proposal", "", `["main"]`},
		{"branch -D main", "", `["proposal"]`},
		{"update-ref refs/remotes/origin/dev/next HEAD", "c++", `["c\\+\\+"]`},
		{"symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev/next", "", `["dev/next"]`},
	} {
		p.Git(strings.Fields(c.git)...)
		p.says(Options{Force: true, Branch: c.flag}, "", "Wrote "+watchWorkflow)
		p.holds(watchWorkflow, "branches: "+c.want)
	}
}

func TestBadReferenceWritesNothing(t *testing.T) {
	p := newProject(t, nil)
	for _, action := range []string{"mcplatch", "acme/mcplatch", "./local@v1", "acme/mcplatch@v1\n      - run: id"} {
		if _, err := p.try(Options{Action: action}, ""); err == nil || !strings.Contains(err.Error(), "OWNER/REPO@REF") {
			t.Errorf("%q: %v", action, err)
		}
	}
	p.lacks(".github")
}

func TestNoWriteThroughASymlink(t *testing.T) {
	p, outside := newProject(t, nil), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(p.Dir, ".github")); err != nil {
		t.Fatal(err)
	}
	_, err := p.try(Options{Force: true}, "")
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("error %v, and %v outside the repository", err, written)
	}
}

func TestRunnerIsChosenOnceForEveryJob(t *testing.T) {
	p := newProject(t, nil)
	if _, err := p.try(Options{Runner: "a\n    env: b"}, ""); !strings.Contains(fmt.Sprint(err), "--runner") {
		t.Errorf("a label with a line break: %v", err)
	}
	p.lacks(mainWorkflow)
	p.says(Options{Runner: "self-hosted,linux"}, "", "Wrote")
	p.says(Options{Force: true}, "", "is up to date")
	for _, name := range []string{"", "-status", "-signal", "-watch"} {
		p.holds(".github/workflows/mcplatch"+name+".yml", "runs-on: [self-hosted, linux]\n")
	}
}

func TestNoCommentSharesAConcurrencyGroup(t *testing.T) {
	p := newProject(t, nil)
	p.says(Options{}, "", "Wrote")
	p.holds(".github/workflows/mcplatch-status.yml", "group: mcplatch-status-${{ github.event.comment.id ||")
}
