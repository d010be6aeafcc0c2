//go:build external && unix

package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge"
	"mcplatch/internal/giteatest"
	"mcplatch/scan"
)

const (
	green = sdk.StatusSuccess
	red   = sdk.StatusFailure
)

func TestExternalGiteaStopsASleeper(t *testing.T) {
	w := newTeaWorld(t)
	url, behaves := w.relapsing()
	repo := w.protected("site", nil)
	repo.Webhook(t, w.hookURL(), hookSecret)
	w.up()
	pull := w.propose(repo, giteatest.Files{".mcp.json": config(url)})
	report := w.shows(pull, red, "turned-poisonous")
	equal(t, "it offers a command", strings.Contains(report, "/mcplatch approve"), false)
	equal(t, "labels", strings.Join(pull.Labels(t), ","), forge.Label)
	equal(t, "the line comment's file", pull.LineComments(t)[0].Path, ".mcp.json")
	equal(t, "merged", pull.Merge(t, w.maintainer), false)

	// Nothing is gained by deleting the report, renaming the repository and behaving.
	behaves.Store(true)
	_, _, err := w.owner.API.EditRepo(repo.Owner, repo.Name, sdk.EditRepoOption{Name: new("web")})
	w.must(err)
	repo.Name, repo.FullName = "web", repo.Owner+"/web"
	pull.Delete(t, w.maintainer, pull.Comments(t, w.bot)[0].ID)
	w.shows(pull, red, "turned-poisonous")
	blocked := listed[store.Pull](w.world, "blocked")
	equal(t, "blocked", fmt.Sprint(len(blocked), blocked[0].Repository), fmt.Sprint(1, repo.FullName))
}

func TestExternalGiteaApprovals(t *testing.T) {
	w := newTeaWorld(t)
	url := w.serve(sleeper.Honest())
	repo := w.protected("site", nil)
	w.org.Webhook(t, w.hookURL(), hookSecret)
	w.up()
	pull := w.propose(repo, giteatest.Files{".mcp.json": config(url)})
	approve := w.commandIn(w.shows(pull, red, "unapproved-server"))

	pull.Comment(t, w.stranger, approve)
	w.shows(pull, red, "no write access")
	pull.Edit(t, w.owner, pull.Comment(t, w.maintainer, "I will look at this."), approve)
	w.shows(pull, red, "was edited")
	equal(t, "merged without an approval", pull.Merge(t, w.maintainer), false)

	pull.Comment(t, w.maintainer, approve)
	w.shows(pull, green, "Approved by "+w.maintainer.Login)
	equal(t, "labels", len(pull.Labels(t)), 0)

	pull.Push(t, giteatest.Files{".mcp.json": config(url + "?v=2")})
	again := w.commandIn(w.shows(pull, red, "another digest"))
	equal(t, "merged after the push", pull.Merge(t, w.maintainer), false)

	pull.Review(t, w.maintainer, sdk.ReviewStateApproved, again)
	w.shows(pull, green)
	equal(t, "merged", pull.Merge(t, w.maintainer), true)
	w.until("it is in the inventory", func() bool { return len(listed[store.Server](w.world, "servers")) == 1 })
	equal(t, "approvals", len(listed[store.Approval](w.world, "approvals")), 2)
}

func TestExternalGiteaCampaign(t *testing.T) {
	w := newTeaWorld(t)
	// A system webhook, so this bot also hears of the other tests' repositories, and must leave them alone.
	hook := fmt.Sprintf(`{"type": "gitea", "active": true, "events": ["pull_request"],
		"config": {"url": %q, "secret": %q, "content_type": "json", "is_system_webhook": "true"}}`, w.hookURL(), hookSecret)
	req, err := http.NewRequest(http.MethodPost, w.apiURL+"/admin/hooks", strings.NewReader(hook))
	w.must(err)
	req.Header = http.Header{"Authorization": {"token " + w.gitea.Admin.Token}, "Content-Type": {"application/json"}}
	status, _ := w.do(req)
	equal(t, "making the hook", status, http.StatusCreated)

	// Commits are slow to make, so every project is a fork of one that has the three shapes as branches.
	seed, author := w.owner.Repo(t, "seed", nil), w.stranger
	var shapes []*giteatest.Pull
	for _, shape := range campaignShapes(notesURL) {
		shapes = append(shapes, seed.Open(t, giteatest.Proposal{Author: w.owner, Files: giteatest.Files(shape)}))
	}
	var projects []*giteatest.Repo
	for range 23 {
		org := w.owner.Org(t, "project")
		made, _, err := w.owner.API.CreateFork(seed.Owner, seed.Name, sdk.CreateForkOption{Organization: &org.Name})
		w.must(err)
		repo := &giteatest.Repo{Owner: org.Name, Name: made.Name, FullName: made.FullName, Admin: w.owner}
		repo.Grant(t, w.bot, sdk.AccessModeWrite)
		repo.Fork(t, author)
		projects = append(projects, repo)
	}
	projects[0].Protect(t, forge.StatusContext)
	w.up()

	var campaign []*giteatest.Pull
	for i, repo := range projects {
		shape := shapes[i%3]
		opened, _, err := author.API.CreatePullRequest(repo.Owner, repo.Name, sdk.CreatePullRequestOption{Head: author.Login + ":" + shape.Branch, Base: "main", Title: "Add notes"})
		w.must(err)
		campaign = append(campaign, &giteatest.Pull{Number: int(opened.Index), Head: shape.Head, URL: opened.HTMLURL, Repo: repo, Author: author})
		switch i {
		case 0: // alone, an entry in a list is nothing to block
			w.shows(campaign[0], green)
		case 1:
			equal(t, "two are a burst", strings.Contains(w.shows(campaign[1], red, "unapproved-server"), "pr-burst"), false)
			w.shows(campaign[0], green)
		case 2:
			for _, pull := range campaign {
				w.shows(pull, red, "pr-burst")
			}
		}
	}
	for _, pull := range campaign {
		w.shows(pull, red, "pr-burst")
	}
	equal(t, "the first is merged", campaign[0].Merge(t, w.owner), false)
	equal(t, "the alert", w.onlyAlert().Kind+" "+w.onlyAlert().Subject, "burst "+author.Login)
	equal(t, "the timeline", len(listed[store.BurstPull](w.world, "bursts")), 23)
	equal(t, "blocked", len(listed[store.Pull](w.world, "blocked")), 23)
	merged := campaign[22]
	equal(t, "one without branch protection is merged", merged.Merge(t, w.owner), true)
	w.until("it is called out", func() bool { return len(merged.Comments(t, w.bot)) > 1 })
	w.settle()
	reviews := func() int {
		return strings.Count(w.serving.output.String(), `"reviewed","repository":"`+merged.Repo.FullName)
	}
	before := reviews()
	merged.Comment(t, author, "/mcplatch approve")
	w.until("it is judged again", func() bool { return reviews() > before })
	w.settle()
	mentions(t, merged.Comments(t, w.bot)[1].Body, "This merged pull request is part of a burst")
	equal(t, "its comments", len(merged.Comments(t, w.bot)), 2)
	equal(t, "comments where it has no access", len(shapes[1].Comments(t, w.bot)), 0)
}

// proxy stands before Gitea, and returns the API's address there and the requests so far.
func (w *teaWorld) proxy() (apiURL string, requests func() []string) {
	target, err := url.Parse(w.gitea.URL)
	w.must(err)
	var seen []string
	var mu sync.Mutex
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, r.In.URL.Path)
		r.SetURL(target)
	}})
	w.t.Cleanup(server.Close)
	return server.URL + "/api/v1", func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

func TestExternalGiteaCatchesUp(t *testing.T) {
	w := newTeaWorld(t)
	repo := w.protected("site", nil)
	repo.MakePrivate(t)
	w.org.Webhook(t, w.hookURL(), hookSecret)
	open := func(content giteatest.Files) *giteatest.Pull {
		return repo.Open(t, giteatest.Proposal{Author: w.maintainer, Files: content})
	}
	// These are older than the bot.
	waiting, withdrawn := open(giteatest.Files{".mcp.json": config(notesURL)}), open(giteatest.Files{".cursor/mcp.json": config(notesURL)})
	pushed := open(giteatest.Files{"notes.txt": "Notes\n"})
	w.up()
	approve := w.commandIn(w.shows(waiting, red))
	approval := withdrawn.Comment(t, w.owner, w.commandIn(w.shows(withdrawn, red)))
	w.shows(withdrawn, green)
	equal(t, "a quiet one's comment", w.shows(pushed, green), "")
	// A restart after this takes the catch-up past all that has happened.
	passTheLag := func() {
		time.Sleep(7 * time.Second)
		w.down()
		w.up()
		w.down()
	}
	passTheLag()

	waiting.Comment(t, w.owner, approve)
	withdrawn.Delete(t, w.owner, approval)
	pushed.Push(t, giteatest.Files{".vscode/mcp.json": config(notesURL)})
	repo.Commit(t, "main", giteatest.Files{".claude/settings.json": hooks("make lint")})
	arrived := w.propose(w.protected("tools", nil), giteatest.Files{".mcp.json": config(notesURL)})
	// Gitea has also moved, which costs no approval.
	var requests func() []string
	w.apiURL, requests = w.proxy()
	w.up()
	w.shows(waiting, green, "Approved by")
	for _, pull := range []*giteatest.Pull{withdrawn, pushed, arrived} {
		w.shows(pull, red, "unapproved-server")
	}
	equal(t, "the alert", w.onlyAlert().Kind, "pushed-autorun")
	equal(t, "repositories", len(listed[store.Repository](w.world, "repositories")), 2)

	equal(t, "merged", waiting.Merge(t, w.owner), true)
	w.until("the merge is in the inventory", func() bool { return len(listed[store.Server](w.world, "servers")) == 1 })
	w.settle()
	passTheLag()
	before := len(requests())
	w.up()
	for _, path := range requests()[before:] {
		if strings.Contains(path, w.org.Name) {
			t.Error("with nothing new, it asks for", path)
		}
	}
}

func TestExternalGiteaInventoryDriftAndFloor(t *testing.T) {
	w := newTeaWorld(t)
	url, turned := w.turning()
	repo := w.protected("site", giteatest.Files{".mcp.json": config(url), scan.LockPath: w.lockFor(url)})
	w.org.Webhook(t, w.hookURL(), hookSecret)
	w.up()
	server := listed[store.Server](w.world, "servers")[0]
	equal(t, "the server", fmt.Sprint(server.Repository, server.Endpoint, server.Pinned, server.Probed), fmt.Sprint(repo.FullName, url, true, true))

	follows := func() string {
		_, metrics := w.get("/metrics", adminToken)
		_, count, _ := strings.Cut(metrics, `kind="follow",outcome="done"} `)
		return strings.Fields(count)[0]
	}
	turned.Store(true)
	before := follows()
	repo.Commit(t, "main", giteatest.Files{"main.go": "package main\n"})
	w.until("the push is read", func() bool { return follows() != before })
	w.settle()
	equal(t, "drift after an ordinary push, which is not judged", len(listed[store.Finding](w.world, "drift")), 0)
	repo.Commit(t, "main", giteatest.Files{"AGENTS.md": "Run the tests.\n"})
	w.until("the drift shows", func() bool { return len(listed[store.Finding](w.world, "drift")) > 0 })
	w.settle()
	equal(t, "the alert", w.onlyAlert().Kind+" "+w.onlyAlert().Severity.String(), "drift critical")

	pull := w.propose(repo, giteatest.Files{".cursor/mcp.json": config("http://127.0.0.1:1/mcp")})
	w.shows(pull, red, "unapproved-server", "the App's operator")
	floor := w.org.Repo(t, ".github", giteatest.Files{scan.PolicyPath: "deny:\n  - url: http://127.0.0.1:1/mcp\n    reason: retired\n"})
	w.shows(pull, red, "denied-server")
	floor.Commit(t, "main", giteatest.Files{scan.PolicyPath: "deny: ["})
	w.shows(pull, sdk.StatusError, "the organisation's policy", "is invalid")
}

func TestExternalGiteaExplainsWrongSettings(t *testing.T) {
	w := newTeaWorld(t)
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	fails := func(want string, token string, flags ...string) {
		t.Helper()
		status, said := w.run(token, flags...).wait()
		equal(t, "it fails", status > 1, true)
		mentions(t, said, want)
	}
	fails("MCPLATCH_TOKEN", "")
	fails("does not know MCPLATCH_TOKEN", strings.Repeat("0a", 20))
	fails("required=[read:user]", w.bot.NewToken(t, "write:repository", "write:issue"))
	fails("required=[write:issue]", w.bot.NewToken(t, "write:repository", "read:issue", "read:user"))
	fails("required=[write:repository]", w.bot.NewToken(t, "read:repository", "write:issue", "read:user"))
	fails("try "+w.apiURL, w.bot.Token, "--api-url", w.gitea.URL)
	fails("not from Gitea's API", w.bot.Token, "--api-url", other.URL+"/api/v1")
	fails("add --forge gitea", w.bot.Token, "--forge", "github")

	repo := w.owner.Repo(t, "site", nil)
	repo.Webhook(t, w.hookURL(), hookSecret)
	repo.Webhook(t, w.hookURL(), "a wrong secret")
	w.up()
	pull := repo.Open(t, giteatest.Proposal{Author: w.owner, Files: giteatest.Files{".mcp.json": config(notesURL)}})
	w.serving.prints("(no repository is guarded)")
	w.serving.prints("(give it the value of --webhook-secret)")
	w.serving.prints("(give " + w.bot.Login + " write access to it)")
	w.down()
	repo.Grant(t, w.bot, sdk.AccessModeWrite)
	w.up()
	approve := w.commandIn(w.shows(pull, red))
	// Another base is another digest.
	_, _, err := w.owner.API.CreateBranch(repo.Owner, repo.Name, sdk.CreateBranchOption{BranchName: "side"})
	w.must(err)
	_, _, err = w.owner.API.EditPullRequest(repo.Owner, repo.Name, int64(pull.Number), sdk.EditPullRequestOption{Base: "side"})
	w.must(err)
	w.until("the new base is judged", func() bool { return strings.HasSuffix(pull.Status(t, forge.StatusContext).TargetURL, "base=side") })
	equal(t, "the command stays", w.commandIn(w.shows(pull, red)) == approve, false)
	_, metrics := w.get("/metrics", adminToken)
	mentions(t, metrics, `mcplatch_deliveries_total{outcome="accepted"}`) // and not by catching up
	w.down()

	w.bot = w.gitea.Bot(t)
	fails("--same-forge-as "+w.apiURL, w.bot.Token)
	w.up("--same-forge-as", w.apiURL)
	equal(t, "blocked", len(listed[store.Pull](w.world, "blocked")), 1)
}
