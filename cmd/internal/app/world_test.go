package app_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app"
	"mcplatch/cmd/internal/app/manifest"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/cli"
	"mcplatch/forge/githubtest"
	"mcplatch/policies"
)

type files = githubtest.Files

const (
	adminToken  = "the-admin-token-of-the-tests"
	alertSecret = "the-alert-secret"
	notesURL    = "https://notes.example/mcp"
)

// asProduct makes the test binary run as mcplatch, which saves building it.
const asProduct = "RUN_AS_MCPLATCH"

// TestMain runs more tests at once than there are cores, as they mostly wait.
func TestMain(m *testing.M) {
	if os.Getenv(asProduct) != "" {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	_ = flag.Set("test.parallel", "8") // the command line still wins
	m.Run()
}

func config(urls ...string) string {
	var entries []string
	for i, url := range urls {
		entries = append(entries, fmt.Sprintf(`    "server%d": {"url": %q}`, i, url))
	}
	return "{\n  \"mcpServers\": {\n" + strings.Join(entries, ",\n") + "\n  }\n}\n"
}

// A world is a fake GitHub, a receiver of alerts, and replicas of the App. The
// probe is off unless the test serves a server of its own.
type world struct {
	*githubtest.Server
	t        testing.TB
	app      *githubtest.App
	config   app.Config
	replicas []string // their addresses
	sent     int
	log      lockedBuffer

	mu     sync.Mutex
	alerts []alert.Alert
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func newWorld(t testing.TB) *world {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	w := &world{Server: githubtest.New(t), t: t}
	w.app = w.App(manifest.Permissions())
	receiver := httptest.NewServer(http.HandlerFunc(w.receiveAlert))
	t.Cleanup(receiver.Close)
	sinks, err := alert.Sinks(receiver.URL, alertSecret, "")
	w.must(err)
	w.config = app.Config{
		Listen: "127.0.0.1:0", AppID: w.app.ID, PrivateKey: w.app.PrivateKey, WebhookSecret: w.app.WebhookSecret, APIURL: w.URL,
		Database: filepath.Join(t.TempDir(), "app.db"), AdminToken: adminToken, Overrides: policies.Overrides{Probe: "off"},
		Sinks: sinks, Workers: 8, Reprobe: time.Hour, Retention: 24 * time.Hour, Log: &w.log,
	}
	t.Cleanup(func() {
		log := w.log.String()
		for _, secret := range []string{adminToken, alertSecret, w.app.WebhookSecret, "-token-", "PRIVATE KEY"} {
			if strings.Contains(log, secret) {
				t.Errorf("the log holds %q", secret)
			}
		}
		if t.Failed() {
			t.Log(log[max(len(log)-2000, 0):])
		}
	})
	return w
}

func (w *world) receiveAlert(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var a alert.Alert
	if r.Header.Get(alert.SignatureHeader) != alert.Sign(alertSecret, body) || json.Unmarshal(body, &a) != nil {
		w.t.Errorf("a bad alert: %s", body)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.alerts = append(w.alerts, a)
}

// onlyAlert fails unless exactly one has arrived.
func (w *world) onlyAlert() alert.Alert {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.alerts) != 1 {
		w.t.Fatalf("the alerts are %+v, want one", w.alerts)
	}
	return w.alerts[0]
}

// serve runs an MCP server on loopback, lets the App probe it, and returns its URL.
func (w *world) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	w.config.Overrides.Probe = ""
	w.config.Overrides.AllowHosts = append(w.config.Overrides.AllowHosts, server.Listener.Addr().String())
	return server.URL + "/mcp"
}

// start adds a replica, and waits for its first look around.
func (w *world) start() (stop func()) {
	w.t.Helper()
	replica, err := app.New(w.config)
	w.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	address, err := replica.Open(ctx)
	w.must(err)
	ended := make(chan error, 1)
	go func() { ended <- replica.Serve(ctx) }()
	w.replicas = append(w.replicas, "http://"+address.String())
	stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		w.must(<-ended)
		w.replicas = w.replicas[:len(w.replicas)-1]
	})
	w.t.Cleanup(stop)
	w.until("the catch-up runs", func() bool {
		_, metrics := w.get("/metrics", adminToken)
		return w.config.AdminToken == "" || len(w.replicas) > 1 || strings.Contains(metrics, `kind="catch-up"`)
	})
	return stop
}

// repo makes a repository that the App is installed on.
func (w *world) repo(name string, content files) *githubtest.Repo {
	owner, _, _ := strings.Cut(name, "/")
	w.app.Install(owner)
	all := files{"README.md": "# Servers\n\n- [Wiki](https://wiki.example) - Reads a wiki.\n"}
	maps.Copy(all, content)
	repo := w.Repo(name, all)
	repo.Grant("maintainer", "write")
	return repo
}

// A target is a pull request with its repository.
type target struct {
	*githubtest.Pull
	repo *githubtest.Repo
}

func propose(repo *githubtest.Repo, author string, change files) target {
	return target{repo.Open(githubtest.Proposal{Author: author, Fork: true, Files: change}), repo}
}

// open proposes a change and delivers its event.
func (w *world) open(repo *githubtest.Repo, author string, change files) target {
	t := propose(repo, author, change)
	w.tell(t, "opened")
	return t
}

func (w *world) tell(t target, action string) {
	w.t.Helper()
	w.deliver("pull_request", t.Event("pull_request", action))
}

// deliver sends a webhook to the replicas in turn.
func (w *world) deliver(event string, payload []byte) {
	w.t.Helper()
	w.sent++
	status, _ := w.do(w.app.Delivery(event, payload).Request(w.replicas[w.sent%len(w.replicas)] + "/webhook"))
	if status != http.StatusAccepted && status != http.StatusOK {
		w.t.Fatalf("a delivery got %d", status)
	}
}

func (w *world) do(req *http.Request) (status int, body string) {
	w.t.Helper()
	resp, err := http.DefaultClient.Do(req)
	w.must(err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	w.must(err)
	return resp.StatusCode, string(data)
}

func (w *world) get(path, token string) (status int, body string) {
	w.t.Helper()
	req, err := http.NewRequest(http.MethodGet, w.replicas[0]+path, nil)
	w.must(err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return w.do(req)
}

func (w *world) api(path string, into any) {
	w.t.Helper()
	status, body := w.get("/api/v1/"+path, adminToken)
	if err := json.Unmarshal([]byte(body), into); err != nil || status != http.StatusOK {
		w.t.Fatalf("%s: %d %s: %v", path, status, body, err)
	}
}

func listed[T any](w *world, name string) []T {
	w.t.Helper()
	var page struct{ Items []T }
	w.api(name, &page)
	return page.Items
}

// settle waits until no task is left.
func (w *world) settle() {
	w.t.Helper()
	w.until("the tasks are done", func() bool {
		var totals store.Totals
		w.api("totals", &totals)
		return totals.Backlog == 0
	})
}

func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	until(w.t, what, done)
}

func until(t testing.TB, what string, done func() bool) {
	t.Helper()
	// It asks less often as it waits, which leaves a busy machine to the work.
	for began := time.Now(); !done(); time.Sleep(min(40*time.Millisecond+time.Since(began)/8, time.Second/2)) {
		if time.Since(began) > 3*time.Minute {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// shown returns the check run that GitHub would show; the zero one if there is none.
func (t target) shown() githubtest.CheckRun {
	runs := append([]githubtest.CheckRun{{}}, t.repo.CheckRuns(t.Head())...)
	return runs[len(runs)-1]
}

// expect waits for the App, and checks a pull request's conclusion and summary.
func (w *world) expect(t target, conclusion string, phrases ...string) githubtest.CheckRun {
	w.t.Helper()
	w.settle()
	run := t.shown()
	if run.Conclusion != conclusion {
		w.t.Fatalf("%s#%d: the conclusion is %q, want %q: %s\n%s", t.repo.Name, t.Number, run.Conclusion, conclusion, run.Output.Title, run.Output.Summary)
	}
	mentions(w.t, run.Output.Title+"\n"+run.Output.Summary, phrases...)
	return run
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t testing.TB, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, s)
		}
	}
}
