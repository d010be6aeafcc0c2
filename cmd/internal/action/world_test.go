package action

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
)

type (
	files     = githubtest.Files
	variables = map[string]string
)

// world is a repository on a fake GitHub, with the maintainer "maintainer".
type world struct {
	*testing.T
	gh   *githubtest.Server
	repo *githubtest.Repo
}

// loopbackPolicy lets probes reach the tests' servers.
const loopbackPolicy = "version: 1\nprobe:\n  allow-hosts: [127.0.0.1]\n"

func newWorld(t *testing.T) world {
	gh := githubtest.New(t)
	repo := gh.Repo("acme/app", files{"README.md": "# app\n", ".github/mcplatch.yml": loopbackPolicy})
	repo.Grant("maintainer", "write")
	return world{t, gh, repo}
}

// serve starts a server, and returns a config that wires it in.
func (w world) serve(handler http.Handler) files {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	return files{".mcp.json": fmt.Sprintf("{\n  \"mcpServers\": {\n    \"text-tools\": {\n      \"type\": \"http\",\n      \"url\": %q\n    }\n  }\n}\n", server.URL+"/mcp")}
}

func (w world) fromStranger(changes files) *githubtest.Pull {
	return w.repo.Open(githubtest.Proposal{Author: "new-account", Fork: true, Files: changes})
}

// ran is what a run left behind.
type ran struct {
	*testing.T
	status   int
	log      string
	summary  string
	outputs  variables
	requests []githubtest.Request
}

func (w world) run(event string, payload []byte, more variables) ran {
	dir := w.TempDir()
	env := variables{
		"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_REF": "refs/heads/main",
		"GITHUB_API_URL": w.gh.URL, "GITHUB_REPOSITORY": w.repo.Name, "GITHUB_SERVER_URL": "https://github.example", "GITHUB_RUN_ID": "7",
		"GITHUB_OUTPUT": filepath.Join(dir, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary"), "RUNNER_TEMP": dir,
		"GITHUB_GRAPHQL_URL": w.gh.URL + "/graphql", "INPUT_GITHUB_TOKEN": w.gh.Token(githubtest.Access{Repo: w.repo.Name}),
	}
	write(w.T, env["GITHUB_EVENT_PATH"], string(payload))
	maps.Copy(env, more)
	var log strings.Builder
	before := len(w.gh.Requests())
	r := ran{T: w.T, outputs: variables{}}
	r.status = Run(w.Context(), func(name string) string { return env[name] }, &log)
	r.log, r.summary, r.requests = log.String(), read(env["GITHUB_STEP_SUMMARY"]), w.gh.Requests()[before:]
	for line := range strings.Lines(read(env["GITHUB_OUTPUT"])) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		r.outputs[name] = value
	}
	return r
}

// on runs an event of a pull request.
func (w world) on(event string, pull *githubtest.Pull, more variables) ran {
	return w.run(event, pull.Event(event, "created"), more)
}

func (w world) readOnly() variables {
	return variables{"INPUT_GITHUB-TOKEN": w.gh.Token(githubtest.Access{ReadOnly: true})}
}

func (r ran) exits(want int) ran {
	r.Helper()
	if r.status != want {
		r.Fatalf("exit status %d, want %d; log:\n%s", r.status, want, r.log)
	}
	return r
}

func (r ran) logs(parts ...string) ran {
	r.Helper()
	contains(r.T, "the log", r.log, parts...)
	return r
}

// check is the state of the required check on a commit; "" if it has none.
func (w world) check(sha string) string {
	state := ""
	for _, status := range w.repo.Statuses(sha) {
		if status.Context == forge.StatusContext {
			state = status.State
		}
	}
	return state
}

// report is the one comment that the bot must have left.
func (w world) report(pull *githubtest.Pull) string {
	w.Helper()
	var bodies []string
	for _, comment := range pull.Comments() {
		if comment.Author == "github-actions[bot]" {
			bodies = append(bodies, comment.Body)
		}
	}
	if len(bodies) != 1 {
		w.Fatalf("the bot left %d comments, want 1: %q", len(bodies), bodies)
	}
	return bodies[0]
}

// approval is the command that the bot's comment offers.
func (w world) approval(pull *githubtest.Pull) string {
	w.Helper()
	command := regexp.MustCompile(`/mcplatch approve [0-9a-f]{32}`).FindString(w.report(pull))
	if command == "" {
		w.Fatalf("no approval is offered:\n%s", w.report(pull))
	}
	return command
}

func contains(t *testing.T, what, have string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(have, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, have)
		}
	}
}

func equal[T comparable](t *testing.T, what string, have, want T) {
	t.Helper()
	if have != want {
		t.Errorf("%s = %v, want %v", what, have, want)
	}
}

// read gives "" for a missing file.
func read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func write(t *testing.T, name, contents string) {
	t.Helper()
	if err := writeFile(name, []byte(contents)); err != nil {
		t.Fatal(err)
	}
}
