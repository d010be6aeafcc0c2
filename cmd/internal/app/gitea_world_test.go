//go:build external && unix

package app_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"syscall"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/internal/giteatest"
	"mcplatch/internal/spareport"
)

const hookSecret = "the-webhook-secret"

// A teaWorld is the real Gitea, an organisation that a bot guards, and `serve` as a process.
type teaWorld struct {
	*world
	gitea                            *giteatest.Server
	bot, owner, maintainer, stranger *giteatest.User
	org                              *giteatest.Org
	listen, apiURL, alertURL         string
	serving                          *command
}

func newTeaWorld(t *testing.T) *teaWorld {
	w := &teaWorld{world: newWorld(t), gitea: giteatest.Shared(t)}
	w.bot, w.owner = w.gitea.Bot(t), w.gitea.User(t, "owner")
	w.maintainer, w.stranger = w.gitea.User(t, "maintainer"), w.gitea.User(t, "newcomer")
	w.org = w.owner.Org(t, "acme")
	w.org.Team(t, sdk.AccessModeWrite, w.bot, w.maintainer)
	free, err := spareport.Reserve()
	w.must(err)
	receiver := httptest.NewServer(http.HandlerFunc(w.receiveAlert))
	t.Cleanup(receiver.Close)
	w.listen, w.apiURL, w.alertURL = free.String(), w.gitea.APIURL, receiver.URL
	return w
}

func (w *teaWorld) hookURL() string { return "http://" + w.listen + "/webhook" }

// run starts `serve`, and does not wait for it.
func (w *teaWorld) run(token string, flags ...string) *command {
	environment := []string{
		"MCPLATCH_TOKEN=" + token, "MCPLATCH_LISTEN=" + w.listen, "MCPLATCH_DATABASE=" + w.config.Database, "MCPLATCH_ADMIN_TOKEN=" + adminToken,
		"MCPLATCH_ALERT_WEBHOOK_URL=" + w.alertURL, "MCPLATCH_ALERT_WEBHOOK_SECRET=" + alertSecret,
		"MCPLATCH_PROBE=" + w.config.Overrides.Probe, "MCPLATCH_ALLOW_HOST=" + strings.Join(w.config.Overrides.AllowHosts, ","),
	}
	c := startCommand(w.t, w.t.TempDir(), environment,
		append([]string{"serve", "--forge", "gitea", "--api-url", w.apiURL, "--webhook-secret", hookSecret}, flags...)...)
	w.t.Cleanup(func() {
		log := c.output.String()
		if token != "" && strings.Contains(log, token) || strings.Contains(log, hookSecret) {
			w.t.Error("the log holds a secret")
		}
		if w.t.Failed() {
			w.t.Log(log[max(len(log)-4000, 0):])
		}
	})
	return c
}

// up starts the bot, and waits until it has caught up.
func (w *teaWorld) up(flags ...string) {
	w.t.Helper()
	w.serving = w.run(w.bot.Token, flags...)
	w.replicas = []string{w.serving.address()}
	w.until("the catch-up runs", func() bool {
		_, metrics := w.get("/metrics", adminToken)
		return strings.Contains(metrics, `kind="catch-up",outcome="done"`)
	})
	w.settle()
}

func (w *teaWorld) down() {
	w.must(w.serving.cmd.Process.Signal(syscall.SIGTERM))
	status, _ := w.serving.wait()
	equal(w.t, "the exit status", status, 0)
}

// protected makes a repository whose main branch needs the bot's status.
func (w *teaWorld) protected(name string, content giteatest.Files) *giteatest.Repo {
	repo := w.org.Repo(w.t, name, content)
	repo.Protect(w.t, forge.StatusContext)
	return repo
}

func (w *teaWorld) propose(repo *giteatest.Repo, content giteatest.Files) *giteatest.Pull {
	return repo.Open(w.t, giteatest.Proposal{Author: w.stranger, Fork: true, Files: content})
}

// report returns the bot's comment, and fails if it has written two.
func (w *teaWorld) report(pull *giteatest.Pull) (body string) {
	w.t.Helper()
	for i, comment := range pull.Comments(w.t, w.bot) {
		if body = comment.Body; i > 0 {
			w.t.Fatalf("%s has a second comment:\n%s", pull.URL, body)
		}
	}
	return body
}

// shows waits for a status, and for phrases in the comment, which it returns.
func (w *teaWorld) shows(pull *giteatest.Pull, state sdk.StatusState, phrases ...string) (report string) {
	w.t.Helper()
	var status sdk.Status
	defer func() {
		if w.t.Failed() {
			w.t.Logf("%s shows %s (%s):\n%s", pull.URL, status.State, status.Description, report)
		}
	}()
	w.until(string(state)+" with "+strings.Join(phrases, ", "), func() bool {
		w.settle()
		status, report = pull.Status(w.t, forge.StatusContext), w.report(pull)
		for _, phrase := range phrases {
			if !strings.Contains(report+status.Description, phrase) {
				return false
			}
		}
		return status.State == state
	})
	w.settle()
	return report
}

func (w *teaWorld) commandIn(report string) string {
	w.t.Helper()
	command := regexp.MustCompile(`/mcplatch approve [0-9a-f]+`).FindString(report)
	if command == "" {
		w.t.Fatal("there is no command in:\n", report)
	}
	return command
}
