package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
)

const (
	taskTimeout = 30 * time.Minute
	// With pauses that double up to maxPause, this many failures take about a day.
	maxFailures = 36
	maxPause    = time.Hour
	// maxRuns also counts runs that never ended, in case the task is what kills the process.
	maxRuns = 100
	// stopGrace is how long running tasks may go on after a stop.
	stopGrace = 20 * time.Second
)

// A Handler runs a task. Attempts count from 1. After an error the task is run
// again later, and after a [*forge.LimitError] when the limit ends.
type Handler func(ctx context.Context, task Task, attempt int) error

// Work runs tasks until ctx ends and those under way have stopped.
func (q *Queue) Work(ctx context.Context, workers int, handle Handler) error {
	registry := river.NewWorkers()
	river.AddWorker(registry, &worker{Queue: q, handle: handle})
	client, err := river.NewClient(q.db.River, &river.Config{
		Workers: registry,
		Queues: map[string]river.QueueConfig{
			express:    {MaxWorkers: workers},
			overflow:   {MaxWorkers: workers},
			background: {MaxWorkers: max(workers/4, 1)},
		},
		Logger:   q.db.RiverLog,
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
		q.log.Warn("the queue could not start; trying again", "error", err)
	}
	for sleep(ctx, leaseRenewal) {
		if err := q.replaceAbandoned(ctx); err != nil && ctx.Err() == nil {
			q.log.Warn("could not look for abandoned jobs", "error", err)
		}
	}
	<-client.Stopped()
	return nil
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

type worker struct {
	river.WorkerDefaults[job]
	*Queue
	handle Handler
}

// runs includes the current one.
func runs(j *river.Job[job]) int { return j.Args.EarlierRuns + j.Attempt }

// failures leaves out the current run, and runs that a kill cut short.
func failures(j *river.Job[job]) int { return j.Args.EarlierFailures + len(j.Errors) }

// NextRetry is the retry policy. River's own has no ceiling, and would soon
// pause for days. The jitter keeps tasks from returning together after an outage.
func (*worker) NextRetry(j *river.Job[job]) time.Time {
	pause := min(time.Second<<min(failures(j), maxFailures/2), maxPause)
	return time.Now().Add(pause*3/4 + rand.N(pause/4))
}

func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	if err := w.throttle.wait(ctx); err != nil {
		return err
	}
	held, err := w.acquire(ctx, j.Args)
	switch {
	case errors.Is(err, errReplaced):
		return nil
	case errors.Is(err, errLeased):
		return river.JobSnooze(time.Second)
	case err != nil:
		return w.snoozeOn(err)
	}
	failure := errors.New("its last run never ended")
	if runs(j) <= maxRuns {
		failure = w.whileRenewing(ctx, held, func(ctx context.Context) error { return w.handle(ctx, held.task, runs(j)) })
	}
	// The outcome is recorded even if the replica is stopping.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalDeadline)
	defer cancel()
	return w.conclude(ctx, j, held, failure)
}

// conclude records how a run ended, and returns what River is to do with the job.
func (w *worker) conclude(ctx context.Context, j *river.Job[job], held lease, failure error) error {
	limit, limited := errors.AsType[*forge.LimitError](failure)
	switch {
	case failure == nil:
		return w.snoozeOn(w.finish(ctx, held))
	case !limited && (failures(j)+1 >= maxFailures || runs(j) > maxRuns):
		w.log.Error("gave up on a task", "task", held.name, "attempts", runs(j), "error", failure)
		return w.snoozeOn(w.finish(ctx, held))
	}
	// Under a rate limit the task does not rest: waking it early would not help.
	askedAgain, err := w.release(ctx, held, !limited)
	switch {
	case err != nil:
		return w.snoozeOn(err)
	case limited:
		return river.JobSnooze(max(time.Until(limit.Until), 0) + rand.N(time.Second))
	case askedAgain && failures(j) > 0:
		// A request that came during the run should not wait out a long pause.
		return w.snoozeOn(w.finish(ctx, held))
	}
	return failure
}

// snoozeOn puts a job off after an error of the database, which is not the task's failure.
func (w *worker) snoozeOn(databaseErr error) error {
	if databaseErr == nil {
		return nil
	}
	w.log.Warn("a task waits for the database", "error", databaseErr)
	return river.JobSnooze(time.Second)
}

// finish removes the task. If it was asked for again meanwhile, it goes to the back of the queue.
func (q *Queue) finish(ctx context.Context, held lease) error {
	return sqldb.Transact(ctx, q.db.Writer, func(t *sqldb.Tx) {
		removed := sqldb.AllIn(t, (*taskRow).fields, "DELETE FROM tasks WHERE name = $1 AND holder = $2 RETURNING subject, wanted", held.name, held.holder)
		if len(removed) > 0 && removed[0].wanted > held.wanted {
			q.WantIn(t, []Task{removed[0].task})
		}
	})
}
