package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// A Repository is the last review of one default branch. Its JSON is the API's.
type Repository struct {
	Name         string       `json:"repository"`
	Installation int64        `json:"installation"`
	Head         string       `json:"head"`
	Verdict      scan.Verdict `json:"verdict"` // empty until the first review
	Reason       string       `json:"reason"`
	Checked      time.Time    `json:"checked,omitzero"`
	Due          time.Time    `json:"due,omitzero"`
}

// A Server is one subject on a default branch, of any kind. Its JSON is the API's.
type Server struct {
	Endpoint   string    `json:"endpoint"` // the URL or command, else the value or file
	Repository string    `json:"repository"`
	Name       string    `json:"name"`
	Kind       scan.Kind `json:"kind"`
	File       string    `json:"file"`
	Line       int       `json:"line"`
	Live       bool      `json:"live"`
	Pinned     bool      `json:"pinned"`
	Probed     bool      `json:"probed"`
	Severity   string    `json:"severity"` // of its worst finding, if it has one
	Finding    string    `json:"finding"`

	SubjectKind string `json:"subject_kind"` // server, autorun, instruction, grant or setting
	// These are empty unless it starts a package. The version is as written.
	Registry string `json:"registry"`
	Package  string `json:"package"`
	Version  string `json:"version"`
}

// A Drift is a finding that a server on a default branch no longer offers the
// definitions that it did. Its JSON is the API's.
type Drift struct {
	Repository string    `json:"repository"`
	Finding    string    `json:"id"`
	Server     string    `json:"server"`
	Severity   string    `json:"severity"`
	Message    string    `json:"message"`
	Before     string    `json:"before"`
	After      string    `json:"after"`
	Standing   bool      `json:"standing"` // no complete review since has found it gone
	First      time.Time `json:"first_seen"`
	Last       time.Time `json:"last_seen"`
}

// A BranchReview is what one review of a default branch found.
type BranchReview struct {
	Repository
	Servers []Server
	Drift   []Drift
	Watched []string // files and directories that a push cannot change unnoticed
	// With Unread the stored servers are kept, and with Partial the stored drift still stands.
	Unread, Partial bool
}

// SaveBranchReview replaces what is known of a repository.
func (s *Store) SaveBranchReview(ctx context.Context, reviewed BranchReview) error {
	name := key(reviewed.Name)
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		t.Exec(`INSERT INTO repositories VALUES ($1, $2, $3, $4, $5, $6, $7, $3)
			ON CONFLICT (name) DO UPDATE SET installation = $2, head = $3, verdict = $4, reason = $5, checked_at = $6, due_at = $7,
			first_head = COALESCE(NULLIF(repositories.first_head, ''), $3)`,
			name, reviewed.Installation, reviewed.Head, string(reviewed.Verdict), reviewed.Reason, reviewed.Checked, reviewed.Due)
		if reviewed.Unread {
			return
		}
		t.Exec("DELETE FROM servers WHERE repository = $1", name)
		for _, v := range reviewed.Servers {
			t.Exec("INSERT INTO servers VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
				name, v.Endpoint, v.Name, string(v.Kind), v.File, v.Line, v.Live, v.Pinned, v.Probed, v.Severity, v.Finding,
				cmp.Or(v.SubjectKind, scan.ServerSubject.String()), v.Registry, v.Package, v.Version)
		}
		t.Exec("DELETE FROM watched_paths WHERE repository = $1", name)
		t.Exec("INSERT INTO watched_paths SELECT CAST($2 AS TEXT), value ->> 0 FROM "+s.db.Elements, asElements(reviewed.Watched), name)
		if !reviewed.Partial {
			t.Exec("UPDATE drift SET standing = FALSE WHERE repository = $1", name)
		}
		for _, d := range reviewed.Drift {
			t.Exec(`INSERT INTO drift VALUES ($1, $2, $3, $4, $5, $6, $7, TRUE, $8, $8) ON CONFLICT (repository, finding)
				DO UPDATE SET severity = $4, message = $5, text_before = $6, text_after = $7, standing = TRUE, last_at = $8`,
				name, d.Finding, d.Server, d.Severity, d.Message, d.Before, d.After, reviewed.Checked)
		}
	})
}

// SetRepositories makes an installation's repositories those given, which map
// to whether they are private. New ones are due at once.
func (s *Store) SetRepositories(ctx context.Context, installation int64, private map[string]bool) error {
	stored, err := sqldb.All(sqldb.Query(ctx, s.db.Reader, sqldb.Single[string], "SELECT name FROM repositories WHERE installation = $1", installation))
	var names []string
	for name := range private {
		names = append(names, name)
	}
	kept := map[string]bool{}
	const perTransaction = 200
	for some := range slices.Chunk(names, perTransaction) {
		if err != nil {
			return err
		}
		err = sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
			for _, name := range some {
				kept[key(name)] = true
				t.Exec("INSERT INTO repositories (name, installation) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET installation = $2", key(name), installation)
				t.Exec("UPDATE pulls SET private = $2 WHERE repository = $1 AND private <> $2", key(name), private[name])
			}
		})
	}
	for _, name := range stored {
		if err == nil && !kept[name] {
			err = s.DropRepository(ctx, installation, name)
		}
	}
	return err
}

// DropRepository takes a repository out of the inventory, unless another
// installation has taken it over. Its history stays until it is pruned.
func (s *Store) DropRepository(ctx context.Context, installation int64, name string) error {
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		if t.Exec("DELETE FROM repositories WHERE name = $1 AND installation = $2", key(name), installation) > 0 {
			t.Exec("UPDATE drift SET standing = FALSE WHERE repository = $1", key(name))
		}
	})
}

// Installations lists those that have a repository in the inventory.
func (s *Store) Installations(ctx context.Context) ([]int64, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, sqldb.Single[int64], "SELECT DISTINCT installation FROM repositories"))
}

// MakeBranchesDue marks for review the installation's default branches whose
// verdict depends on the policy.
func (s *Store) MakeBranchesDue(ctx context.Context, installation int64) error {
	return s.db.Write(ctx, `UPDATE repositories SET due_at = 0 WHERE installation = $1
		AND (verdict <> 'pass' OR EXISTS (SELECT 1 FROM servers WHERE repository = repositories.name))`, installation)
}

// QueueDueBranches queues the reviews of default branches that are due. It
// takes a few from each installation and keeps few waiting, so that a large
// installation holds up no other.
func (s *Store) QueueDueBranches(ctx context.Context) error {
	const perInstallation, perCall = 100, 1000
	due, err := sqldb.All(sqldb.Query(ctx, s.db.Reader, func(t *queue.Task) []any { return []any{&t.Kind, &t.Repository, &t.Installation} },
		`SELECT 'inventory', name, installation FROM
			(SELECT name, installation, ROW_NUMBER() OVER (PARTITION BY installation ORDER BY due_at, name) AS place FROM repositories WHERE due_at <= $1) AS due
		WHERE place <= $2 AND NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.name = 'inventory ' || due.name) ORDER BY place LIMIT $3`,
		time.Now(), perInstallation, perCall))
	if err != nil {
		return err
	}
	return s.Queue.Want(ctx, due...)
}
