package store

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
)

// readyFor is how long the outcome of one write answers for the next. Anyone can ask, so asking
// must not cost a write each time.
const readyFor = time.Second

// readiness is the outcome of the last attempt to store a delivery, real or rehearsed.
type readiness struct {
	mu         sync.Mutex
	at         time.Time
	err        error
	rehearsing chan struct{} // closed when the rehearsal under way ends
}

func (r *readiness) note(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.at, r.err = time.Now(), err
}

// Ready returns why a delivery could not be stored now. A database that is full, locked or
// read-only still answers queries, so only a write can tell.
func (s *Store) Ready(ctx context.Context) error {
	if s.intake.full() {
		return errIntakeFull
	}
	r := &s.readiness
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.at) < readyFor {
		return r.err
	}
	if r.rehearsing == nil {
		r.rehearsing = make(chan struct{})
		go func() {
			err := s.rehearse()
			r.mu.Lock()
			defer r.mu.Unlock()
			close(r.rehearsing)
			r.at, r.err, r.rehearsing = time.Now(), err, nil
		}()
	}
	ended := r.rehearsing
	r.mu.Unlock()
	select {
	case <-ended:
	case <-ctx.Done():
	}
	r.mu.Lock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.err
}

// rehearse stores a delivery and its task, and takes both back. What it commits is a mark.
func (s *Store) rehearse() error {
	ctx, cancel := context.WithTimeout(context.Background(), acceptTimeout)
	defer cancel()
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		name, now := rand.Text(), time.Now()
		t.Exec("SAVEPOINT rehearsal")
		t.Exec("INSERT INTO deliveries VALUES ($1, $2)", name, now)
		s.Queue.WantIn(t, []queue.Task{{Kind: queue.ReviewCommit, Commit: name}})
		t.Exec("ROLLBACK TO SAVEPOINT rehearsal")
		t.Exec("INSERT INTO marks VALUES ('ready', $1) ON CONFLICT (name) DO UPDATE SET at = $1", now)
	})
}
