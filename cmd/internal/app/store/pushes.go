package store

import (
	"context"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
)

// A Push is one to a default branch.
type Push struct {
	Inventory queue.Task
	Before    string // the branch's earlier tip; empty if it is new
	// Certain is set if the branch is to be judged again. Otherwise it is only if one of Paths is watched.
	Certain bool
	Paths   []string
}

// acceptPush returns the task that a push calls for, if any.
func (s *Store) acceptPush(t *sqldb.Tx, push *Push) []queue.Task {
	name := key(push.Inventory.Repository)
	if !push.Certain && !sqldb.OneIn[bool](t, "SELECT TRUE FROM watched_paths WHERE repository = $2 AND path IN (SELECT value ->> 0 FROM "+
		s.db.Elements+") LIMIT 1", asElements(push.Paths), name) {
		return nil
	}
	// A push that comes before the first review must not pass for what the repository always had.
	t.Exec(`INSERT INTO repositories (name, installation, first_head) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET first_head = $3 WHERE repositories.first_head = ''`, name, push.Inventory.Installation, push.Before)
	return []queue.Task{push.Inventory}
}

// ReadTip returns the commit up to which a default branch's pushes are accounted for; empty if
// none are. followed is true once [Store.SaveReadTip] has been called for it.
func (s *Store) ReadTip(ctx context.Context, repository string) (tip string, followed bool, err error) {
	type row struct {
		tip      string
		followed bool
	}
	read, err := sqldb.First(sqldb.Query(ctx, s.db.Reader, func(r *row) []any { return []any{&r.tip, &r.followed} },
		"SELECT COALESCE(tip, NULLIF(head, ''), first_head), tip IS NOT NULL FROM repositories LEFT JOIN read_tips ON repository = name WHERE name = $1", key(repository)))
	return read.tip, read.followed, err
}

// SaveReadTip moves [Store.ReadTip] on, and queues what the pushes up to there ask for.
func (s *Store) SaveReadTip(ctx context.Context, tip string, pushes Delivery) error {
	about := pushes.Push.Inventory
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		t.Exec("INSERT INTO repositories (name, installation) VALUES ($1, $2) ON CONFLICT DO NOTHING", key(about.Repository), about.Installation)
		t.Exec("INSERT INTO read_tips VALUES ($1, $2) ON CONFLICT (repository) DO UPDATE SET tip = $2", key(about.Repository), tip)
		s.Queue.WantIn(t, append(s.acceptPush(t, pushes.Push), pushes.Tasks...))
	})
}

// Unfollowed returns a task for each repository of an installation whose pushes have never been read.
func (s *Store) Unfollowed(ctx context.Context, installation int64) ([]queue.Task, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, func(t *queue.Task) []any { return []any{&t.Kind, &t.Repository, &t.Installation} },
		"SELECT 'follow', name, installation FROM repositories WHERE installation = $1 AND NOT EXISTS (SELECT 1 FROM read_tips WHERE repository = name)", installation))
}

// FirstHead returns the commit at which the App first saw a default branch; empty if it has not.
func (s *Store) FirstHead(ctx context.Context, repository string) (string, error) {
	return sqldb.One[string](ctx, s.db.Reader, "SELECT first_head FROM repositories WHERE name = $1", key(repository))
}

// asElements encodes texts for [sqldb.DB.Elements].
func asElements(texts []string) string {
	rows := make([][1]string, len(texts))
	for i, text := range texts {
		rows[i][0] = sqldb.Storable(text)
	}
	return sqldb.Encode(rows)
}
