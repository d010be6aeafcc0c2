package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
	"mcplatch/scan"
)

func TestEveryTableFollowsARename(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "app.db"))
	is(t, slices.Sorted(slices.Values(repositoryTables)))(sqldb.All(sqldb.Query(t.Context(), s.db.Reader, sqldb.Single[string],
		"SELECT m.name FROM sqlite_master AS m, pragma_table_info(m.name) AS c WHERE m.type = 'table' AND c.name = 'repository' ORDER BY 1")))
}

// rowsUnder lists the tables that have rows under a name.
func rowsUnder(t *testing.T, s *Store, name string) (tables []string) {
	for _, table := range repositoryTables {
		has, err := sqldb.One[bool](t.Context(), s.db.Reader, "SELECT TRUE FROM "+table+" WHERE repository = $1 LIMIT 1", name)
		if must(t, err); has {
			tables = append(tables, table)
		}
	}
	return tables
}

func testIdentity(t *testing.T, s *Store) {
	ctx := t.Context()
	fill(t, s)
	must(t, errors.Join(s.Identify(ctx, 1, "Acme/Site"), s.Identify(ctx, 0, "acme/site")))
	is(t, samplePull)(s.Pull(ctx, "acme/site", 4))
	filled := rowsUnder(t, s, "acme/site")

	// It is transferred, and a new repository takes its name.
	must(t, s.IdentifyAll(ctx, 8, []forge.RepositoryInfo{{ID: 2, Name: "acme/site"}, {ID: 1, Name: "Beta/Web"}}))
	moved := samplePull
	moved.Repository, moved.Installation = "beta/web", 8
	is(t, moved)(s.Pull(ctx, "beta/web", 4))
	is(t, sampleBranch.Head)(s.FirstHead(ctx, "beta/web"))
	is(t, filled)(rowsUnder(t, s, "beta/web"), nil)
	is(t, []string{"repository_ids"})(rowsUnder(t, s, "acme/site"), nil)
	is(t, "")(s.FirstHead(ctx, "acme/site"))

	// It is deleted, and made again.
	raise := func() (bool, error) {
		return s.Raise(ctx, "pushed-autorun 8 beta/web", time.Hour, alert.Alert{Severity: scan.High}, nil)
	}
	is(t, true)(raise())
	must(t, s.Identify(ctx, 3, "beta/web"))
	is(t, []string{"repository_ids"})(rowsUnder(t, s, "beta/web"), nil)
	is(t, "")(s.FirstHead(ctx, "beta/web"))
	is(t, true)(raise())
	is(t, []Pull(nil))(s.PullsUnderPolicy(ctx, 8))
	history, err := s.Nearby(ctx, samplePull.AuthorID, noon, time.Hour)
	is(t, "beta/web~1")(history[0].Repository, err)

	// It had only been renamed, unseen.
	must(t, s.Identify(ctx, 1, "beta/old"))
	back, err := s.Pull(ctx, "beta/old", 4)
	is(t, samplePull.Criticals)(back.Criticals, err)
	is(t, true)(sqldb.One[bool](ctx, s.db.Reader, "SELECT TRUE FROM tasks WHERE name = 'pull beta/old#4'"))
}

var (
	hub = Host{Forge: "github", Address: "https://git.example/api/v3", Credential: "a key"}
	tea = Host{Forge: "gitea", Address: "https://git.example/api/v1", Account: "2", Credential: "a token"}
)

func refuses(t *testing.T, err error, advice string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want advice with %q", err, advice)
	}
}

func testOneHost(t *testing.T, s *Store) {
	ctx := t.Context()
	must(t, errors.Join(s.Bind(ctx, hub, ""), s.Bind(ctx, tea, ""))) // nothing is recorded yet
	fill(t, s)
	refuses(t, s.Bind(ctx, hub, tea.Address), "--database")
	other := Host{Forge: "gitea", Address: "https://bot:hunter2@other.example/api/v1", Account: "2", Credential: "another token"}
	refuses(t, s.Bind(ctx, other, ""), "--same-forge-as https://git.example/api/v1")
	refuses(t, s.Bind(ctx, other, "https://third.example/api/v1"), "--same-forge-as")
	refuses(t, s.Bind(ctx, Host{"gitea", tea.Address, "3", "another token"}, ""), "installed afresh")

	must(t, s.Bind(ctx, Host{"gitea", "https://GIT.example:443/api/v1/", "2", "a new token"}, ""))
	must(t, s.Bind(ctx, Host{"gitea", "http://git.example:3000/api/v1", "2", "a new token\n"}, ""))
	must(t, errors.Join(s.Bind(ctx, other, "http://git.example:3000/api/v1/"), s.Bind(ctx, other, "")))
	refuses(t, s.Bind(ctx, tea, ""), "--same-forge-as https://other.example/api/v1")
	is(t, false)(sqldb.One[bool](ctx, s.db.Reader, "SELECT TRUE FROM host WHERE credential LIKE '%token%'"))
	checkFilled(t, s)
}

// checkReleasedHost takes a released database, which can only be GitHub's.
func checkReleasedHost(t *testing.T, s *Store) {
	ctx := t.Context()
	refuses(t, s.Bind(ctx, tea, ""), "--forge github")
	must(t, errors.Join(s.Bind(ctx, hub, ""), s.Identify(ctx, 1, "acme/site")))
	refuses(t, s.Bind(ctx, Host{Forge: "github", Address: "https://api.github.com", Credential: "another key"}, ""), "--same-forge-as")
	checkFilled(t, s)
}

func TestVersion1IsGitHubs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v1.db")
	must(t, os.WriteFile(path, fixture(t, "v1.sqlite.gz"), 0o600))
	checkReleasedHost(t, open(t, path))
}

func testDroppedAndBack(t *testing.T, s *Store) {
	ctx := t.Context()
	blocked := samplePull
	blocked.State, blocked.Verdict = Opened, scan.Fail
	closed := blocked
	closed.Number, closed.State = 5, Closed
	must(t, errors.Join(s.SavePull(ctx, blocked), s.SavePull(ctx, closed), s.SetRepositories(ctx, 7, []string{"acme/site"}), s.SetRepositories(ctx, 7, nil)))
	is(t, 0)(Blocked.Count(ctx, s, Selection{"state": "open"}))
	is(t, 1)(Blocked.Count(ctx, s, Selection{"state": "uncovered"}))

	must(t, s.SetRepositories(ctx, 7, []string{"Acme/Site"}))
	is(t, 1)(Blocked.Count(ctx, s, Selection{"state": "open"}))
	is(t, []string{"pull acme/site#4"})(sqldb.All(sqldb.Query(ctx, s.db.Reader, sqldb.Single[string], "SELECT name FROM tasks")))
}
