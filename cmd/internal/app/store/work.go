package store

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	mathrand "math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"mcplatch/forge"
)

const (
	// A running task is held under a lease. Its holder stops once it has failed
	// to renew for leaseDoubt, which leaves its last request time to land before
	// anyone else may start.
	lease, leaseRenewal, leaseDoubt = 10 * time.Second, time.Second, 6 * time.Second

	taskTimeout = 30 * time.Minute
	// With pauses that double up to an hour, the attempts last about a day.
	maxAttempts = 36
	maxPause    = time.Hour
	// maxRuns also counts those that never ended.
	maxRuns = 100
	// stopGrace is how long running tasks may go on after a stop.
	stopGrace = 20 * time.Second
)

// A Handler runs a task, for the given time in a row, counted from 1. After an
// error it is run again later, and after a [*forge.LimitError] when that ends.
type Handler func(ctx context.Context, task Task, attempt int) error

// Work runs tasks until ctx ends and those under way have stopped.
func (s *Store) Work(ctx context.Context, workers int, handle Handler) error {
	registry := river.NewWorkers()
	river.AddWorker(registry, &worker{Store: s, handle: handle})
	client, err := river.NewClient(s.driver, &river.Config{
		Workers: registry,
		Queues: map[string]river.QueueConfig{
			express:    {MaxWorkers: workers},
			overflow:   {MaxWorkers: workers},
			background: {MaxWorkers: max(workers/4, 1)},
		},
		Logger:   s.riverLog(),
		PollOnly: true, FetchPollInterval: 200 * time.Millisecond, FetchCooldown: 20 * time.Millisecond,
		JobTimeout: taskTimeout, SoftStopTimeout: stopGrace,
		CompletedJobRetentionPeriod: time.Minute,
	})
	if err != nil {
		return err
	}
	for err := client.Start(ctx); err != nil; err = client.Start(ctx) {
		if !sleep(ctx, time.Second) {
			return nil
		}
		s.log.Warn("the queue could not start; trying again", "error", err)
	}
	for sleep(ctx, leaseRenewal) {
		if err := s.rescue(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("could not look for abandoned jobs", "error", err)
		}
	}
	<-client.Stopped()
	return nil
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// rescue queues again the jobs that are marked as running while nobody holds
// their task. River would too, but only after the longest that a job may take.
func (s *Store) rescue(ctx context.Context) error {
	const most = 1000
	running, err := s.jobs.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(most))
	if err != nil {
		return err
	}
	for _, row := range running.Jobs {
		if row.AttemptedAt != nil && time.Since(*row.AttemptedAt) > lease {
			err = errors.Join(err, s.write(ctx, `UPDATE river_job SET state = 'available' WHERE id = $1 AND attempt = $2 AND state = 'running'
				AND NOT EXISTS (SELECT 1 FROM tasks WHERE name = river_job.args ->> 'task' AND held_until > `+s.now+")", row.ID, row.Attempt))
		}
	}
	return err
}

type worker struct {
	river.WorkerDefaults[job]
	*Store
	handle Handler
}

// NextRetry counts only the task's own failures, not runs that a kill cut short.
// It spreads retries out, so that they do not all return together after an outage.
func (*worker) NextRetry(j *river.Job[job]) time.Time {
	pause := min(time.Second<<min(len(j.Errors), maxAttempts/2), maxPause)
	return time.Now().Add(pause*3/4 + mathrand.N(pause/4))
}

// A hold is one run's lease on a task.
type hold struct {
	name, holder string
	task         Task
	wanted       int64 // how many requests this run meets
}

// postpone puts a job off without counting a failure against its task.
func (w *worker) postpone(databaseErr error) error {
	if databaseErr == nil {
		return nil
	}
	w.log.Warn("a task waits for the database", "error", databaseErr)
	return river.JobSnooze(time.Second)
}

func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	if err := w.rush.giveWay(ctx); err != nil {
		return err
	}
	began := time.Now()
	h, err := first(query(ctx, w.writer, func(h *hold) []any { return []any{&h.name, &h.holder, fromJSON(&h.task), &h.wanted} },
		"UPDATE tasks SET holder = $3, held_until = "+w.now+" + $4, resting = FALSE WHERE name = $1 AND ticket = $2 AND held_until <= "+w.now+
			" RETURNING name, holder, subject, wanted", j.Args.Task, j.Args.Ticket, rand.Text(), lease.Milliseconds()))
	if err != nil {
		return w.postpone(err)
	}
	if h.name == "" {
		current, err := one[bool](ctx, w.reader, "SELECT TRUE FROM tasks WHERE name = $1 AND ticket = $2", j.Args.Task, j.Args.Ticket)
		if current {
			return river.JobSnooze(time.Second) // until the lease ends
		}
		return w.postpone(err)
	}
	failure := errors.New("its last run never ended") // it may be what ends the process
	if j.Attempt <= maxRuns {
		failure = w.run(ctx, h, began, j.Attempt)
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseDoubt)
	defer cancel()
	limit, limited := errors.AsType[*forge.LimitError](failure)
	switch {
	case failure == nil:
		return w.postpone(w.finish(ctx, h))
	case !limited && (len(j.Errors)+1 >= maxAttempts || j.Attempt > maxRuns):
		w.log.Error("gave up on a task", "task", h.name, "attempts", j.Attempt, "error", failure)
		return w.postpone(w.finish(ctx, h))
	}
	// A new request wakes a resting task, which would be futile under a rate limit.
	wanted, err := one[int64](ctx, w.writer, "UPDATE tasks SET held_until = 0, resting = $3 WHERE name = $1 AND holder = $2 RETURNING wanted", h.name, h.holder, !limited)
	switch {
	case err != nil:
		return w.postpone(err)
	case limited:
		return river.JobSnooze(max(time.Until(limit.Until), 0) + mathrand.N(time.Second))
	case wanted > h.wanted && len(j.Errors) > 0:
		// One that came during the run must not wait out a long pause either.
		return w.postpone(w.finish(ctx, h))
	}
	return failure
}

// run calls the handler, renewing the lease for as long as that takes.
func (w *worker) run(ctx context.Context, h hold, began time.Time, attempt int) error {
	ctx, cancel := context.WithCancelCause(ctx)
	doubt := time.AfterFunc(leaseDoubt-time.Since(began), func() { cancel(errors.New("the task's lease could not be renewed")) })
	renewing := make(chan struct{})
	defer func() {
		cancel(nil)
		<-renewing
		doubt.Stop()
	}()
	go func() {
		defer close(renewing)
		for sleep(ctx, leaseRenewal) {
			asked := time.Now()
			held, _ := exec(ctx, w.writer, "UPDATE tasks SET held_until = "+w.now+" + $3 WHERE name = $1 AND holder = $2 AND held_until > 0",
				h.name, h.holder, lease.Milliseconds())
			if held > 0 {
				doubt.Reset(leaseDoubt - time.Since(asked))
			}
		}
	}()
	err := w.handle(ctx, h.task, attempt)
	// A handler that was cut short may have passed that off as a result.
	return errors.Join(err, context.Cause(ctx))
}

// finish removes the task. If it was asked for again meanwhile, it goes to the back of the queue.
func (s *Store) finish(ctx context.Context, h hold) error {
	return transact(ctx, s.writer, func(t *transaction) {
		var last hold
		last, t.err = first(query(ctx, t.Tx, func(h *hold) []any { return []any{fromJSON(&h.task), &h.wanted} },
			"DELETE FROM tasks WHERE name = $1 AND holder = $2 RETURNING subject, wanted", h.name, h.holder))
		if last.wanted > h.wanted {
			s.want(t, []Task{last.task})
		}
	})
}

// riverLog leaves out River's routine messages.
func (s *Store) riverLog() *slog.Logger { return slog.New(warningsOnly{s.log.Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
