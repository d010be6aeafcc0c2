// Package store keeps the App's records: deliveries, reviews, approvals, the
// inventory and alerts.
package store

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
)

// A Store is safe for concurrent use.
type Store struct {
	// Queue is in the same database, so a record and the tasks that it calls
	// for are written in one transaction.
	Queue *queue.Queue

	db        *sqldb.DB
	intake    intake
	readiness readiness
}

// Open takes a postgres:// URL or the name of a SQLite file, as [sqldb.Open] does.
func Open(ctx context.Context, database string, log *slog.Logger) (*Store, error) {
	db, err := sqldb.Open(ctx, database, log)
	if err != nil {
		return nil, err
	}
	tasks, err := queue.New(db, log)
	if err != nil {
		db.Close()
		return nil, err
	}
	s := &Store{Queue: tasks, db: db}
	if err := s.completeRows(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("updating its rows: %w", err)
	}
	return s, nil
}

// Close ends all connections.
func (s *Store) Close() { s.db.Close() }

// key is a repository's name as it is stored: forges ignore letter case.
func key(repository string) string { return strings.ToLower(repository) }
