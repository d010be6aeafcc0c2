package compat_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/forge/githubtest"
	"mcplatch/internal/spareport"
)

const adminToken = "the-admin-token-of-the-tests"

// An organisation is the GitHub that the stored databases were written against.
// Their unfinished tasks and the press of the button are about its pull requests.
type organisation struct {
	*githubtest.Server
	app  *githubtest.App
	site *githubtest.Repo
	// When the release was killed, one review was under way and the others were queued.
	running, queued, approved *githubtest.Pull
	// Its server turned during a probe. It is gone now, and only the database knows.
	turned *githubtest.Pull
}

func remoteConfig(url string) githubtest.Files {
	return githubtest.Files{".mcp.json": fmt.Sprintf(`{"mcpServers": {"notes": {"url": %q}}}`+"\n", url)}
}

func newOrganisation(t *testing.T) *organisation {
	o := &organisation{Server: githubtest.New(t)}
	for i, login := range []string{"acme", "maintainer", "author1", "author2", "author3", "author4"} {
		o.User(githubtest.Account{Login: login, ID: int64(900001 + i), Organization: i == 0})
	}
	o.app = o.App(map[string]string{
		"metadata": "read", "contents": "read", "issues": "read", "merge_queues": "read", "statuses": "read",
		"checks": "write", "pull_requests": "write", "security_events": "write",
	})
	o.app.Install("acme")
	o.site = o.Repo("acme/site", githubtest.Files{"README.md": "# Site\n"})
	o.site.Grant("maintainer", "write")
	open := func(author string) *githubtest.Pull {
		return o.site.Open(githubtest.Proposal{Author: author, Fork: true, Files: remoteConfig("https://" + author + ".example/mcp")})
	}
	o.running, o.queued, o.approved = open("author1"), open("author2"), open("author3")
	o.turned = o.site.Open(githubtest.Proposal{Author: "author4", Fork: true, Files: remoteConfig("http://127.0.0.1:18935/mcp")})
	return o
}

// check returns the run that GitHub would show on a pull request; the zero one if there is none.
func (o *organisation) check(pull *githubtest.Pull) githubtest.CheckRun {
	runs := append([]githubtest.CheckRun{{}}, o.site.CheckRuns(pull.Head())...)
	return runs[len(runs)-1]
}

// A replica is a running `mcplatch serve`.
type replica struct {
	t    *testing.T
	url  string
	kill func()
}

func serve(t *testing.T, app *githubtest.App, apiURL, database string, flags ...string) *replica {
	free, err := spareport.Reserve()
	must(t, err)
	cmd := command(t, unpack(t, map[string]string{"app.pem": string(app.PrivateKey)}), append([]string{
		"serve", "--listen", free.String(), "--api-url", apiURL, "--database", database, "--admin-token", adminToken,
		"--app-id", fmt.Sprint(app.ID), "--private-key-file", "app.pem", "--webhook-secret", app.WebhookSecret,
		"--probe", "off", "--retention-days", "36500",
	}, flags...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by a kill
		close(ended)
	}()
	r := &replica{t: t, url: "http://" + free.String(), kill: sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have ended
		<-ended
	})}
	t.Cleanup(func() {
		if r.kill(); t.Failed() {
			t.Logf("the App's log:\n%.4000s", &log)
		}
	})
	until(t, "the App is ready", func() bool {
		select {
		case <-ended:
			t.Fatal("the App did not start")
		default:
		}
		status, _ := r.ask("GET /readyz")
		return status == http.StatusOK
	})
	return r
}

// serveAsStored starts the App against a GitHub that never answers, so that no task can change a record.
func serveAsStored(t *testing.T, database string) *replica {
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the App has gone
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	return serve(t, newOrganisation(t).app, silent.URL, database)
}

// ask requests a route such as "GET /servers". The status is 0 if nothing answers.
func (r *replica) ask(route string) (status int, body []byte) {
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, nil)
	must(r.t, err)
	req.Header.Set("Authorization", "Bearer "+adminToken)
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return 0, nil
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	must(r.t, err)
	return resp.StatusCode, body
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// testDatabase takes the release's answers from a database, and a function that restores a copy of it.
func testDatabase(t *testing.T, answers string, restore func(*testing.T) string) {
	t.Run("its records are whole", func(t *testing.T) {
		app := serveAsStored(t, restore(t))
		for route, released := range decode[map[string]json.RawMessage](t, stored(t, answers)) {
			_, body := app.ask(route)
			holds(t, route, released, body)
		}
	})
	t.Run("its tasks are finished", func(t *testing.T) {
		o := newOrganisation(t)
		serve(t, o.app, o.URL, restore(t))
		for pull, want := range map[*githubtest.Pull]string{o.running: "failure", o.queued: "failure", o.approved: "success", o.turned: "failure"} {
			until(t, fmt.Sprintf("#%d has its check", pull.Number), func() bool { return o.check(pull).Conclusion != "" })
			if got := o.check(pull).Conclusion; got != want {
				t.Errorf("the check of #%d is a %s, want a %s", pull.Number, got, want)
			}
		}
		if summary := o.check(o.turned).Output.Summary; !strings.Contains(summary, "turned-poisonous") {
			t.Errorf("the critical finding is forgotten:\n%s", summary)
		}
	})
}

func restoreSQLite(t *testing.T) string {
	return filepath.Join(unpack(t, map[string]string{"app.db": string(stored(t, "app.sqlite.gz"))}), "app.db")
}

func TestTheSQLiteDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	testDatabase(t, "app.sqlite.json", restoreSQLite)
}
