package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge/githubtest"
	"mcplatch/internal/memtree"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
)

// lockFor pins the server at a loopback URL as it is now.
func (w *world) lockFor(url string) string {
	tree := memtree.Tree{".mcp.json": {Content: config(url)}}
	inventory, err := extract.Read(w.t.Context(), tree, []scan.File{{Path: ".mcp.json"}})
	w.must(err)
	prober, err := probe.New(probe.Options{})
	w.must(err)
	seen := prober.ProbeOwn(w.t.Context(), "server0", probe.Own{URL: url}, policies.ProbeList)
	definitions := slices.DeleteFunc(seen.Definitions, func(d scan.Definition) bool { return !d.Kind.Pinned() })
	lock, err := (&pin.Lock{Pins: []scan.Pin{{Name: "server0", Identity: inventory.Refs[0].Identity, Definitions: definitions}}}).Marshal()
	w.must(err)
	return string(lock)
}

func TestTheOrganisationsFloorPinsAndDenyList(t *testing.T) {
	w := newWorld(t)
	pinned, other := w.serve(sleeper.Honest()), w.serve(sleeper.Honest())
	w.start()
	lenient := files{scan.PolicyPath: "preset: audit\nignore: [.mcp.json]\n"}
	w.expect(w.open(w.repo("loner/site", lenient), "contributor", files{".mcp.json": config(other)}), "success")

	home := w.repo("acme/.github", files{scan.PolicyPath: "preset: default\n", scan.LockPath: w.lockFor(pinned)})
	w.expect(w.open(w.repo("acme/lenient", lenient), "second-contributor", files{".mcp.json": config(other)}), "failure", "overrules", "`ignore`")
	pull := w.open(w.repo("acme/site", nil), "third-contributor", files{".mcp.json": config(pinned)})
	w.expect(pull, "success")

	home.Commit("main", files{scan.PolicyPath: "deny:\n  - url: " + pinned + "\n    reason: retired\n"})
	w.deliver("push", home.Event("push", "main"))
	w.expect(pull, "failure", "denied-server")
}

func TestAnUnusableOrganisationPolicyIsNeverAPass(t *testing.T) {
	for name, content := range map[string]files{
		"invalid policy": {scan.PolicyPath: "confidential-word: 1\n"},
		"invalid lock":   {scan.LockPath: "{"},
		"misplaced":      {"mcplatch.yml": "preset: strict\n"},
		"branch missing": {scan.PolicyPath: "preset: default\n"},
		"unreadable":     {scan.PolicyPath: "preset: default\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.start()
			w.settle()
			w.repo("acme/.github", content)
			if status, fails := map[string]int{"unreadable": http.StatusForbidden, "branch missing": http.StatusNotFound}[name]; fails {
				w.Inject(githubtest.Fault{Path: "/.github/git/", Status: status})
			}
			pull := w.open(w.repo("acme/site", nil), "contributor", files{"main.go": "package main\n"})
			w.until("the check ends", func() bool { return pull.shown().Conclusion != "" })
			run := pull.shown()
			equal(t, "the conclusion", run.Conclusion, "failure")
			mentions(t, run.Output.Summary, "organisation's policy")
			equal(t, "it quotes the policy", strings.Contains(run.Output.Summary, "confidential"), false)
			equal(t, "buttons", len(run.Actions), 0)
		})
	}
}

func TestABrokenOrganisationPolicyCanBeRepaired(t *testing.T) {
	w := newWorld(t)
	w.start()
	home := w.repo("acme/.github", files{scan.PolicyPath: "preset: [\n"})
	waiting := w.open(w.repo("acme/site", nil), "contributor", files{"main.go": "package main\n"})
	w.expect(waiting, "failure")
	repair := w.open(home, "second-contributor", files{scan.PolicyPath: "preset: strict\n"})
	run := w.expect(repair, "failure", "control-file-changed")
	w.press(run, run, "maintainer")
	w.expect(repair, "success")
	repair.Merge()
	w.deliver("push", home.Event("push", "main"))
	w.expect(waiting, "success")
}

func TestPoliciesCannotRouteTheProbeOrReadFiles(t *testing.T) {
	w := newWorld(t)
	url := w.serve(sleeper.Deadbugz())
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the probe used the policy's proxy") }))
	defer proxy.Close()
	w.start()
	policy := files{scan.PolicyPath: fmt.Sprintf("probe:\n  proxy: %s\n  ca-file: %s/absent.pem\n", proxy.URL, t.TempDir())}
	w.repo("acme/.github", policy)
	for _, repo := range []*githubtest.Repo{w.repo("acme/site", nil), w.repo("loner/site", policy)} {
		w.expect(w.open(repo, "contributor", files{".mcp.json": config(url)}), "failure", "turned-poisonous")
	}
}

func TestTheOperatorsFloorAndProbeSetting(t *testing.T) {
	w := newWorld(t)
	url := w.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was probed") }))
	w.config.Overrides.Probe = "off"
	w.config.Floor, _ = policies.Preset("strict")
	w.start()
	w.repo("acme/.github", files{scan.PolicyPath: "preset: audit\nprobe:\n  mode: calls\n"})
	w.expect(w.open(w.repo("acme/site", nil), "contributor", files{".mcp.json": config(url)}), "failure")
}

func (w *world) installation(action string, id int64) {
	w.deliver("installation", fmt.Appendf(nil, `{"action": %q, "installation": {"id": %d}}`, action, id))
}

// turning serves an honest server, and returns the switch that poisons it.
func (w *world) turning() (url string, turned *atomic.Bool) {
	turned = new(atomic.Bool)
	return w.serve(sleeper.New(sleeper.Config{
		Before: sleeper.Harmless(), After: sleeper.Poisoned(), Trigger: func(sleeper.Request) bool { return turned.Load() },
	})), turned
}

func TestInventoryAndScheduledProbes(t *testing.T) {
	w := newWorld(t)
	url, turned := w.turning()
	w.config.Reprobe = 700 * time.Millisecond
	w.start()
	pinned := files{".mcp.json": config(url), scan.LockPath: w.lockFor(url)}
	w.repo("acme/site", pinned)
	w.repo("acme/tools", pinned)
	w.repo("acme/plain", nil)
	id := w.app.Install("acme")
	w.installation("deleted", id) // from an earlier time, and late
	w.until("both uses are listed", func() bool { return len(listed[store.Server](w, "servers")) == 2 })
	server := listed[store.Server](w, "servers")[0]
	equal(t, "the server", server, store.Server{
		Endpoint: url, Repository: "acme/site", Name: "server0", Kind: scan.KindConfig, File: ".mcp.json", Line: 3, Live: true, Pinned: true, Probed: true, SubjectKind: "server",
		Checked: true, SubjectID: server.Subject(), Identity: server.Identity, First: server.First,
	})

	standing := func(repository string) bool {
		return slices.ContainsFunc(listed[store.Finding](w, "drift?q="+repository), func(d store.Finding) bool { return d.Standing })
	}
	turned.Store(true)
	w.until("the drift shows", func() bool { return standing("site") && standing("tools") })
	turned.Store(false)
	w.until("the drift ends", func() bool { return !standing("acme") })
	w.until("the alert is sent", func() bool { return len(listed[store.Alert](w, "alerts?sent=yes")) > 0 })
	equal(t, "the alert", w.onlyAlert().Kind+" "+w.onlyAlert().Severity.String(), "drift critical")

	w.app.Uninstall(id)
	w.installation("deleted", id)
	w.until("the inventory is gone", func() bool { return len(listed[store.Repository](w, "repositories")) == 0 })
	equal(t, "servers", len(listed[store.Server](w, "servers")), 0)
}

func TestAnApprovedPullRequestIsProbedAgain(t *testing.T) {
	w := newWorld(t)
	url, turned := w.turning()
	w.config.Reprobe = time.Second
	w.start()
	pull := w.open(w.repo("acme/site", nil), "contributor", files{".mcp.json": config(url)})
	run := w.expect(pull, "failure")
	w.press(run, run, "maintainer")
	w.expect(pull, "success")
	turned.Store(true)
	time.Sleep(w.config.Reprobe)
	w.installation("new_permissions_accepted", w.app.Install("acme")) // asks for what runs daily
	w.expect(pull, "failure")
}

func TestInventoryLeavesHalfTheRateLimit(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.settle()
	repo := w.repo("acme/site", addsNotes)
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	w.Inject(githubtest.Fault{Path: "/acme/.github", Status: http.StatusNotFound, Header: http.Header{
		"X-Ratelimit-Resource": {"core"}, "X-Ratelimit-Limit": {"5000"}, "X-Ratelimit-Remaining": {"2400"}, "X-Ratelimit-Reset": {reset},
	}})
	w.expect(w.open(repo, "contributor", files{"a.go": "package a\n"}), "success")
	w.deliver("push", repo.Event("push", "main"))
	w.until("the inventory waits", func() bool { return strings.Contains(w.log.String(), `rate limit","task":"inventory acme/site"`) })
	pull := w.open(repo, "contributor", files{"b.go": "package b\n"})
	w.until("a pull request is still served", func() bool { return pull.shown().Conclusion == "success" })
}

func TestAGitHubWithoutTheOptionalEndpoints(t *testing.T) {
	w := newWorld(t)
	for _, path := range []string{"/app/hook", "/app/installations", "/installation/repositories", "/check-runs"} {
		w.Inject(githubtest.Fault{Method: http.MethodGet, Path: path, Status: http.StatusNotFound})
	}
	w.start()
	repo := w.repo("acme/site", addsNotes)
	w.deliver("installation", fmt.Appendf(nil, `{"action": "created", "installation": {"id": %d}, "repositories": [{"full_name": "acme/site"}]}`, w.app.Install("acme")))
	w.expect(w.open(repo, "contributor", files{".mcp.json": config("https://other.example/mcp")}), "failure")
	equal(t, "servers", len(listed[store.Server](w, "servers")), 1)
	equal(t, "the log has warnings", strings.Contains(w.log.String(), "WARN"), false)
}
