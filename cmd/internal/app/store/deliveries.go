package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
)

// A Delivery is what one webhook asks for.
type Delivery struct {
	GUID  string
	Tasks []queue.Task
	Click *Click
	Push  *Push
}

// A Click is a press of the approve button.
type Click struct {
	Repository string
	Number     int
	forge.Approval
}

const (
	maxBatch = 256
	// GitHub gives up on a delivery after ten seconds.
	acceptTimeout = 8 * time.Second
	// maxWaiting bounds the memory that a stalled database can fill with requests.
	maxWaiting = 2000
)

var errIntakeFull = errors.New("too many deliveries are waiting for the database")

// An intake gathers the deliveries that arrive while one batch is being
// written into the next, so that they share one flush to disk.
type intake struct {
	mu      sync.Mutex
	waiting []*pending
	busy    bool
}

// A pending delivery waits for its batch to be written.
type pending struct {
	Delivery
	fresh bool
	done  chan error
}

// Accept stores a delivery and queues its tasks, durably and in one
// transaction. It does neither, and returns false, for one that it has had before.
func (s *Store) Accept(ctx context.Context, delivery Delivery) (fresh bool, err error) {
	s.Queue.CountDelivery()
	r := &pending{Delivery: delivery, done: make(chan error, 1)}
	s.intake.mu.Lock()
	if len(s.intake.waiting) >= maxWaiting {
		s.intake.mu.Unlock()
		return false, errIntakeFull
	}
	s.intake.waiting = append(s.intake.waiting, r)
	if !s.intake.busy {
		s.intake.busy = true
		go s.drain()
	}
	s.intake.mu.Unlock()
	select {
	case err := <-r.done:
		return r.fresh, err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (s *Store) drain() {
	for batch := s.intake.next(); len(batch) > 0; batch = s.intake.next() {
		err := s.writeBatch(batch)
		if err != nil {
			// One retry gets past a connection broken by a database restart, or a deadlock between
			// replicas.
			err = s.writeBatch(batch)
		}
		s.readiness.note(err)
		for _, r := range batch {
			r.done <- err
		}
	}
}

func (in *intake) full() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.waiting) >= maxWaiting
}

func (in *intake) next() []*pending {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := min(len(in.waiting), maxBatch)
	batch := in.waiting[:n:n]
	in.waiting, in.busy = in.waiting[n:], n > 0
	return batch
}

func (s *Store) writeBatch(batch []*pending) error {
	ctx, cancel := context.WithTimeout(context.Background(), acceptTimeout)
	defer cancel()
	conn, err := s.db.Writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if !s.db.Postgres {
		// At the usual setting, a power cut may lose SQLite's last commits. Elsewhere that only
		// repeats work. Here it would lose an acknowledged delivery.
		if _, err := sqldb.Exec(ctx, conn, "PRAGMA synchronous = FULL"); err != nil {
			return err
		}
		defer func() { _, _ = sqldb.Exec(ctx, conn, "PRAGMA synchronous = NORMAL") }()
	}
	guids := make([][1]string, len(batch))
	for i, r := range batch {
		guids[i][0] = sqldb.Storable(r.GUID)
	}
	return sqldb.Transact(ctx, conn, func(t *sqldb.Tx) {
		var tasks []queue.Task
		now := time.Now()
		fresh := sqldb.AllIn(t, sqldb.Single[string], "INSERT INTO deliveries SELECT value ->> 0, CAST($2 AS BIGINT) FROM "+s.db.Elements+
			" WHERE TRUE ORDER BY 1 ON CONFLICT DO NOTHING RETURNING guid", sqldb.Encode(guids), now)
		for i, r := range batch {
			at := slices.Index(fresh, guids[i][0])
			if r.fresh = at >= 0; !r.fresh {
				continue
			}
			fresh = slices.Delete(fresh, at, at+1) // the batch may hold it twice
			tasks = append(tasks, r.Tasks...)
			if r.Push != nil {
				tasks = append(tasks, s.acceptPush(t, r.Push)...)
			}
			if c := r.Click; c != nil {
				t.Exec("INSERT INTO clicks VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
					key(c.Repository), c.Number, c.Digest, c.By.ID, c.By.Login, c.By.Bot, now)
			}
		}
		s.Queue.WantIn(t, tasks)
	})
}

// HasDelivery reports whether a delivery has been accepted.
func (s *Store) HasDelivery(ctx context.Context, guid string) (bool, error) {
	return sqldb.One[bool](ctx, s.db.Reader, "SELECT TRUE FROM deliveries WHERE guid = $1", guid)
}
