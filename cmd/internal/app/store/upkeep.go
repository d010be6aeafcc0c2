package store

import (
	"context"
	"fmt"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
)

// deliveryMemory outlasts the seven days for which GitHub can redeliver.
const deliveryMemory = 8 * 24 * time.Hour

// CaughtUp returns the time up to which no delivery is missing; zero at first.
func (s *Store) CaughtUp(ctx context.Context) (time.Time, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, func(at *time.Time) []any { return []any{sqldb.FromMillis(at)} }, "SELECT at FROM marks WHERE name = 'caught up'"))
}

// SetCaughtUp moves [Store.CaughtUp] on.
func (s *Store) SetCaughtUp(ctx context.Context, at time.Time) error {
	return s.db.Write(ctx, "INSERT INTO marks VALUES ('caught up', $1) ON CONFLICT (name) DO UPDATE SET at = $1", at)
}

// Prune deletes the history from before a time. It keeps what a verdict still depends on: open
// pull requests that concern agents, their approvals, and findings that stand.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	const (
		perStatement = 1000 // so that deliveries do not wait behind one long delete
		pullIsGone   = " AND NOT EXISTS (SELECT 1 FROM pulls WHERE pulls.repository = aged.repository AND pulls.number = aged.number)"
	)
	row := "rowid"
	if s.db.Postgres {
		row = "ctid"
	}
	for _, old := range []struct {
		table, condition string
		before           time.Time
	}{
		{"deliveries", "received_at < $1", time.Now().Add(-deliveryMemory)},
		{"pulls", "judged_at < $1 AND (state <> 'open' OR reason = '' AND criticals = 'null' OR " +
			"NOT EXISTS (SELECT 1 FROM repositories WHERE name = aged.repository))", before},
		{"clicks", "clicked_at < $1" + pullIsGone, before},
		{"approvals", "approved_at < $1" + pullIsGone, before},
		{"arrivals", "seen_at < $1", before},
		{"bursts", "created_at < $1", before},
		{"findings", "settled AND last_at < $1", before},
		{"findings", "number > 0 AND last_at < $1" + pullIsGone, before},
		{"topics", "seen_at < $1", before},
		{"alerts", "raised_at < $1 AND NOT EXISTS (SELECT 1 FROM topics WHERE topics.topic = aged.topic AND alert = aged.id)", before},
	} {
		statement := fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s IN (SELECT %[2]s FROM %[1]s AS aged WHERE %[3]s LIMIT $2)", old.table, row, old.condition)
		for deleted := int64(perStatement); deleted == perStatement; {
			var err error
			if deleted, err = sqldb.Exec(ctx, s.db.Writer, statement, old.before, perStatement); err != nil {
				return fmt.Errorf("pruning %s: %w", old.table, err)
			}
		}
	}
	return nil
}
