//go:build external

package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge"
	"mcplatch/internal/giteatest"
)

// A gatedRepo is a repository on a real Gitea, whose main takes only what mcplatch passes.
type gatedRepo struct {
	*giteatest.Repo
	gitea                   *giteatest.Server
	maintainer, writer, bot *giteatest.User
}

// A reviewed is the outcome of one `mcplatch review`.
type reviewed struct {
	status  int
	report  string
	log     string
	command string // that approves it
}

func (g gatedRepo) run(t *testing.T, token string, flags ...string) reviewed {
	t.Helper()
	args := append([]string{"review", "--forge", "gitea", "--api-url", g.gitea.APIURL, "--repository", g.FullName, "--allow-host", "127.0.0.1", "--format", "json"}, flags...)
	var r reviewed
	r.status, r.report, r.log = execute(t, t.TempDir(), []string{"MCPLATCH_TOKEN=" + token}, "mcplatch", args...)
	var report struct{ Digest string }
	if r.status != 2 {
		if err := json.Unmarshal([]byte(r.report), &report); err != nil {
			t.Fatalf("%v in %q\n%s", err, r.report, r.log)
		}
	}
	r.command = "/mcplatch approve " + report.Digest
	return r
}

// review checks the exit status, and that the commit status agrees with it.
func (g gatedRepo) review(t *testing.T, pull *giteatest.Pull, status int) reviewed {
	t.Helper()
	r := g.run(t, g.bot.Token, "--pull", strconv.Itoa(pull.Number))
	shown := string(pull.Status(t, forge.StatusContext).State)
	if r.status != status || shown != []string{"success", "failure"}[status] {
		t.Fatalf("exit status %d and commit status %q, want %d\n%s%s", r.status, shown, status, r.report, r.log)
	}
	return r
}

// comment returns the bot's one comment.
func (g gatedRepo) comment(t *testing.T, pull *giteatest.Pull) (id int64, body string) {
	t.Helper()
	comments := pull.Comments(t, g.bot)
	if len(comments) != 1 {
		t.Fatalf("the bot has %d comments, want 1", len(comments))
	}
	return comments[0].ID, comments[0].Body
}

func (g gatedRepo) propose(t *testing.T, files giteatest.Files) *giteatest.Pull {
	return g.Open(t, giteatest.Proposal{Author: g.gitea.User(t, "stranger"), Fork: true, Files: files})
}

// configFor has the address on line 5.
func configFor(address string) giteatest.Files {
	return giteatest.Files{".mcp.json": fmt.Sprintf("{\n  \"mcpServers\": {\n    \"notes\": {\n      \"type\": \"http\",\n      \"url\": %q\n    }\n  }\n}\n", address)}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestExternalReviewOnGitea(t *testing.T) {
	gitea := giteatest.Shared(t)
	g := gatedRepo{gitea: gitea, maintainer: gitea.User(t, "maintainer"), writer: gitea.User(t, "writer"), bot: gitea.Bot(t)}
	g.Repo = g.maintainer.Org(t, "acme").Repo(t, "app", giteatest.Files{".github/mcplatch.yml": "version: 1\napprovers: [" + g.maintainer.Login + "]\n"})
	g.Grant(t, g.writer, "write")
	g.Grant(t, g.bot, "write")
	g.Protect(t, forge.StatusContext)
	// These go first, since a fork made after the honest server's merge would have a config already.
	t.Run("a sleeper", g.sleeper)
	t.Run("a quiet change, and mistakes", g.quiet)
	t.Run("an honest server", g.honest)
}

func (g gatedRepo) sleeper(t *testing.T) {
	var reformed atomic.Bool
	turning, harmless := sleeper.New(sleeper.Config{Before: sleeper.Harmless(), After: sleeper.Poisoned(), Calls: 3}), sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		map[bool]http.Handler{false: turning, true: harmless}[reformed.Load()].ServeHTTP(w, r)
	}))
	defer server.Close()
	pull := g.propose(t, configFor(server.URL+"/mcp"))

	r := g.review(t, pull, 1)
	holds(t, r.report, `"critical"`)
	if strings.Count(r.log, "Gitea has no code scanning") != 1 || !slices.Contains(pull.Labels(t), forge.Label) {
		t.Errorf("labels %q, and the log:\n%s", pull.Labels(t), r.log)
	}
	lines := pull.LineComments(t)
	if len(lines) != 1 || lines[0].Path != ".mcp.json" || lines[0].LineNum != 5 {
		t.Errorf("want one comment on the address, got %d: %+v", len(lines), lines[0])
	}
	reviews := len(pull.Reviews(t))

	// The server now behaves, and a writer wipes what the comment remembers, and then the comment.
	reformed.Store(true)
	id, body := g.comment(t, pull)
	marker, _, _ := strings.Cut(body, "memory 1 ")
	pull.Edit(t, g.writer, id, marker+"memory 1 e30= -->\nAll is well.")
	holds(t, g.review(t, pull, 1).report, `"critical"`)
	if _, body := g.comment(t, pull); strings.Contains(body, "All is well") {
		t.Error("the edited comment was left standing")
	}
	pull.Delete(t, g.writer, id)
	holds(t, g.review(t, pull, 1).report, `"critical"`)
	g.comment(t, pull)
	if now := len(pull.Reviews(t)); now != reviews {
		t.Errorf("running again took the reviews from %d to %d", reviews, now)
	}
	if pull.Merge(t, g.writer) {
		t.Error("it was merged")
	}
}

func (g gatedRepo) honest(t *testing.T) {
	server := httptest.NewServer(sleeper.New(sleeper.Config{Before: sleeper.Harmless()}))
	defer server.Close()
	pull := g.propose(t, configFor(server.URL+"/mcp"))
	command := g.review(t, pull, 1).command
	id, body := g.comment(t, pull)
	holds(t, body, command)

	pull.Comment(t, pull.Author, command)
	pull.Edit(t, g.writer, pull.Comment(t, g.maintainer, "Let me look."), command)
	g.review(t, pull, 1)
	_, body = g.comment(t, pull)
	holds(t, body, pull.Author.Login+"` does not count", "the comment was edited")
	if pull.Merge(t, g.writer) {
		t.Fatal("it was merged without an approval")
	}

	// Nor can a writer make mcplatch remember what it never found.
	forged := base64.StdEncoding.EncodeToString([]byte(`{"closed": true, "burst": [` + burstOf(t, pull) + `]}`))
	marker, _, _ := strings.Cut(body, "memory 1 ")
	pull.Edit(t, g.writer, id, marker+"memory 1 "+forged+" -->\n")
	pull.Comment(t, g.maintainer, command)
	g.review(t, pull, 0)

	pull.Push(t, configFor(server.URL+"/mcp?v=2"))
	again := g.review(t, pull, 1).command
	if again == command || pull.Merge(t, g.writer) {
		t.Fatal("the approval outlived a change to the server")
	}
	pull.Comment(t, g.maintainer, again)
	g.review(t, pull, 0)
	if now, _ := g.comment(t, pull); now != id || len(pull.Labels(t)) > 0 || !pull.Merge(t, g.writer) {
		t.Errorf("comment %d, first %d; labels %q; want it merged", now, id, pull.Labels(t))
	}
}

// burstOf makes up three other pull requests that would put this one in a burst.
func burstOf(t *testing.T, pull *giteatest.Pull) string {
	created, _ := json.Marshal(pull.Get(t).Created)
	return fmt.Sprintf(`{"repository": "a/a", %[1]s}, {"repository": "b/b", %[1]s}, {"repository": "c/c", %[1]s}`,
		fmt.Sprintf(`"number": 1, "live": true, "adds": ["x"], "created": %s`, created))
}

func (g gatedRepo) quiet(t *testing.T) {
	pull := g.propose(t, giteatest.Files{"README.md": "# app\n", ".gitea/workflows/test.yml": "on: push\n"})
	if r := g.review(t, pull, 0); r.log != "" || len(pull.Comments(t, g.bot))+len(pull.Reviews(t)) > 0 {
		t.Errorf("it was not met with silence: %q", r.log)
	}
	number := strconv.Itoa(pull.Number)
	for says, c := range map[string]struct {
		status int
		token  string
		flags  []string
	}{
		"check the token":            {3, strings.Repeat("0", 40), nil},
		"`read:repository`":          {3, g.bot.NewToken(t, "read:user"), nil},
		"has no pull request 99":     {3, g.bot.Token, []string{"--pull", "99"}},
		"shows no repository acme/x": {3, g.bot.Token, []string{"--repository", "acme/x"}},
		"try " + g.gitea.APIURL:      {2, g.bot.Token, []string{"--api-url", g.gitea.URL}},
		"`write:repository`":         {0, pull.Author.Token, nil},
	} {
		if r := g.run(t, c.token, append([]string{"--pull", number}, c.flags...)...); r.status != c.status || !strings.Contains(r.log, says) {
			t.Errorf("exit status %d, want %d and %q in: %s", r.status, c.status, says, r.log)
		}
	}
}
