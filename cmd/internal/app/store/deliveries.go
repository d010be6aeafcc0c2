package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"mcplatch/forge"
)

// A Delivery is what one webhook asks for.
type Delivery struct {
	GUID  string
	Tasks []Task
	Click *Click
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
	// A review can wait, and a delivery cannot. Once one has taken slowDelivery,
	// no task starts for breather, though none is held back beyond maxYield.
	slowDelivery, breather, maxYield = 15 * time.Millisecond, 100 * time.Millisecond, 5 * time.Second
)

// An intake gathers the deliveries that arrive while one batch is being
// written into the next, so that they share one flush to disk.
type intake struct {
	mu      sync.Mutex
	waiting []*receipt
	busy    bool
	pressed time.Time // until when tasks should give way
}

type receipt struct {
	Delivery
	came  time.Time
	fresh bool
	done  chan error
}

// Accept stores a delivery and queues its tasks, durably and in one
// transaction. It does neither, and returns false, for one that it has had before.
func (s *Store) Accept(ctx context.Context, delivery Delivery) (fresh bool, err error) {
	r := &receipt{Delivery: delivery, came: time.Now(), done: make(chan error, 1)}
	s.intake.mu.Lock()
	if len(s.intake.waiting) >= maxWaiting {
		s.intake.mu.Unlock()
		return false, errors.New("too many deliveries are waiting for the database")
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
		oldest := batch[0].came
		err := s.store(batch)
		if time.Since(oldest) > slowDelivery {
			s.intake.press()
		}
		if err != nil {
			// A restarted database leaves broken connections behind, and replicas can deadlock.
			err = s.store(batch)
		}
		for _, r := range batch {
			r.done <- err
		}
	}
}

func (in *intake) next() []*receipt {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := min(len(in.waiting), maxBatch)
	batch := in.waiting[:n:n]
	in.waiting, in.busy = in.waiting[n:], n > 0
	return batch
}

func (in *intake) press() {
	in.mu.Lock()
	defer in.mu.Unlock()
	// A slow disk makes every delivery slow. Only a queue behind it shows a rush.
	if len(in.waiting) > 0 {
		in.pressed = time.Now().Add(breather)
	}
}

// giveWay returns when deliveries are no longer waiting for the processor or the database.
func (in *intake) giveWay(ctx context.Context) {
	for deadline := time.Now().Add(maxYield); time.Now().Before(deadline); {
		in.mu.Lock()
		left := time.Until(in.pressed)
		in.mu.Unlock()
		// Tasks come back one by one, so as not to cause the next rush.
		if left <= 0 || !sleep(ctx, left+rand.N(breather)) {
			return
		}
	}
}

func (s *Store) store(batch []*receipt) error {
	ctx, cancel := context.WithTimeout(context.Background(), acceptTimeout)
	defer cancel()
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if !s.postgres {
		// A power cut may take back SQLite's last commits. That only repeats
		// work, except here, where it would lose an acknowledged delivery.
		if _, err := exec(ctx, conn, "PRAGMA synchronous = FULL"); err != nil {
			return err
		}
		defer func() { _, _ = exec(ctx, conn, "PRAGMA synchronous = NORMAL") }()
	}
	slices.SortStableFunc(batch, func(a, b *receipt) int { return strings.Compare(a.GUID, b.GUID) })
	return transact(ctx, conn, func(t *transaction) {
		var tasks []Task
		now := time.Now()
		for _, r := range batch {
			if r.fresh = t.exec("INSERT INTO deliveries VALUES ($1, $2) ON CONFLICT DO NOTHING", r.GUID, now) > 0; !r.fresh {
				continue
			}
			tasks = append(tasks, r.Tasks...)
			if c := r.Click; c != nil {
				t.exec("INSERT INTO clicks VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
					key(c.Repository), c.Number, c.Digest, c.By.ID, c.By.Login, c.By.Bot, now)
			}
		}
		s.want(t, tasks)
	})
}

// Has reports whether a delivery has been accepted.
func (s *Store) Has(ctx context.Context, guid string) (bool, error) {
	return one[bool](ctx, s.reader, "SELECT TRUE FROM deliveries WHERE guid = $1", guid)
}
