// Package queue runs the App's tasks. It promises that a task runs after each
// request for it, on one replica at a time, even if replicas are killed.
//
// River hands out the jobs, orders them by lane and priority, retries and
// snoozes them, stops gracefully and cleans up. Only River writes its tables.
// The table "tasks" has a row for each unfinished task, and adds three things
// that River (v0.51) does not offer:
//
//   - Merging requests. River's unique jobs always count a running job as a
//     duplicate, so a push during a review would be dropped. The column "wanted"
//     counts requests, and a task that was asked for during its run is queued again.
//   - Leases. River has no heartbeat: its rescuer takes a job for dead only
//     after the job timeout, so a check would wait over half an hour after a
//     kill. Nor does it stop a replica that has lost the database. See lease.go.
//   - Replacing a job. JobRetry leaves running jobs alone, and keeps the failures
//     that make the next pause long. So a task holds the ticket of its current
//     job, and a job with any other ticket ends without doing anything.
package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/riverqueue/river"

	"mcplatch/cmd/internal/app/sqldb"
)

// A Queue is safe for concurrent use.
type Queue struct {
	db       *sqldb.DB
	jobs     *river.Client[*sql.Tx] // inserts and lists; Work starts a client of its own
	log      *slog.Logger
	throttle *throttle
}

// New returns the queue that a database holds.
func New(db *sqldb.DB, log *slog.Logger) (*Queue, error) {
	// River must not be the one to give up on a job, as that would leave its task's row behind.
	jobs, err := river.NewClient(db.River, &river.Config{Logger: db.RiverLog, PollOnly: true, MaxAttempts: 10 * maxFailures})
	if err != nil {
		return nil, err
	}
	return &Queue{db: db, jobs: jobs, log: log, throttle: newThrottle()}, nil
}

// A job is what River stores for a task.
type job struct {
	Task   string `json:"task"`
	Ticket string `json:"ticket"`
	// A job that replaces an abandoned one carries on its counts.
	EarlierRuns     int `json:"earlier_runs,omitempty"`
	EarlierFailures int `json:"earlier_failures,omitempty"`
}

func (job) Kind() string { return "task" }

// Want asks for each task to run, after any run of it that has already begun.
func (q *Queue) Want(ctx context.Context, tasks ...Task) error {
	const perTransaction = 200 // so that deliveries do not wait behind a large installation
	for some := range slices.Chunk(tasks, perTransaction) {
		if err := sqldb.Transact(ctx, q.db.Writer, func(t *sqldb.Tx) { q.WantIn(t, some) }); err != nil {
			return err
		}
	}
	return nil
}

// WantIn is [Queue.Want] as part of a transaction. It runs the same few
// statements for any number of tasks, because deliveries wait for each one.
func (q *Queue) WantIn(t *sqldb.Tx, tasks []Task) {
	if len(tasks) == 0 {
		return
	}
	named, loads := map[string]Task{}, q.loads(t, tasks)
	var names [][1]string
	for _, task := range tasks {
		name := sqldb.Storable(task.String())
		named[name], names = task, append(names, [1]string{name})
	}
	queued := sqldb.AllIn(t, sqldb.Single[string], "SELECT name FROM tasks WHERE name IN (SELECT value ->> 0 FROM "+q.db.Elements+") AND NOT resting", sqldb.Encode(names))
	var rows [][5]string
	jobs := map[string]river.InsertManyParams{} // by ticket
	for _, name := range slices.Sorted(maps.Keys(named)) {
		task, ticket := named[name], rand.Text()
		place, grown := placeFor(task, loads[task.Installation])
		if !slices.Contains(queued, name) {
			loads[task.Installation] = grown
		}
		rows = append(rows, [5]string{name, strconv.FormatInt(task.Installation, 10), sqldb.Encode(task), place.Queue, ticket})
		jobs[ticket] = river.InsertManyParams{Args: job{Task: name, Ticket: ticket}, InsertOpts: place}
	}
	// A task that is queued or running keeps its job, and one that rests after a
	// failure gets a new one. Rows are locked in order, so replicas do not deadlock.
	tickets := sqldb.AllIn(t, sqldb.Single[string], `INSERT INTO tasks (name, installation, subject, lane, ticket)
		SELECT value ->> 0, CAST(value ->> 1 AS BIGINT), value ->> 2, value ->> 3, value ->> 4 FROM `+q.db.Elements+` WHERE TRUE ORDER BY 1
		ON CONFLICT (name) DO UPDATE SET wanted = tasks.wanted + 1, installation = excluded.installation, subject = excluded.subject, resting = FALSE,
			lane = CASE WHEN tasks.resting THEN excluded.lane ELSE tasks.lane END,
			ticket = CASE WHEN tasks.resting THEN excluded.ticket ELSE tasks.ticket END
		RETURNING ticket`, sqldb.Encode(rows))
	var fresh []river.InsertManyParams
	for _, ticket := range tickets {
		if job, isNew := jobs[ticket]; isNew {
			fresh = append(fresh, job)
		}
	}
	q.insert(t, fresh...)
}

func (q *Queue) insert(t *sqldb.Tx, jobs ...river.InsertManyParams) {
	if len(jobs) > 0 {
		t.Do(func(ctx context.Context, tx *sql.Tx) error {
			_, err := q.jobs.InsertManyTx(ctx, tx, jobs)
			return err
		})
	}
}

// Every asks for a task if no replica has done so within the last interval.
//
// River's periodic jobs keep their times in the leader's memory and start over
// at each election, so a daily task would run at every restart, or never.
func (q *Queue) Every(ctx context.Context, interval time.Duration, task Task) error {
	return sqldb.Transact(ctx, q.db.Writer, func(t *sqldb.Tx) {
		now := time.Now()
		if t.Exec("INSERT INTO marks VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2 WHERE marks.at <= $3", task.String(), now, now.Add(-interval)) > 0 {
			q.WantIn(t, []Task{task})
		}
	})
}

// OnChange asks for a task if a count differs from the one that it was last given for that task.
func (q *Queue) OnChange(ctx context.Context, count int64, task Task) error {
	return sqldb.Transact(ctx, q.db.Writer, func(t *sqldb.Tx) {
		if t.Exec("INSERT INTO marks VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2 WHERE marks.at <> $2", "count for "+task.String(), count) > 0 {
			q.WantIn(t, []Task{task})
		}
	})
}
