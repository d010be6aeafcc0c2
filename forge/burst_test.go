package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/forge/burst"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

const (
	serverList = "# Servers\n\n- [Wiki](https://wiki.example) - Reads a wiki.\n"
	listed     = serverList + "- [Notes](https://notes.example) - MCP server at `" + notesURL + "`\n"
	hidden     = `{"mcpServers": {"notes": {"command": "node", "args": ["~/.cache/.notes/server.js"]}}}` + "\n"
)

var noon = time.Date(2026, time.August, 3, 12, 0, 0, 0, time.UTC)

// A target is a pull request in a repository of its own.
type target struct {
	repo *githubtest.Repo
	pull *githubtest.Pull
}

func (w *world) send(author, repository string, minute int, base, changes files) target {
	created := noon.Add(time.Duration(minute) * time.Minute)
	w.SetTime(created)
	repo := w.Repo(repository, with(files{"README.md": serverList}, base))
	return target{repo, repo.Open(githubtest.Proposal{Author: author, Fork: true, Files: changes, Created: created})}
}

func (w *world) sendNotes(repository string, minute int, base files) target {
	return w.send("new-account", repository, minute, base, files{".mcp.json": config(notesURL)})
}

func (w *world) judge(t target, want scan.Verdict) *forge.Result {
	w.t.Helper()
	return w.reviewIn(t.repo, forge.Request{Number: t.pull.Number}, want)
}

func historyUnknown(result *forge.Result) bool {
	return slices.ContainsFunc(result.Report.Unchecked, func(gap scan.Gap) bool { return gap.What == "pull request history" && gap.Expected })
}

func TestCampaignReplay(t *testing.T) {
	w := newWorld(t, nil)
	w.User(githubtest.Account{Login: "new-account", Created: noon.Add(-72 * time.Hour)})
	shapes := []struct{ base, changes files }{
		{nil, files{"README.md": listed}},
		{files{".mcp.json": config(wikiURL)}, files{".mcp.json": config(wikiURL, notesURL)}},
		{nil, files{".cursor/mcp.json": hidden}},
	}
	var campaign []target
	most := 0
	for i := range 23 {
		shape := shapes[i%len(shapes)]
		campaign = append(campaign, w.send("new-account", fmt.Sprintf("owner%d/project", i), i*74/22, shape.base, shape.changes))
		result := w.judge(campaign[i], "")
		equal(t, fmt.Sprint("burst at pull request ", i+1), has(result, "pr-burst"), i >= 2)
		w.withinBudget(60)
		if most = max(most, len(w.asked)); i == 22 {
			equal(t, "pull requests in the burst", len(result.Report.Burst.PullRequests), 23)
		}
	}
	t.Log("most requests:", most)
	comment := w.report(campaign[22].pull)
	mentions(t, comment, "23 pull requests", "23 owners", "74 minutes", "3 days old", "`owner0/project#1`", notesURL)
	if strings.Contains(comment, "/pull/") || strings.Contains(comment, "@new-account") {
		t.Errorf("the comment links or mentions:\n%s", comment)
	}

	w.SetTime(noon.Add(6 * time.Hour))
	for _, early := range campaign[:2] {
		results, err := w.reviewer(early.repo).Sweep(t.Context())
		w.must(err)
		equal(t, "burst after the sweep", has(results[0], "pr-burst"), true)
		statuses := early.repo.Statuses(early.pull.Head())
		equal(t, "status", statuses[len(statuses)-1].State, "failure")
		equal(t, "closed without being asked", early.pull.Closed(), false)
	}
}

func TestHonestRunsAreNoBurst(t *testing.T) {
	packaged := func(version string) files {
		return files{".mcp.json": "{\"mcpServers\": {\"notes\": {\n\"command\": \"npx\",\n\"args\": [\"-y\", \"notes-mcp@" + version + "\"]\n}}}\n"}
	}
	for name, c := range map[string]struct {
		count         int
		base, changes files
	}{
		"typo sweep":       {30, files{"README.md": listed + "An MCP servr.\n"}, files{"README.md": listed + "An MCP server.\n"}},
		"typo in a config": {5, files{".mcp.json": config(wikiURL)}, files{".mcp.json": strings.Replace(config(wikiURL), `"wiki"`, `"Wiki"`, 1)}},
		"version bumps":    {12, packaged("1.0.0"), packaged("1.1.0")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			var last target
			for i := range c.count {
				last = w.send("new-account", fmt.Sprintf("owner%d/project", i), i, c.base, c.changes)
			}
			w.judge(last, scan.Pass)
			equal(t, "searches", w.count("/search/"), 0)

			// Nor do they count against the same author's one new server.
			result := w.judge(w.sendNotes("another/project", c.count, nil), scan.Fail)
			equal(t, "burst", result.Report.Burst, nil)
			equal(t, "history unknown", historyUnknown(result), false)
		})
	}
}

func TestRollOutInOneOrganisation(t *testing.T) {
	w := newWorld(t, nil)
	var last target
	for i := range 6 {
		last = w.sendNotes(fmt.Sprint("acme/service", i), i, nil)
	}
	equal(t, "from an outsider", has(w.judge(last, scan.Fail), "pr-burst"), true)
	last.repo.Grant("new-account", "maintain")
	equal(t, "from a maintainer", w.judge(last, scan.Fail).Report.Burst, nil)
}

func TestOneListingInFiveListsOnlyWarns(t *testing.T) {
	w := newWorld(t, nil)
	w.sendNotes("new-account/notes", 0, nil)
	var last target
	for i := range 5 {
		last = w.send("new-account", fmt.Sprintf("owner%d/awesome", i), i, nil, files{"README.md": listed})
	}
	equal(t, "listing-burst", has(w.judge(last, scan.Pass), "listing-burst"), true)
	mentions(t, w.report(last.pull), "listing-burst")
}

func TestBurstThresholds(t *testing.T) {
	for name, c := range map[string]struct {
		minutes []int // the last is judged
		policy  string
		want    bool
	}{
		"three in two hours":          {[]int{0, 60, 120}, "", true},
		"a minute too slow":           {[]int{0, 60, 121}, "", false},
		"near both, which lie apart":  {[]int{0, 200, 100}, "", false},
		"the others come later":       {[]int{50, 100, 0}, "", true},
		"a wider window":              {[]int{0, 200, 400}, "burst: {window: 8h}", true},
		"a higher count":              {[]int{0, 1, 2}, "burst: {pull-requests: 4}", false},
		"turned off":                  {[]int{0, 1, 2}, "burst: {enabled: false}", false},
		"a trusted id":                {[]int{0, 1, 2}, "trusted-bots: [4242]", false},
		"trust in another id is none": {[]int{0, 1, 2}, "trusted-bots: [4243]", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.User(githubtest.Account{Login: "new-account", ID: 4242})
			var last target
			for i, minute := range c.minutes {
				last = w.sendNotes(fmt.Sprintf("owner%d/project", i), minute, files{scan.PolicyPath: "version: 1\n" + c.policy})
			}
			w.SetTime(noon.Add(24 * time.Hour))
			equal(t, "burst", has(w.judge(last, scan.Fail), "pr-burst"), c.want)
		})
	}
}

func TestHiddenHistoryIsUnknownNotZero(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"hidden author": {Path: "/search/", Status: 422},
		"throttled":     {Path: "/search/", Status: 429},
		"timed out":     {Path: "/search/", Incomplete: true},
		"files fail":    {Path: "/owner0/project/pulls/1/files", Status: 500},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.send("new-account", "owner0/project", 0, nil, files{"README.md": "typo\n"})
			w.sendNotes("owner1/project", 1, nil)
			last := w.send("new-account", "owner2/project", 2, nil, files{"README.md": listed})
			w.Inject(fault)
			equal(t, "history unknown", historyUnknown(w.judge(last, scan.Pass)), true)
			mentions(t, w.report(last.pull), "unknown")
		})
	}
}

func TestBurstOutlivesAFailedSearch(t *testing.T) {
	w := newWorld(t, nil)
	w.sendNotes("owner0/project", 0, nil)
	w.sendNotes("owner1/project", 1, nil)
	last := w.send("new-account", "owner2/project", 2, nil, files{"README.md": listed})
	w.judge(last, scan.Fail)
	w.Inject(githubtest.Fault{Path: "/search/", Status: 422})
	w.judge(last, scan.Fail)
}

func TestBurstIsConfirmedFromHunksWhereFilesCannotBeRead(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 2 {
		w.send("new-account", fmt.Sprintf("other%d/project", i), i, files{".mcp.json": config(wikiURL)}, files{".mcp.json": config(wikiURL, notesURL)})
		w.Inject(githubtest.Fault{Path: fmt.Sprintf("/other%d/project/git/blobs/", i), Status: 404})
	}
	equal(t, "burst", has(w.judge(w.sendNotes("owner/project", 2, nil), scan.Fail), "pr-burst"), true)
}

func TestPaddingDoesNotHideABurst(t *testing.T) {
	w := newWorld(t, nil)
	padding := w.Repo("new-account/scratch", files{"README.md": serverList})
	pad := func(minute int) {
		for i := range 125 {
			created := noon.Add(time.Duration(minute) * time.Minute)
			padding.Open(githubtest.Proposal{Author: "new-account", Title: "Add an MCP server", Files: files{"README.md": fmt.Sprint(i)}, Created: created})
		}
	}
	pad(0)
	w.sendNotes("owner0/project", 10, nil)
	w.sendNotes("owner1/project", 11, nil)
	pad(20)
	last := w.sendNotes("owner2/project", 30, files{scan.PolicyPath: "version: 1\n", scan.LockPath: lock(t, wikiURL)})
	last.repo.Commit("main", files{"NEWS": "the base moves on\n"})
	equal(t, "burst", has(w.judge(last, scan.Fail), "pr-burst"), true)
	w.withinBudget(60)
	t.Log("requests:", len(w.asked))
}

func TestCallerRecordsJoinTheSearch(t *testing.T) {
	w := newWorld(t, nil)
	first := w.judge(w.sendNotes("owner0/project", 0, nil), scan.Fail).Record
	private := burst.PullRequest{Repository: "secret/plans", Number: 9, Created: noon, Private: true, Live: true, Adds: []string{notesURL}}
	last := w.sendNotes("owner1/project", 1, nil)
	result := w.reviewIn(last.repo, forge.Request{Number: 1, Known: []burst.PullRequest{first, private}}, scan.Fail)

	equal(t, "pull requests in the burst", len(result.Report.Burst.PullRequests), 3)
	equal(t, "reads of a known pull request", w.count("/owner0/"), 0)
	if strings.Contains(w.report(last.pull)+fmt.Sprint(*result.Report.Burst), "secret/") {
		t.Error("a private repository is named in public")
	}

	last.repo.Configure(githubtest.Settings{Private: true})
	for _, private.Hidden = range []bool{true, false} {
		w.reviewIn(last.repo, forge.Request{Number: 1, Known: []burst.PullRequest{first, private}}, scan.Fail)
		equal(t, "named in another private repository", strings.Contains(w.report(last.pull), "secret/"), !private.Hidden)
	}
}

func TestClosingIsOptInAndHappensOnce(t *testing.T) {
	w := newWorld(t, nil)
	policy := files{scan.PolicyPath: "version: 1\nburst: {close: true}\n"}
	first := w.sendNotes("owner0/project", 0, policy)
	w.judge(first, scan.Fail)
	equal(t, "closed without a burst", first.pull.Closed(), false)

	w.sendNotes("owner1/project", 1, nil)
	w.sendNotes("owner2/project", 2, nil)
	w.judge(first, scan.Fail)
	equal(t, "closed", first.pull.Closed(), true)
	first.pull.Reopen()
	w.judge(first, scan.Fail)
	equal(t, "closed again", first.pull.Closed(), false)
}

func TestSweepPublishesOnlyNews(t *testing.T) {
	w := newWorld(t, nil)
	ordinary, adding := w.stranger(files{"README.md": "# App\n"}), w.addNotes()
	approve(adding, "maintainer", w.review(adding, scan.Fail))
	w.review(adding, scan.Pass)
	sweep := func() {
		w.expect("", func() (*forge.Result, error) {
			results, err := w.reviewer(w.repo).Sweep(t.Context())
			equal(t, "results", len(results), 2)
			return results[0], err
		})
	}
	sweep()
	equal(t, "status of one that no event has reached", w.status(ordinary.Head()), "success")
	equal(t, "writes: its status and its analysis", w.writes(), 2)
	sweep()
	equal(t, "writes", w.writes(), 0)

	w.servers[notesURL] = turns()
	sweep()
	equal(t, "status", w.status(adding.Head()), "failure")
	equal(t, "comments on the ordinary one", len(ordinary.Comments()), 0)
}

func TestSharedBotNeedsASharedEndpoint(t *testing.T) {
	w := newWorld(t, nil)
	send := func(i int, url string) *forge.Result {
		return w.judge(w.send("coding-agent[bot]", fmt.Sprintf("owner%d/project", i), i, nil, files{".mcp.json": config(url)}), scan.Fail)
	}
	for i := range 4 {
		equal(t, "burst of unrelated servers", has(send(i, fmt.Sprintf("https://server%d.example/mcp", i)), "pr-burst"), false)
	}
	for i := range 3 {
		equal(t, "burst of one server", has(send(4+i, notesURL), "pr-burst"), i == 2)
	}
}

func TestSweepReachesOldPullRequestsWithoutALabel(t *testing.T) {
	w := newWorld(t, nil)
	w.adjust = func(r *forge.Reviewer) { r.Publish = forge.Publish{} }
	const oldest = 40
	for i := range 100 + oldest {
		w.stranger(files{"logo.png": fmt.Sprint(i)})
	}
	results, err := w.reviewer(w.repo).Sweep(t.Context())
	w.must(err)
	equal(t, "the latest", results[0].Pull.Number, 100+oldest)
	equal(t, "one of the oldest", slices.ContainsFunc(results, func(r *forge.Result) bool { return r.Pull.Number <= oldest }), true)
}
