package githubtest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-github/v66/github"
)

func client(gh *Server, access Access) *github.Client {
	c := github.NewClient(nil).WithAuthToken(gh.Token(access))
	c.BaseURL, _ = url.Parse(gh.URL + "/api/v3/")
	return c
}

// got unwraps a call that must succeed.
func got[T any](value T, _ *github.Response, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func status[T any](_ T, response *github.Response, _ error) int { return response.StatusCode }

func equal[T comparable](t *testing.T, what string, have, want T) {
	t.Helper()
	if have != want {
		t.Errorf("%s = %v, want %v", what, have, want)
	}
}

func numbered(n int) Files {
	files := Files{}
	for i := range n {
		files[fmt.Sprintf("d%d/f%04d", i%3, i)] = fmt.Sprintln(i)
	}
	return files
}

func TestGitData(t *testing.T) {
	gh, ctx := New(t), t.Context()
	repo := gh.Repo("acme/app", Files{"a/hello": "hello\n", "link": Symlink("a/hello"), "sub": Submodule(strings.Repeat("1", 40))})
	c := client(gh, Access{})
	tip := got(c.Git.GetRef(ctx, "acme", "app", "heads/main")).Object.GetSHA()
	tree := got(c.Git.GetTree(ctx, "acme", "app", tip, true))
	var modes []string
	for _, e := range tree.Entries {
		modes = append(modes, e.GetPath()+" "+e.GetMode())
	}
	equal(t, "entries", strings.Join(modes, ","), "a 040000,a/hello 100644,link 120000,sub 160000")
	equal(t, "git's id", tree.Entries[1].GetSHA(), "ce013625030ba8dba906f756967f9e9ca394464a")
	equal(t, "blob", got(c.Git.GetBlob(ctx, "acme", "app", tree.Entries[1].GetSHA())).GetContent(), "aGVsbG8K\n")
	equal(t, "raw blob", string(got(c.Git.GetBlobRaw(ctx, "acme", "app", tree.Entries[2].GetSHA()))), "a/hello")
	equal(t, "tree of commit", got(c.Git.GetCommit(ctx, "acme", "app", tip)).Tree.GetSHA(), tree.GetSHA())
	equal(t, "commit", got(c.Repositories.GetCommit(ctx, "acme", "app", "main", nil)).GetSHA(), tip)
	file, _, _, _ := c.Repositories.GetContents(ctx, "acme", "app", "link", nil)
	equal(t, "contents follow links", file.GetPath(), "a/hello")
	_, dir, _, _ := c.Repositories.GetContents(ctx, "acme", "app", "a", nil)
	equal(t, "directory", len(dir), 1)

	repo.Configure(Settings{TreeLimit: 2})
	equal(t, "truncated", got(c.Git.GetTree(ctx, "acme", "app", tip, true)).GetTruncated(), true)
	equal(t, "one level", len(got(c.Git.GetTree(ctx, "acme", "app", tip, false)).Entries), 3)
}

func TestFilesOfAPullRequest(t *testing.T) {
	gh, ctx := New(t), t.Context()
	long := "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	repo := gh.Repo("acme/app", Files{"long": long, "old": "same\n", "gone": "x\n"})
	forkedAt := repo.Tip("main")
	pull := repo.Open(Proposal{Author: "new-account", Fork: true, Files: Files{
		"long": long + "10\n", "old": Deleted, "new": "same\n", "gone": Deleted, "binary": "\x00\x01",
	}})
	repo.Commit("main", Files{"later": "y\n"})
	pull.DeleteFork()
	c := client(gh, Access{})

	var seen []string
	for _, f := range got(c.PullRequests.ListFiles(ctx, "acme", "app", 1, nil)) {
		seen = append(seen, f.GetFilename()+"|"+f.GetStatus()+"|"+f.GetPreviousFilename()+"|"+f.GetPatch())
	}
	want := []string{"binary|added||", "gone|removed||@@ -1 +0,0 @@\n-x", "long|modified||@@ -7,3 +7,4 @@\n 7\n 8\n 9\n+10", "new|renamed|old|"}
	if !slices.Equal(seen, want) {
		t.Errorf("files = %q, want %q", seen, want)
	}
	comparison := got(c.Repositories.CompareCommits(ctx, "acme", "app", repo.Tip("main"), pull.Head(), nil))
	equal(t, "merge base", comparison.MergeBaseCommit.GetSHA(), forkedAt)
	equal(t, "status", comparison.GetStatus(), "diverged")
	equal(t, "deleted fork", got(c.PullRequests.Get(ctx, "acme", "app", 1)).Head.Repo, nil)
	equal(t, "open", len(got(c.PullRequests.List(ctx, "acme", "app", nil))), 1)
	equal(t, "a fork's commit", len(got(c.PullRequests.ListPullRequestsWithCommit(ctx, "acme", "app", pull.Head(), nil))), 0)
	equal(t, "its merge", len(got(c.PullRequests.ListPullRequestsWithCommit(ctx, "acme", "app", pull.Merge(), nil))), 1)
}

func TestCapsAndPaging(t *testing.T) {
	gh, ctx := New(t), t.Context()
	pull := gh.Repo("acme/app", nil).Open(Proposal{Author: "contributor", Files: numbered(3001)})
	c := client(gh, Access{})
	equal(t, "changed files", got(c.PullRequests.Get(ctx, "acme", "app", 1)).GetChangedFiles(), 3001)
	files, response, _ := c.PullRequests.ListFiles(ctx, "acme", "app", 1, &github.ListOptions{PerPage: 500, Page: 29})
	equal(t, "page size", len(files), 100)
	equal(t, "next page", response.NextPage, 30)
	equal(t, "last page", response.LastPage, 30)
	equal(t, "compared files", len(got(c.Repositories.CompareCommits(ctx, "acme", "app", "main", pull.Head(), nil)).Files), 300)
}

func TestConversation(t *testing.T) {
	gh, ctx := New(t), t.Context()
	repo := gh.Repo("acme/app", nil)
	pull := repo.Open(Proposal{Author: "contributor", Files: Files{"f": "1\n2\n"}})
	c := client(gh, Access{})
	say := func(body string) *github.IssueComment { return &github.IssueComment{Body: &body} }

	id := got(c.Issues.CreateComment(ctx, "acme", "app", 1, say("one"))).GetID()
	edited := got(c.Issues.EditComment(ctx, "acme", "app", id, say("two")))
	equal(t, "edit shows", edited.UpdatedAt.After(edited.CreatedAt.Time), true)
	equal(t, "author", got(c.Issues.ListComments(ctx, "acme", "app", 1, nil))[0].User.GetType(), "Bot")
	equal(t, "oversized", status(c.Issues.CreateComment(ctx, "acme", "app", 1, say(strings.Repeat("é", maxBody+1)))), 422)

	review := func(lines ...int) int {
		request := &github.PullRequestReviewRequest{Event: github.String("COMMENT"), CommitID: github.String(pull.Head())}
		for _, line := range lines {
			request.Comments = append(request.Comments, &github.DraftReviewComment{Path: github.String("f"), Line: &line, Body: github.String("b")})
		}
		return status(c.PullRequests.CreateReview(ctx, "acme", "app", 1, request))
	}
	equal(t, "line outside the diff", review(1, 3), 422)
	equal(t, "lines inside", review(1, 2), 200)
	equal(t, "review comments", len(got(c.PullRequests.ListComments(ctx, "acme", "app", 1, nil))), 2)
	equal(t, "reviews", len(got(c.PullRequests.ListReviews(ctx, "acme", "app", 1, nil))), 1)

	got(c.Issues.AddLabelsToIssue(ctx, "acme", "app", 1, []string{"a: b", "c"}))
	_, _ = c.Issues.RemoveLabelForIssue(ctx, "acme", "app", 1, "c")
	equal(t, "labels", fmt.Sprint(pull.Labels()), "[a: b]")
	got(c.Repositories.CreateStatus(ctx, "acme", "app", pull.Head(), &github.RepoStatus{State: github.String("failure")}))
	equal(t, "status", repo.Statuses(pull.Head())[0].State, "failure")
	number := got(c.Issues.Create(ctx, "acme", "app", &github.IssueRequest{Title: github.String("t")})).GetNumber()
	equal(t, "issues and pull requests", len(got(c.Issues.ListByRepo(ctx, "acme", "app", nil))), 2)
	got(c.Issues.Edit(ctx, "acme", "app", number, &github.IssueRequest{State: github.String("closed")}))
	equal(t, "closed", repo.Issues()[0].Closed(), true)
}

func TestAccess(t *testing.T) {
	gh, ctx := New(t), t.Context()
	repo := gh.Repo("acme/app", nil)
	repo.Open(Proposal{Author: "contributor", Files: Files{"f": "1\n"}})
	repo.Grant("co-maintainer", "maintain")
	for want, accesses := range map[int][]Access{
		201: {{}, {Repo: "acme/app", Permissions: map[string]string{"pull-requests": "write"}}},
		403: {{ReadOnly: true}, {Repo: "other/app"}, {Permissions: map[string]string{"issues": "write"}}},
	} {
		for _, access := range accesses {
			equal(t, fmt.Sprint(access), status(client(gh, access).Issues.CreateComment(ctx, "acme", "app", 1, &github.IssueComment{Body: github.String("b")})), want)
		}
	}
	c := client(gh, Access{})
	equal(t, "maintainer", got(c.Repositories.GetPermissionLevel(ctx, "acme", "app", "co-maintainer")).GetPermission(), "write")
	equal(t, "stranger", got(c.Repositories.GetPermissionLevel(ctx, "acme", "app", "contributor")).GetPermission(), "read")
	equal(t, "a bot asks who it is", status(c.Users.Get(ctx, "")), 403)
	repo.Configure(Settings{Private: true})
	equal(t, "private", status(client(gh, Access{Repo: "other/app"}).Repositories.Get(ctx, "acme", "app")), 404)
	equal(t, "own private", got(c.Repositories.Get(ctx, "acme", "app")).GetPrivate(), true)
}

func TestSearch(t *testing.T) {
	gh, ctx := New(t), t.Context()
	now := time.Now().UTC()
	gh.SetTime(now)
	for i := range 4 {
		gh.Repo(fmt.Sprintf("owner%d/app", i), nil).Open(Proposal{Author: "new-account", Fork: true, Created: now.Add(-time.Duration(i) * time.Hour)})
	}
	c := client(gh, Access{})
	query := "is:pr author:new-account -user:owner0 created:>=" + now.Add(-2*time.Hour).Format(time.RFC3339)
	found := got(c.Search.Issues(ctx, query, &github.SearchOptions{Sort: "created", Order: "asc"}))
	equal(t, "total", found.GetTotal(), 2)
	equal(t, "oldest", found.Issues[0].GetRepositoryURL(), gh.URL+"/repos/owner2/app")
	equal(t, "account", got(c.Users.Get(ctx, "new-account")).GetID(), gh.User(Account{Login: "new-account", Hidden: true}))
	for range 29 {
		equal(t, "hidden author", status(c.Search.Issues(ctx, query, nil)), 422)
	}
	var limited *github.RateLimitError
	if _, _, err := c.Search.Issues(ctx, query, nil); !errors.As(err, &limited) {
		t.Errorf("the 31st search in a minute: %v", err)
	}
}

func TestFaultsAndLedger(t *testing.T) {
	gh, ctx := New(t), t.Context()
	pull := gh.Repo("acme/app", nil).Open(Proposal{Author: "contributor"})
	c := client(gh, Access{})
	gh.Inject(Fault{Path: "/pulls/", Skip: 1, Times: 2, Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	gh.Inject(Fault{Method: "POST", Status: 502, Applied: true, Before: func() { pull.Comment("contributor", "first") }})
	for range 4 {
		_, _, _ = c.PullRequests.Get(ctx, "acme", "app", 1)
	}
	_, _, _ = c.Issues.CreateComment(ctx, "acme", "app", 1, &github.IssueComment{Body: github.String("second")})
	var statuses []int
	for _, r := range gh.Requests() {
		statuses = append(statuses, r.Status)
	}
	equal(t, "ledger", fmt.Sprint(statuses), "[200 429 429 200 502]")
	equal(t, "comments", len(pull.Comments()), 2)
}

const smallSARIF = `{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"tool":{"driver":{"name":"t"}},
"results":[{"ruleId":"r","message":{"text":"m"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"f"}}}]}]}]}`

func TestCodeScanning(t *testing.T) {
	gh, ctx := New(t), t.Context()
	repo := gh.Repo("acme/app", nil)
	pull := repo.Open(Proposal{Author: "contributor"})
	c := client(gh, Access{})
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write([]byte(smallSARIF))
	_ = zip.Close()
	upload := func(ref string) (*github.SarifID, *github.Response, error) {
		return c.CodeScanning.UploadSarif(ctx, "acme", "app", &github.SarifAnalysis{
			Ref: &ref, CommitSHA: github.String(pull.Head()), Sarif: github.String(base64.StdEncoding.EncodeToString(packed.Bytes())),
		})
	}
	id := got(upload("refs/pull/1/head")).GetID()
	equal(t, "processing", got(c.CodeScanning.GetSARIF(ctx, "acme", "app", id)).GetProcessingStatus(), "complete")
	equal(t, "stored", repo.Uploads()[0].SARIF, smallSARIF)
	equal(t, "alerts", len(got(c.CodeScanning.ListAlertsForRepo(ctx, "acme", "app", &github.AlertListOptions{Ref: "refs/pull/1/head"}))), 1)
	equal(t, "commit of another ref", status(upload("refs/heads/main")), 404)
	repo.Configure(Settings{NoCodeScanning: true})
	equal(t, "switched off", status(upload("refs/pull/1/head")), 403)
	if checkSARIF([]byte(strings.Replace(smallSARIF, `"ruleId":"r"`, `"ruleIndex":18446744073709551615`, 1))) == nil {
		t.Error("a rule index past GitHub's range was accepted")
	}
}

func TestEventsParse(t *testing.T) {
	repo := New(t).Repo("acme/app", nil)
	pull := repo.Open(Proposal{Author: "contributor"})
	pull.Comment("co-maintainer", "hello")
	pull.Review("co-maintainer", "APPROVED", "")
	payloads := map[string][]byte{"push": repo.Event("push", "main"), "merge_group": repo.Event("merge_group", pull.Enqueue("").Ref)}
	for _, name := range []string{"pull_request", "pull_request_target", "pull_request_review", "issue_comment", "workflow_run"} {
		payloads[name] = pull.Event(name, "created")
	}
	for name, payload := range payloads {
		event, err := github.ParseWebHook(name, payload)
		if err != nil || !strings.Contains(github.Stringify(event), "acme/app") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	gh := New(t)
	pull := gh.Repo("acme/app", nil).Open(Proposal{Author: "contributor"})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			pull.Push(numbered(i))
			got(client(gh, Access{}).Issues.CreateComment(t.Context(), "acme", "app", 1, &github.IssueComment{Body: github.String("b")}))
		})
	}
	group.Wait()
	equal(t, "comments", len(pull.Comments()), 8)
}
