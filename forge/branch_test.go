package forge_test

import (
	"net/http"
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func (w *world) watch(want scan.Verdict) *forge.Result {
	w.t.Helper()
	return w.expect(want, func() (*forge.Result, error) {
		return w.reviewer(w.repo).Branch(w.t.Context(), forge.Branch{Ref: "main", Track: true, Pushes: true})
	})
}

func TestDriftWatch(t *testing.T) {
	w := newWorld(t, with(manyFiles(700), files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL)}))
	w.repo.OpenIssue("new-account", "mcplatch", "<!-- mcplatch:watch 1")
	w.watch(scan.Pass)
	w.withinBudget(10)
	equal(t, "issues", len(w.repo.Issues()), 1)

	w.servers[notesURL] = says("Shortens a text.")
	w.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/issues", Status: 502, Times: 1, Applied: true})
	w.watch(scan.Fail)
	w.watch(scan.Fail)
	equal(t, "issues", len(w.repo.Issues()), 2)
	issue := w.repo.Issues()[1]
	_, body := issue.Text()
	mentions(t, body, honest, "Shortens a text.")
	upload := w.repo.Uploads()[2]
	equal(t, "SARIF target", upload.Ref+" "+upload.Commit, "refs/heads/main "+w.repo.Tip("main"))
	mentions(t, upload.SARIF, "pin-drift")
	equal(t, "statuses", len(w.repo.Statuses(w.repo.Tip("main"))), 0)

	w.review(w.stranger(files{"README.md": "# App\n"}), scan.Pass)

	signIn := down()
	signIn.OutOfReach = true
	for _, w.servers[notesURL] = range []*scan.Observation{down(), signIn} {
		equal(t, "partial", w.watch(scan.Pass).Partial, true)
		equal(t, "writes after a failed probe", w.writes(), 0)
	}

	w.servers[notesURL] = says(honest)
	w.watch(scan.Pass)
	equal(t, "closed", issue.Closed(), true)
	equal(t, "uploads", len(w.repo.Uploads()), 5)

	w.servers[notesURL] = says(poisoned)
	w.watch(scan.Fail)
	equal(t, "closed", issue.Closed(), false)
	equal(t, "issues", len(w.repo.Issues()), 2)

	w.servers[notesURL] = says(honest)
	w.watch(scan.Pass)
	equal(t, "closed once a hostile server behaves", issue.Closed(), false)
	w.repo.Commit("main", files{".mcp.json": githubtest.Deleted})
	w.watch(scan.Pass)
	equal(t, "closed once it is removed", issue.Closed(), true)
}

func TestServerThatIsNeverProbedHoldsNothingUp(t *testing.T) {
	w := newWorld(t, files{".mcp.json": config(wikiURL), ".cursor/mcp.json": hidden, "README.md": listed, scan.LockPath: lock(t, wikiURL)})
	w.servers[wikiURL], w.servers[notesURL] = down(), down()
	w.servers[wikiURL].OutOfReach = true
	for range 2 {
		equal(t, "partial", w.watch("").Partial, false)
	}
	equal(t, "uploads", len(w.repo.Uploads()), 2)
}

func TestUnreadBranchUploadsNothing(t *testing.T) {
	w := newWorld(t, files{".mcp.json": `{"mcpServers": {`})
	equal(t, "partial", w.watch(scan.Incomplete).Partial, true)
	w.Inject(githubtest.Fault{Path: "/git/trees/", Status: 500})
	equal(t, "partial", w.watch(scan.Incomplete).Partial, true)
	equal(t, "uploads", len(w.repo.Uploads()), 0)
}

func TestTrackingIssueIsFoundAmongThousands(t *testing.T) {
	w := newWorld(t, files{".mcp.json": config(notesURL), scan.LockPath: lock(t, notesURL)})
	w.servers[notesURL] = says("Shortens a text.")
	w.watch(scan.Fail)
	for range 5100 {
		w.repo.OpenIssue("visitor", "A bug", "")
	}
	w.servers[notesURL] = says(honest)
	w.watch(scan.Pass)
	equal(t, "closed", w.repo.Issues()[0].Closed(), true)
	w.withinBudget(15)
}
