package store

import (
	"context"
	"slices"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// A BranchReview is what is known of a default branch after a review.
type BranchReview struct {
	Repository
	Servers []Server
	// Findings holds those reported, and earlier ones whose state the review has decided. Any other is gone.
	Findings []Finding
	Watched  []string // files and directories that a push cannot change unnoticed
	Unread   bool     // the branch could not be read, so the stored Watched is kept
}

// SaveBranchReview replaces what is known of a repository.
func (s *Store) SaveBranchReview(ctx context.Context, reviewed BranchReview) error {
	name := key(reviewed.Name)
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		t.Exec(`INSERT INTO repositories (name, installation, head, verdict, reason, checked_at, due_at, first_head) VALUES ($1, $2, $3, $4, $5, $6, $7, $3)
			ON CONFLICT (name) DO UPDATE SET installation = $2, head = $3, verdict = $4, reason = $5, checked_at = $6, due_at = $7,
			first_head = COALESCE(NULLIF(repositories.first_head, ''), $3)`,
			name, reviewed.Installation, reviewed.Head, string(reviewed.Verdict), reviewed.Reason, reviewed.Checked, reviewed.Due)
		endFindings(t, name, "the last review does not report it")
		reviewed.saveRows(t, name)
		t.Exec("DELETE FROM findings WHERE repository = $1 AND number = 0 AND settled AND finding LIKE $2", name, standInPrefix+"%")
		if !reviewed.Unread {
			t.Exec("DELETE FROM watched_paths WHERE repository = $1", name)
			t.Exec("INSERT INTO watched_paths SELECT CAST($2 AS TEXT), value ->> 0 FROM "+s.db.Elements, asElements(reviewed.Watched), name)
		}
	})
}

// saveRows stores the subjects and findings, and their sums in the repository's row.
func (r BranchReview) saveRows(t *sqldb.Tx, name string) {
	saveSubjects(t, name, r.Servers)
	saveFindings(t, name, 0, r.Findings)
	var unpinned, unchecked int
	for _, v := range r.Servers {
		if v.Unpinned() {
			unpinned++
		}
		if v.Unchecked() {
			unchecked++
		}
	}
	whole := r.Verdict != "" && r.Verdict != scan.Incomplete && unchecked == 0 && !slices.ContainsFunc(r.Gaps, func(gap Gap) bool { return !gap.Expected })
	var worst scan.Severity
	for _, f := range r.Findings {
		if f.Stands() {
			worst, whole = max(worst, f.Severity), whole && f.State != Unchecked
		}
	}
	t.Exec("UPDATE repositories SET subjects = $2, unpinned = $3, unchecked = $4, rank = $5, fully_checked = $6, gaps = $7, outdated = $8 WHERE name = $1",
		name, len(r.Servers), unpinned, unchecked, int(worst), whole, sqldb.Encode(append([]Gap{}, r.Gaps...)), r.Outdated)
}

// endFindings marks those of a default branch as gone.
func endFindings(t *sqldb.Tx, name, why string) {
	t.Exec("UPDATE findings SET state = 'gone', settled = TRUE, note = $2 WHERE repository = $1 AND number = 0 AND state <> 'gone'", name, why)
}

// Branch returns the subjects of a default branch, and the findings that stand there.
func (s *Store) Branch(ctx context.Context, repository string) (known BranchReview, err error) {
	known.Servers, err = sqldb.All(sqldb.Query(ctx, s.db.Reader, (*Server).fields,
		"SELECT "+serverColumns+" FROM servers WHERE repository = $1 ORDER BY ordinal", key(repository)))
	if err == nil {
		known.Findings, err = sqldb.All(sqldb.Query(ctx, s.db.Reader, (*Finding).fields,
			"SELECT "+findingColumns+" FROM findings WHERE repository = $1 AND number = 0 AND NOT settled ORDER BY finding", key(repository)))
	}
	return known, err
}

// SetRepositories makes an installation's repositories those given. New ones are due at once.
func (s *Store) SetRepositories(ctx context.Context, installation int64, names []string) error {
	stored, err := sqldb.All(sqldb.Query(ctx, s.db.Reader, sqldb.Single[string], "SELECT name FROM repositories WHERE installation = $1", installation))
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
				s.coverPulls(t, key(name))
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

// coverPulls has those judged again that were open when a repository was dropped, now that it is back.
func (s *Store) coverPulls(t *sqldb.Tx, name string) {
	var tasks []queue.Task
	for _, p := range sqldb.AllIn(t, (*Pull).fields, "UPDATE pulls SET state = 'open' WHERE repository = $1 AND state = 'uncovered' RETURNING "+pullColumns, name) {
		if p.Reason != "" {
			tasks = append(tasks, p.Task())
		}
	}
	s.Queue.WantIn(t, tasks)
}

// DropRepository takes a repository out of the inventory, unless another
// installation has taken it over. Its history stays until it is pruned.
func (s *Store) DropRepository(ctx context.Context, installation int64, name string) error {
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		if t.Exec("DELETE FROM repositories WHERE name = $1 AND installation = $2", key(name), installation) > 0 {
			endFindings(t, key(name), "the App no longer covers the repository")
			t.Exec("UPDATE pulls SET state = 'uncovered' WHERE repository = $1 AND state = 'open'", key(name))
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
			(SELECT name, installation, ROW_NUMBER() OVER (PARTITION BY installation ORDER BY due_at, name) AS place FROM repositories WHERE due_at <= $1 OR outdated = TRUE) AS due
		WHERE place <= $2 AND NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.name = 'inventory ' || due.name) ORDER BY place LIMIT $3`,
		time.Now(), perInstallation, perCall))
	if err != nil {
		return err
	}
	return s.Queue.Want(ctx, due...)
}
