package queue

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"mcplatch/cmd/internal/app/sqldb"
)

const (
	leaseTerm    = 10 * time.Second
	leaseRenewal = time.Second
	// A run is cancelled when it has not renewed its lease for renewalDeadline.
	// The rest of the term lets its last request reach the forge before another run starts.
	renewalDeadline = 6 * time.Second
)

var (
	errReplaced = errors.New("the task is done, or has another job")
	errLeased   = errors.New("another run holds the task")
)

// A taskRow is a task and the number of requests for it so far.
type taskRow struct {
	task   Task
	wanted int64
}

func (r *taskRow) fields() []any { return []any{sqldb.FromJSON(&r.task), &r.wanted} }

// A lease is one run's sole right to a task.
type lease struct {
	taskRow      // as it was when the run began
	name, holder string
	asked        time.Time // the term began no earlier than this
}

func (q *Queue) acquire(ctx context.Context, j job) (lease, error) {
	held := lease{name: j.Task, holder: rand.Text(), asked: time.Now()}
	rows, err := sqldb.All(sqldb.Query(ctx, q.db.Writer, (*taskRow).fields,
		"UPDATE tasks SET holder = $3, held_until = "+q.db.Now+" + $4, resting = FALSE WHERE name = $1 AND ticket = $2 AND held_until <= "+q.db.Now+
			" RETURNING subject, wanted", j.Task, j.Ticket, held.holder, leaseTerm.Milliseconds()))
	if err != nil {
		return lease{}, err
	}
	if len(rows) > 0 {
		held.taskRow = rows[0]
		return held, nil
	}
	switch current, err := sqldb.One[bool](ctx, q.db.Reader, "SELECT TRUE FROM tasks WHERE name = $1 AND ticket = $2", j.Task, j.Ticket); {
	case err != nil:
		return lease{}, err
	case current:
		return lease{}, errLeased
	}
	return lease{}, errReplaced
}

// whileRenewing keeps the lease for as long as run takes, and cancels run if it cannot.
func (q *Queue) whileRenewing(ctx context.Context, held lease, run func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	deadline := time.AfterFunc(renewalDeadline-time.Since(held.asked), func() { cancel(errors.New("the task's lease could not be renewed")) })
	renewing := make(chan struct{})
	defer func() {
		cancel(nil)
		<-renewing
		deadline.Stop()
	}()
	go func() {
		defer close(renewing)
		for sleep(ctx, leaseRenewal) {
			asked := time.Now()
			renewed, _ := sqldb.Exec(ctx, q.db.Writer, "UPDATE tasks SET held_until = "+q.db.Now+" + $3 WHERE name = $1 AND holder = $2 AND held_until > 0",
				held.name, held.holder, leaseTerm.Milliseconds())
			if renewed > 0 {
				deadline.Reset(renewalDeadline - time.Since(asked))
			}
		}
	}()
	err := run(ctx)
	// A cancelled run is a failure even if it returned nil: it may have reported
	// the cancellation as something that could not be checked.
	return errors.Join(err, context.Cause(ctx))
}

// release ends a lease and keeps the task. A resting task is woken by the next request for it.
func (q *Queue) release(ctx context.Context, held lease, resting bool) (askedAgain bool, err error) {
	wanted, err := sqldb.One[int64](ctx, q.db.Writer,
		"UPDATE tasks SET held_until = 0, resting = $3 WHERE name = $1 AND holder = $2 RETURNING wanted", held.name, held.holder, resting)
	return wanted > held.wanted, err
}

// replaceAbandoned gives a new job to each task that River takes to be running
// while nobody holds its lease. River's rescuer clears the old job away later.
func (q *Queue) replaceAbandoned(ctx context.Context) error {
	const perCall = 1000
	unleased, err := q.jobs.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(perCall).Where(
		"EXISTS (SELECT 1 FROM tasks WHERE name = args ->> 'task' AND ticket = args ->> 'ticket' AND held_until <= "+q.db.Now+")"))
	if err != nil {
		return err
	}
	for _, row := range unleased.Jobs {
		// A job that has only just started has yet to take its lease.
		if row.AttemptedAt != nil && time.Since(*row.AttemptedAt) > leaseTerm {
			err = errors.Join(err, q.replace(ctx, row))
		}
	}
	return err
}

func (q *Queue) replace(ctx context.Context, row *rivertype.JobRow) error {
	old := &river.Job[job]{JobRow: row}
	if err := json.Unmarshal(row.EncodedArgs, &old.Args); err != nil {
		return err
	}
	next := job{Task: old.Args.Task, Ticket: rand.Text(), EarlierRuns: runs(old), EarlierFailures: failures(old)}
	return sqldb.Transact(ctx, q.db.Writer, func(t *sqldb.Tx) {
		// Of several replicas that try this, one finds the old ticket.
		if t.Exec("UPDATE tasks SET ticket = $3, resting = FALSE WHERE name = $1 AND ticket = $2 AND held_until <= "+q.db.Now, next.Task, old.Args.Ticket, next.Ticket) > 0 {
			// The task has waited its turn once, so it gets the highest priority.
			q.insert(t, river.InsertManyParams{Args: next, InsertOpts: &river.InsertOpts{Queue: row.Queue, Priority: 1}})
		}
	})
}
