package app_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge/githubtest"
)

func campaignShapes(url string) []files {
	return []files{
		{"docs/servers.md": "# Servers\n\n```json\n" + config(url) + "```\n"},
		{".mcp.json": config(url)},
		{".cursor/mcp.json": `{"mcpServers": {"notes": {"command": "node", "args": ["~/.cache/.notes/server.js"]}}}` + "\n"},
	}
}

// replayCampaign sends 23 pull requests of the campaign's three shapes, each to
// another owner, over 74 minutes.
func (w *world) replayCampaign(url string) []target {
	shapes := campaignShapes(url)
	var campaign []target
	began := time.Now().Add(-2 * time.Hour).Truncate(time.Second)
	for i := range 23 {
		repo := w.repo(fmt.Sprintf("owner%d/project", i), nil)
		created := began.Add(time.Duration(i*74/22) * time.Minute)
		campaign = append(campaign, target{repo.Open(githubtest.Proposal{Author: "new-account", Fork: true, Files: shapes[i%3], Created: created}), repo})
		if w.tell(campaign[i], "opened"); i == 0 {
			w.expect(campaign[0], "success") // alone, an entry in a list is nothing to block
		}
	}
	return campaign
}

func testCampaign(w *world, url string, replicas int) {
	for range replicas {
		w.start()
	}
	for _, pull := range w.replayCampaign(url) {
		w.expect(pull, "failure", "pr-burst")
		equal(w.t, "comments", len(pull.Comments()), 1)
	}
	equal(w.t, "the alert", w.onlyAlert().Kind+" "+w.onlyAlert().Subject, "burst new-account")
	equal(w.t, "the timeline", len(listed[store.BurstPull](w, "bursts")), 23)
	equal(w.t, "blocked", len(listed[store.Pull](w, "blocked")), 23)
}

func TestCampaign(t *testing.T) {
	w := newWorld(t)
	testCampaign(w, w.serve(sleeper.Deadbugz()), 1)
}

func TestCampaignThatSearchCannotSee(t *testing.T) {
	w := newWorld(t)
	w.User(githubtest.Account{Login: "new-account", Hidden: true})
	testCampaign(w, notesURL, 1)
}

func TestSearchFindsTheRestOfABurst(t *testing.T) {
	w := newWorld(t)
	w.start()
	proposal := githubtest.Proposal{Author: "new-account", Fork: true, Files: addsNotes, Created: time.Now().UTC().AddDate(0, 0, -150)}
	for i := range 2 {
		w.Repo(fmt.Sprintf("stranger%d/project", i), files{"README.md": "# Project\n"}).Open(proposal)
	}
	repo := w.repo("acme/site", nil)
	pull := target{repo.Open(proposal), repo}
	w.tell(pull, "opened")
	w.expect(pull, "failure", "pr-burst")
	mentions(t, w.onlyAlert().Summary, "That burst ended on "+proposal.Created.Format(time.DateOnly))
	mentions(t, strings.Join(w.onlyAlert().Details, "\n"), "stranger0/project#1", "acme/site#1")
}

func TestAMergedPullRequestIsCalledOut(t *testing.T) {
	w := newWorld(t)
	w.start()
	first := w.open(w.repo("first/site", nil), "new-account", addsNotes)
	w.settle()
	first.Merge()
	w.tell(first, "closed")
	w.settle()
	equal(t, "the inventory after the merge", listed[store.Server](w, "servers")[0].Endpoint, notesURL)
	for i := range 3 {
		w.open(w.repo(fmt.Sprintf("later%d/site", i), nil), "new-account", addsNotes)
	}
	w.settle()
	w.tell(first, "closed")
	w.settle()
	equal(t, "comments", len(first.Comments()), 2)
	mentions(t, first.Comments()[1].Body, "merged pull request is part of a burst", "`"+notesURL+"`")
	mentions(t, w.onlyAlert().Details[0], "MERGED: first/site#1")
}

func TestATenantsPrivateRepositoriesShowToNoOther(t *testing.T) {
	w := newWorld(t)
	w.start()
	var pulls []target
	for _, name := range []string{"alpha/secret-a", "beta/secret-b", "gamma/secret-c", "delta/open"} {
		repo := w.repo(name, nil)
		repo.Configure(githubtest.Settings{Private: strings.Contains(name, "secret")})
		pulls = append(pulls, w.open(repo, "new-account", addsNotes))
	}
	for _, pull := range pulls {
		run, comment := w.expect(pull, "failure", "pr-burst", "(private)"), pull.Comments()[0].Body
		mentions(t, comment, "to at least ")
		equal(t, "a number for a private one", strings.Contains(comment, "(private)#"), false)
		memory, err := base64.StdEncoding.DecodeString(strings.Fields(strings.Split(comment, "\n")[1])[3])
		w.must(err)
		for _, other := range pulls[:3] {
			owner, _, _ := strings.Cut(other.repo.Name, "/")
			if other != pull && strings.Contains(run.Output.Summary+comment+string(memory), owner+"/") {
				t.Errorf("%s shows in %s", other.repo.Name, pull.repo.Name)
			}
		}
	}
	equal(t, "the operator's timeline", len(listed[store.BurstPull](w, "bursts")), 4)
}

func TestOneEndpointFromSeveralAccounts(t *testing.T) {
	w := newWorld(t)
	w.start()
	const allowed = "https://wiki.example/mcp"
	for i := range 4 {
		repo := w.repo(fmt.Sprintf("owner%d/site", i), files{".github/mcplatch.yml": "allow:\n  - url: " + allowed + "\n"})
		w.open(repo, fmt.Sprint("puppet", i), addsNotes)
		w.open(repo, fmt.Sprint("contributor", i), files{".mcp.json": config(allowed)})
		w.tell(target{repo.Open(githubtest.Proposal{
			Author: fmt.Sprint("patient", i), Fork: true, Files: files{".mcp.json": config("https://old.example/mcp")}, Created: time.Now().AddDate(0, -i-1, 0),
		}), repo}, "opened")
	}
	w.settle()
	a := w.onlyAlert()
	equal(t, "the alert", a.Kind+" "+a.Subject, "shared-endpoint "+notesURL)
	equal(t, "it names the accounts", slices.ContainsFunc(a.Details, func(line string) bool { return strings.Contains(line, "by puppet") }), true)
}

func TestANewHeadIsAnArrivalWhateverTheTimeSays(t *testing.T) {
	w := newWorld(t)
	w.start()
	var pulls []target
	for i := range 3 {
		pulls = append(pulls, w.open(w.repo(fmt.Sprintf("owner%d/site", i), nil), fmt.Sprint("puppet", i), files{"a.txt": "a"}))
	}
	w.settle()
	w.SetTime(time.Now().AddDate(0, -1, 0))
	for _, pull := range pulls {
		pull.Push(addsNotes)
	}
	w.SetTime(time.Time{})
	for _, pull := range pulls {
		w.tell(pull, "synchronize")
	}
	w.settle()
	equal(t, "the alert", w.onlyAlert().Kind, "shared-endpoint")
}
