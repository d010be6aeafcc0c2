package store

import (
	"context"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
)

// StartSession records a sign-in to the dashboard, and forgets those that have expired.
func (s *Store) StartSession(ctx context.Context, id string, expires time.Time) error {
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		t.Exec("DELETE FROM sessions WHERE expires_at < $1", time.Now())
		t.Exec("INSERT INTO sessions VALUES ($1, $2)", id, expires)
	})
}

// HasSession reports whether a session has started and has neither ended nor expired.
func (s *Store) HasSession(ctx context.Context, id string) (bool, error) {
	return sqldb.One[bool](ctx, s.db.Reader, "SELECT TRUE FROM sessions WHERE id = $1 AND expires_at > $2", id, time.Now())
}

// EndSession signs out on every replica.
func (s *Store) EndSession(ctx context.Context, id string) error {
	return s.db.Write(ctx, "DELETE FROM sessions WHERE id = $1", id)
}
