package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// Every request of a review fails in turn, in each way.
func TestNoFaultPassesOrDoubles(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"one 502":       {Status: 502, Times: 1},
		"a lost answer": {Status: 502, Times: 1, Applied: true},
		"an outage":     {Status: 503},
		"one 404":       {Status: 404, Times: 1},
		"one 403":       {Status: 403, Times: 1},
		"a rate limit":  {Status: 429, Times: 1},
		"an empty 200":  {Status: 200, Times: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{scan.PolicyPath: "version: 1\nburst: {enabled: false}\n"})
			w.review(w.addNotes(), scan.Fail)
			for fault.Skip = range len(w.asked) {
				pull := w.addNotes()
				remove := w.Inject(fault)
				if result := w.review(pull, ""); result.Report.Verdict == scan.Pass || w.status(pull.Head()) == "success" {
					t.Errorf("passed when request %d failed: %v", fault.Skip+1, paths(w.asked))
				}
				remove()
				w.review(pull, scan.Fail)
				w.report(pull)
				equal(t, "review comments", len(pull.ReviewComments()), 1)
			}
		})
	}
}

func TestWritesAreRepeatedOnlyIfTheyDidNotHappen(t *testing.T) {
	for _, applied := range []bool{false, true} {
		t.Run(fmt.Sprint("applied=", applied), func(t *testing.T) {
			w := newWorld(t, nil)
			pull := w.addNotes()
			for _, path := range []string{"/comments", "/reviews"} {
				w.Inject(githubtest.Fault{Method: http.MethodPost, Path: path, Status: 502, Times: 1, Applied: applied})
			}
			equal(t, "fault", w.review(pull, scan.Fail).Fault, nil)
			w.report(pull)
			equal(t, "review comments", len(pull.ReviewComments()), 1)
		})
	}
}

func TestShortTroubleIsWaitedOut(t *testing.T) {
	w := newWorld(t, nil)
	w.wait = time.Minute
	w.Inject(githubtest.Fault{Path: "/git/trees/", Status: 403, Times: 1, Header: http.Header{"Retry-After": {"1"}}})
	w.Inject(githubtest.Fault{Path: "/git/blobs/", Status: 500, Times: 1})
	w.adjust = func(r *forge.Reviewer) { r.Publish.SARIF = false }
	equal(t, "fault", w.review(w.addNotes(), scan.Fail).Fault, nil)
}

func TestLongRateLimitEndsTheReviewAtOnce(t *testing.T) {
	w := newWorld(t, nil)
	w.wait = time.Minute
	w.Inject(githubtest.Fault{Path: "/git/trees/", Status: 429, Header: http.Header{"Retry-After": {"3600"}}})
	limit, ok := errors.AsType[*forge.LimitError](w.review(w.addNotes(), scan.Incomplete).Fault)
	if !ok || time.Until(limit.Until) < 59*time.Minute {
		t.Errorf("the fault does not say when to try again: %v", limit)
	}
	// The comparison is asked for at the same time as the tree, so it may arrive on either side of it.
	inTurn := slices.DeleteFunc(w.asked, func(r githubtest.Request) bool { return strings.Contains(r.Path, "/compare/") })
	equal(t, "status of the last request", inTurn[len(inTurn)-1].Status, 429)
}

func TestFailedReadKeepsTheEarlierReport(t *testing.T) {
	w := newWorld(t, nil)
	w.servers[notesURL] = turns()
	pull := w.addNotes()
	w.review(pull, scan.Fail)
	before := w.report(pull)

	w.Inject(githubtest.Fault{Path: "/git/blobs/", Status: 500})
	w.review(pull, scan.Incomplete)
	equal(t, "report", w.report(pull), before)
	equal(t, "status", w.status(pull.Head()), "error")
	equal(t, "uploads", len(w.repo.Uploads()), 1)
}

func TestUnreadCommentsCouldHideACriticalFinding(t *testing.T) {
	w := newWorld(t, files{scan.LockPath: lock(t, notesURL)})
	pull := w.addNotes()
	w.review(pull, scan.Pass)
	w.Inject(githubtest.Fault{Method: http.MethodGet, Path: "/issues/1/comments", Status: 500})
	w.review(pull, scan.Incomplete)
}

func manyFiles(n int) files {
	many := files{}
	for i := range n {
		many[fmt.Sprintf("lib/d%d/f%d.py", i%10, i)] = fmt.Sprintf("x = %d\n", i)
	}
	return many
}

func TestServerBeyondThreeThousandFiles(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.stranger(with(manyFiles(3800), files{"zz/.cursor/mcp.json": config(notesURL)}))
	equal(t, "gaps", len(w.review(pull, scan.Fail).Report.Unchecked), 0)
	w.withinBudget(60)

	// With neither hunks nor an archive, the config is still read and the rest is owned up to.
	w.Inject(githubtest.Fault{Path: "/tarball/", Status: 500})
	w.Inject(githubtest.Fault{Path: "/files", Status: 500})
	report := w.review(pull, scan.Fail).Report
	mentions(t, fmt.Sprint(report.Unchecked), "too many to read")
	equal(t, "digest", report.Digest, "")
}

func TestTruncatedTreeIsWalked(t *testing.T) {
	w := newWorld(t, manyFiles(100))
	w.repo.Configure(githubtest.Settings{TreeLimit: 20})
	// A new link is a change that the comparison does not show in full, so the head is listed too.
	w.review(w.stranger(files{"zz/.cursor/mcp.json": config(notesURL), "link": githubtest.Symlink("zz")}), scan.Fail)
	equal(t, "tree requests, with unchanged directories listed once", w.count("/git/trees/"), 17)

	w.repo.Configure(githubtest.Settings{TreeLimit: 1})
	wide := files{}
	for i := range 310 {
		wide[fmt.Sprintf("d%d/f", i)] = fmt.Sprint(i)
	}
	w.review(w.stranger(wide), scan.Incomplete)
}

func TestPushDuringTheRun(t *testing.T) {
	w := newWorld(t, files{scan.LockPath: lock(t, notesURL)})
	pull := w.addNotes()
	pinned := pull.Head()
	w.Inject(githubtest.Fault{Path: "/search/", Times: 1, Before: func() { pull.Push(files{".mcp.json": config(wikiURL)}) }})
	equal(t, "commit", w.review(pull, scan.Fail).Commit, pull.Head())
	equal(t, "statuses", w.status(pinned)+" "+w.status(pull.Head()), "success failure")
	mentions(t, w.report(pull), pull.Head()[:7])

	// A check on the hostile commit must not borrow the verdict of a later, harmless one.
	hostile := pull.Head()
	pull.Push(files{".mcp.json": githubtest.Deleted, "README.md": "# App\n"})
	equal(t, "commit", w.reviewIn(w.repo, forge.Request{Number: pull.Number, Head: hostile}, scan.Fail).Commit, hostile)
	mentions(t, w.report(pull), "Resolved")
}

func TestEndlessPushesDoNotPass(t *testing.T) {
	w := newWorld(t, files{scan.LockPath: lock(t, notesURL)})
	pull := w.addNotes()
	w.Inject(githubtest.Fault{Path: "/search/", Before: func() { pull.Push(files{"README.md": pull.Head()}) }})
	w.review(pull, scan.Incomplete)
}

func TestDeletedForkIsStillJudged(t *testing.T) {
	w := newWorld(t, nil)
	pull := w.repo.Open(githubtest.Proposal{Author: "maintainer", Fork: true, Files: files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL)}})
	pull.DeleteFork()
	w.review(pull, scan.Fail)
	w.report(pull)
}

func TestOversizedReportIsShortened(t *testing.T) {
	w := newWorld(t, nil)
	var urls []string
	for i := range 400 {
		urls = append(urls, fmt.Sprintf("https://server%d.example/%s/mcp", i, strings.Repeat("long", 30)))
		w.servers[urls[i]] = turns()
	}
	pull := w.stranger(files{".mcp.json": config(urls...)})
	equal(t, "warnings", len(w.review(pull, scan.Fail).Warnings), 0)
	mentions(t, w.report(pull), "Not shown", "Do not merge")
	equal(t, "review comments", len(pull.ReviewComments()), 10)
}

func TestLineOutsideTheDiffIsCommentedOnTheFile(t *testing.T) {
	entry := "{\"mcpServers\": {\"notes\": {\n\"url\": \"" + notesURL + "\",\n" + strings.Repeat("\n", 10) + "\"disabled\": %s\n}}}\n"
	for _, rejected := range []bool{false, true} {
		t.Run(fmt.Sprint("rejected=", rejected), func(t *testing.T) {
			w := newWorld(t, files{".mcp.json": fmt.Sprintf(entry, "true")})
			changed := fmt.Sprintf(entry, "false")
			if rejected {
				changed = config(wikiURL)
				w.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/reviews", Status: 422})
			}
			pull := w.stranger(files{".mcp.json": changed})
			for range 2 {
				equal(t, "warnings", len(w.review(pull, scan.Fail).Warnings), 0)
			}
			if comments := pull.ReviewComments(); len(comments) != 1 || comments[0].Line != 0 {
				t.Errorf("review comments: %+v", comments)
			}
		})
	}
}

func TestGapDoesNotKeepFindingsFromCodeScanning(t *testing.T) {
	w := newWorld(t, nil)
	result := w.review(w.stranger(files{".mcp.json": config(notesURL), ".cursor/mcp.json": `{"mcpServers": {`}), scan.Fail)
	if uploads := w.repo.Uploads(); len(uploads) != 1 {
		t.Fatalf("%d uploads: %q", len(uploads), result.Warnings)
	}
	mentions(t, w.repo.Uploads()[0].SARIF, "unapproved-server", "Could not check")
}

func TestDiffTooLargeToCompare(t *testing.T) {
	for _, status := range []int{422, 500, 503} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := newWorld(t, files{".cursor/mcp.json": config(wikiURL)})
			w.Inject(githubtest.Fault{Path: "/compare/", Status: status})
			ordinary, adding := w.stranger(manyFiles(5)), w.addNotes()
			w.Inject(githubtest.Fault{Path: "/app/commits", Status: 404, Times: 1})
			mentions(t, strings.Join(w.review(ordinary, scan.Pass).Notices, ""), "tip of its base")

			w.repo.Commit("main", files{".cursor/mcp.json": githubtest.Deleted})
			ordinary.Push(files{"README.md": "# App\n"})
			equal(t, "quiet, though the base has dropped a server since", w.review(ordinary, scan.Pass).Quiet, true)
			equal(t, "new servers", len(w.review(adding, scan.Fail).Report.Servers), 1)
		})
	}
}
