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
