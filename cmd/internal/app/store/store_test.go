package store

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/render"
)

// cases run on an empty database of either kind.
var cases = map[string]func(*testing.T, *Store){
	"records":               testRecords,
	"pushes":                testPushes,
	"pruning":               testPruning,
	"duplicates":            testDuplicates,
	"one alert a topic":     testOneAlertATopic,
	"a finding that recurs": testRecurringFinding,
	"fair inventory":        testFairInventory,
	"identity":              testIdentity,
	"dropped and back":      testDroppedAndBack,
	"one host":              testOneHost,
}

func TestSQLite(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t, filepath.Join(t.TempDir(), "a b?#%.db")))
		})
	}
}

func open(t testing.TB, database string) *Store {
	t.Helper()
	s, err := Open(t.Context(), database, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// is returns a check of a call's results.
func is[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

var (
	noon = time.Date(2026, time.August, 3, 12, 0, 0, 0, time.UTC)

	samplePull = Pull{
		Repository: "acme/site", Number: 4, Installation: 7, AuthorID: 1 << 40, Author: "new-account", State: Opened, Head: "3f2a9c1",
		Verdict: scan.Fail, Reason: "critical", Live: true, Adds: []string{"https://notes.example/mcp"}, Burst: LiveBurst,
		Criticals: []scan.Finding{{ID: "f1", Rule: "turned-poisonous", Severity: scan.Critical, Identity: "sha256:ab"}}, Created: noon, Judged: noon,
	}
	sampleClick    = Click{"acme/site", 4, forge.Approval{Digest: "d1", By: forge.Account{ID: 9, Login: "maintainer"}}}
	sampleApproval = Approval{"acme/site", 4, "d1", "maintainer", "button", []string{"notes"}, noon}
	sampleBurst    = BurstPull{1 << 40, "new-account", "acme/site", 4, true, false, noon}
	sampleServer   = Server{
		Endpoint: "https://wiki.example/mcp", Repository: "acme/site", Name: "wiki", Kind: scan.KindConfig, File: ".mcp.json", Line: 3, Live: true, Pinned: true, Probed: true,
		Severity: "high", Finding: "it drifted", FindingID: "f2", SubjectKind: "server", SubjectID: Server{Endpoint: "https://wiki.example/mcp"}.Subject(),
		Remote: true, Checked: true, First: noon,
	}
	sampleBranch = BranchReview{
		Repository: Repository{
			Name: "acme/site", Installation: 7, Head: "9c1", Verdict: scan.Fail, Reason: "drift", Checked: noon, Due: noon.Add(time.Hour),
			Gaps: []Gap{}, Subjects: 1, Severity: scan.High, FullyChecked: true, Outdated: true,
		},
		Servers: []Server{sampleServer},
		Findings: []Finding{{
			Repository: "acme/site", ID: "f2", Category: scan.CategoryDrift, Severity: scan.High, Blocking: true, State: Standing, Standing: true, First: noon, Last: noon,
			SubjectKind: "server", SubjectID: sampleServer.SubjectID, Server: "wiki", Message: "it drifted", Before: "old", After: "new",
			FindingDetail: FindingDetail{
				Endpoint: sampleServer.Endpoint, Commit: "9c1", File: ".mcp.json", Line: 3, Proof: Proof{Probe: true},
				BeforeSpans: []render.Span{{Text: "old", Changed: true}}, AfterSpans: []render.Span{{Text: "new", Changed: true}},
			},
		}},
	}
)

// fill is also what made the databases in testdata.
func fill(t *testing.T, s *Store) {
	ctx := t.Context()
	is(t, true)(s.Accept(ctx, Delivery{GUID: "g1", Tasks: []queue.Task{samplePull.Task()}, Click: &sampleClick}))
	is(t, true)(s.Raise(ctx, "burst 1", time.Hour, alert.Alert{Kind: "burst", Severity: scan.High, Subject: "new-account"}, nil))
	must(t, errors.Join(s.SavePull(ctx, samplePull), s.SaveApproval(ctx, sampleApproval), s.SaveBurst(ctx, []BurstPull{sampleBurst}), s.SaveBranchReview(ctx, sampleBranch)))
}

func checkFilled(t *testing.T, s *Store) {
	ctx := t.Context()
	is(t, true)(s.HasDelivery(ctx, "g1"))
	is(t, samplePull)(s.Pull(ctx, "Acme/Site", 4))
	is(t, []forge.Approval{sampleClick.Approval})(s.Clicks(ctx, "acme/site", 4))
	is(t, []Approval{sampleApproval})(sqldb.All(Approvals.All(ctx, s, nil)))
	is(t, []BurstPull{sampleBurst})(sqldb.All(Bursts.All(ctx, s, nil)))
	is(t, []Repository{sampleBranch.Repository})(sqldb.All(Repositories.All(ctx, s, nil)))
	is(t, sampleBranch.Servers)(sqldb.All(Servers.All(ctx, s, nil)))
	is(t, sampleBranch.Servers)(sqldb.All(Subjects.All(ctx, s, nil)))
	is(t, sampleBranch.Head)(s.FirstHead(ctx, "Acme/Site"))
	is(t, sampleBranch.Findings)(sqldb.All(Drift.All(ctx, s, nil)))
	raised, err := sqldb.First(Alerts.All(ctx, s, nil))
	is(t, scan.High)(raised.Severity, err)
	is(t, Totals{Repositories: 1, Failing: 1, Servers: 1, Blocked: 1, Bursts: 1, Drift: 1, Backlog: 1})(s.Totals(ctx))
	ran := make(chan queue.Task, 1)
	work(t, s, func(_ context.Context, task queue.Task, _ int) error {
		ran <- task
		return nil
	})
	is(t, samplePull.Task())(<-ran, nil)
}

// TestVersion1Opens holds later releases to the first one's files. Never remake the fixture.
func TestVersion1Opens(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v1.db")
	must(t, os.WriteFile(path, fixture(t, "v1.sqlite.gz"), 0o600))
	checkFilled(t, open(t, "sqlite://"+path))
}

func fixture(t *testing.T, name string) []byte {
	file, err := os.Open(filepath.Join("testdata", name))
	must(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	must(t, err)
	data, err := io.ReadAll(unpacked)
	must(t, err)
	return data
}

func testRecords(t *testing.T, s *Store) {
	must(t, s.Ready(t.Context())) // which leaves no task behind
	fill(t, s)
	checkFilled(t, s)
	ctx := t.Context()
	odd := samplePull
	odd.Number, odd.Reason, odd.Adds, odd.Created = 5, "a\x00b\xff", []string{"c\x00"}, noon.Add(3*time.Hour)
	must(t, s.SavePull(ctx, odd))
	near, err := s.Nearby(ctx, odd.AuthorID, odd.Created, 2*time.Hour)
	is(t, "a\uFFFDb\uFFFD1")(fmt.Sprint(near[0].Reason, len(near)), err)

	must(t, errors.Join(s.IdentifyAll(ctx, 7, []forge.RepositoryInfo{{Name: "Acme/Site", Private: true}}), s.SetRepositories(ctx, 7, []string{"Acme/Site"})))
	stored, err := s.Pull(ctx, "acme/site", 4)
	is(t, true)(stored.Private, err)
	is(t, BranchReview{Servers: sampleBranch.Servers, Findings: sampleBranch.Findings})(s.Branch(ctx, "Acme/Site"))
	must(t, s.SetRepositories(ctx, 7, nil))
	is(t, []Server(nil))(sqldb.All(Servers.All(ctx, s, nil)))
}

func testPushes(t *testing.T, s *Store) {
	ctx := t.Context()
	backlog := func(push Push) int {
		is(t, true)(s.Accept(ctx, Delivery{GUID: fmt.Sprint(push), Push: &push}))
		totals, err := s.Totals(ctx)
		must(t, err)
		return totals.Backlog
	}
	task := func(name string) queue.Task {
		return queue.Task{Kind: queue.Inventory, Installation: 7, Repository: name}
	}
	reviewed := sampleBranch
	reviewed.Watched = []string{"tools/check.sh"}
	reviewed.Servers = []Server{{Endpoint: "uvx ruff@0.6.0", Repository: "acme/site", SubjectKind: "autorun", Registry: "pypi", Package: "ruff", Version: "0.6.0"}}
	reviewed.Servers[0].SubjectID = reviewed.Servers[0].Subject()
	must(t, s.SaveBranchReview(ctx, reviewed))
	is(t, reviewed.Servers)(sqldb.All(Subjects.All(ctx, s, Selection{"q": "ruff@0.6"})))
	is(t, []Server(nil))(sqldb.All(Servers.All(ctx, s, nil)))

	is(t, 0)(backlog(Push{Inventory: task("acme/site"), Paths: []string{"main.go"}}), nil)
	is(t, 1)(backlog(Push{Inventory: task("Acme/Site"), Before: "later", Paths: []string{"a\x00", "tools/check.sh"}}), nil)
	is(t, 2)(backlog(Push{Inventory: task("acme/new"), Before: "first", Certain: true}), nil)
	reviewed.Head = "latest"
	must(t, s.SaveBranchReview(ctx, reviewed))
	is(t, sampleBranch.Head)(s.FirstHead(ctx, "acme/site"))
	is(t, "first")(s.FirstHead(ctx, "acme/new"))
}

func testPruning(t *testing.T, s *Store) {
	ctx, later := t.Context(), time.Now().AddDate(10, 0, 0)
	fill(t, s)
	must(t, s.Prune(ctx, later))
	is(t, samplePull)(s.Pull(ctx, "acme/site", 4))
	is(t, []forge.Approval{sampleClick.Approval})(s.Clicks(ctx, "acme/site", 4))
	is(t, sampleBranch.Findings)(sqldb.All(Drift.All(ctx, s, nil)))
	is(t, true)(s.HasDelivery(ctx, "g1"))

	closed := samplePull
	closed.State = Closed
	must(t, errors.Join(s.SavePull(ctx, closed), s.SaveBranchReview(ctx, BranchReview{Repository: sampleBranch.Repository}), s.db.Write(ctx, "UPDATE deliveries SET received_at = 1")))
	must(t, s.Prune(ctx, noon))
	is(t, closed)(s.Pull(ctx, "acme/site", 4))
	must(t, s.Prune(ctx, later))
	for _, table := range strings.Fields("deliveries pulls clicks approvals bursts findings topics alerts") {
		is(t, table+" 0")(sqldb.One[string](ctx, s.db.Reader, "SELECT '"+table+" ' || COUNT(*) FROM "+table))
	}
}

func testDuplicates(t *testing.T, s *Store) {
	var fresh atomic.Int32
	var senders sync.WaitGroup
	for i := range 300 {
		senders.Go(func() {
			if isFresh, err := s.Accept(t.Context(), Delivery{GUID: fmt.Sprint(i % 100), Tasks: []queue.Task{{Kind: queue.ReviewPull, Number: i % 10}}}); err != nil {
				t.Error(err)
			} else if isFresh {
				fresh.Add(1)
			}
		})
	}
	senders.Wait()
	is(t, int32(100))(fresh.Load(), nil)
	is(t, map[string]int{"express": 4, "overflow": 6, "background": 0})(s.Queue.Backlog(t.Context()))
	is(t, 10)(sqldb.One[int](t.Context(), s.db.Reader, "SELECT COUNT(*) FROM river_job"))
}

func work(t *testing.T, s *Store, handle queue.Handler) {
	ended := make(chan error)
	go func() { ended <- s.Queue.Work(t.Context(), 4, handle) }()
	t.Cleanup(func() { must(t, <-ended) })
}

func testOneAlertATopic(t *testing.T, s *Store) {
	ctx := t.Context()
	raise := func() (bool, error) {
		return s.Raise(ctx, "burst 1", time.Hour, alert.Alert{Severity: scan.High}, []string{"slack"})
	}
	var raisers sync.WaitGroup
	for range 20 {
		raisers.Go(func() {
			if _, err := raise(); err != nil {
				t.Error(err)
			}
		})
	}
	raisers.Wait()
	is(t, 1)(sqldb.One[int](ctx, s.db.Reader, "SELECT COUNT(*) FROM tasks"))
	must(t, s.db.Write(ctx, "UPDATE topics SET seen_at = $1", time.Now().Add(-2*time.Hour)))
	is(t, true)(raise())
}

func testFairInventory(t *testing.T, s *Store) {
	ctx, many := t.Context(), []string{}
	for i := range 450 {
		many = append(many, fmt.Sprint("large/r", i))
	}
	must(t, errors.Join(s.SetRepositories(ctx, 1, many), s.SetRepositories(ctx, 2, []string{"small/r"}), s.QueueDueBranches(ctx), s.QueueDueBranches(ctx)))
	is(t, []int{100, 1})(sqldb.All(sqldb.Query(ctx, s.db.Reader, sqldb.Single[int], "SELECT CAST(SUM(wanted) AS BIGINT) FROM tasks GROUP BY installation ORDER BY installation")))
}

func testRecurringFinding(t *testing.T, s *Store) {
	raise := func(repository, finding string, recurs bool) (bool, error) {
		_, fresh, err := s.RaiseFinding(t.Context(), FindingAlert{
			Topic: "drift", Quiet: time.Hour, Severity: scan.High, Recurs: recurs, Place: AlertPlace{Repository: repository, Finding: finding},
			Describe: func(AlertPlaces) alert.Alert { return alert.Alert{} },
		}, nil)
		return fresh, err
	}
	is(t, true)(raise("acme/a", "f1", true))
	is(t, false)(raise("acme/a", "f1", true)) // a retry
	is(t, false)(raise("acme/b", "f2", true)) // another place of the same alert
	is(t, false)(raise("acme/a", "f3", false))
	is(t, true)(raise("acme/a", "f4", true))
	is(t, false)(raise("acme/b", "f4", true))
}
