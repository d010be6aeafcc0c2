package queue

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
)

// cases run on an empty database of either kind.
var cases = map[string]func(*testing.T, *Queue){
	"one run at a time":  testOneRunAtATime,
	"waking":             testARequestWakesAFailedTask,
	"asked in a failure": testARequestDuringAFailingRunEndsThePause,
	"abandoned job":      testAnAbandonedJobRunsAgain,
	"replaced once":      testAnAbandonedJobIsReplacedOnce,
	"fatal task":         testATaskThatKillsItsReplicaIsDropped,
	"recurring requests": testEvery,
}

var sample = Task{Kind: ReviewPull, Installation: 7, Repository: "acme/site", Number: 4}

func TestSQLite(t *testing.T) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t, filepath.Join(t.TempDir(), "app.db")))
		})
	}
}

func open(t *testing.T, database string) *Queue {
	log := slog.New(slog.DiscardHandler)
	db, err := sqldb.Open(t.Context(), database, log)
	must(t, err)
	t.Cleanup(db.Close)
	q, err := New(db, log)
	must(t, err)
	return q
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func count(t *testing.T, q *Queue, statement string) int {
	t.Helper()
	n, err := sqldb.One[int](t.Context(), q.db.Reader, statement)
	must(t, err)
	return n
}

func work(t *testing.T, q *Queue, handle Handler) {
	ended := make(chan error)
	go func() { ended <- q.Work(t.Context(), 4, handle) }()
	t.Cleanup(func() { must(t, <-ended) })
}

func settle(t *testing.T, q *Queue) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if count(t, q, "SELECT COUNT(*) FROM tasks") == 0 {
			return
		}
	}
	t.Fatal("tasks are left")
}

func testOneRunAtATime(t *testing.T, q *Queue) {
	var running, asked, seen atomic.Int32
	for range 2 {
		work(t, q, func(context.Context, Task, int) error {
			if running.Add(1) > 1 {
				t.Error("two runs at once")
			}
			seen.Store(asked.Load())
			time.Sleep(60 * time.Millisecond)
			running.Add(-1)
			return nil
		})
	}
	for range 100 {
		asked.Add(1)
		must(t, q.Want(t.Context(), sample))
		time.Sleep(5 * time.Millisecond)
	}
	settle(t, q)
	if seen.Load() != 100 {
		t.Error("no run began after the last request")
	}
}

func testARequestWakesAFailedTask(t *testing.T, q *Queue) {
	ctx := t.Context()
	must(t, q.Want(ctx, sample))
	must(t, q.db.Write(ctx, "UPDATE river_job SET attempt = 20")) // this job can only fail
	work(t, q, func(_ context.Context, _ Task, attempt int) error {
		if attempt > 1 {
			return errors.New("GitHub is down")
		}
		return nil
	})
	for resting := false; !resting; time.Sleep(20 * time.Millisecond) {
		resting, _ = sqldb.One[bool](ctx, q.db.Reader, "SELECT resting FROM tasks")
	}
	must(t, q.Want(ctx, sample))
	settle(t, q)
}

func testARequestDuringAFailingRunEndsThePause(t *testing.T, q *Queue) {
	attempts := make(chan int, 3)
	work(t, q, func(ctx context.Context, task Task, attempt int) (err error) {
		if attempt == 2 {
			err = q.Want(ctx, task)
		}
		select {
		case attempts <- attempt:
		default:
		}
		return errors.Join(err, errors.New("GitHub answered 502"))
	})
	must(t, q.Want(t.Context(), sample))
	if got := [3]int{<-attempts, <-attempts, <-attempts}; got != [3]int{1, 2, 1} {
		t.Errorf("attempts %v; the third run should start afresh", got)
	}
}

func testEvery(t *testing.T, q *Queue) {
	for _, interval := range []time.Duration{time.Hour, time.Hour, 0} {
		must(t, q.Every(t.Context(), interval, Task{Kind: Prune}))
	}
	if wanted := count(t, q, "SELECT wanted FROM tasks"); wanted != 2 {
		t.Errorf("asked for %d times, want 2", wanted)
	}
}

// abandon leaves the waiting jobs as a replica does that is killed in their nth run.
func abandon(t *testing.T, q *Queue, nth int, heldUntil time.Time) {
	minuteAgo := time.Now().UTC().Add(-time.Minute).Format("2006-01-02 15:04:05.000+00:00")
	must(t, q.db.Write(t.Context(), "UPDATE river_job SET state = 'running', attempt = $1, attempted_at = '"+minuteAgo+"' WHERE state = 'available'", nth))
	must(t, q.db.Write(t.Context(), "UPDATE tasks SET holder = 'killed', held_until = $1", heldUntil))
}

func testAnAbandonedJobRunsAgain(t *testing.T, q *Queue) {
	must(t, q.Want(t.Context(), sample))
	free := time.Now().Add(1500 * time.Millisecond).Truncate(time.Millisecond)
	abandon(t, q, 3, free)
	var ranAs atomic.Int64
	work(t, q, func(_ context.Context, _ Task, attempt int) error {
		if time.Now().Before(free) {
			t.Error("it ran under another's lease")
		}
		ranAs.Store(int64(attempt))
		return nil
	})
	settle(t, q)
	if ranAs.Load() != 4 {
		t.Errorf("it ran as attempt %d, want 4", ranAs.Load())
	}
}

func testAnAbandonedJobIsReplacedOnce(t *testing.T, q *Queue) {
	must(t, q.Want(t.Context(), sample))
	abandon(t, q, 1, time.Time{})
	must(t, errors.Join(q.replaceAbandoned(t.Context()), q.replaceAbandoned(t.Context())))
	if jobs := count(t, q, "SELECT COUNT(*) FROM river_job"); jobs != 2 {
		t.Errorf("%d jobs, want the old one and a new one", jobs)
	}
}

func testATaskThatKillsItsReplicaIsDropped(t *testing.T, q *Queue) {
	must(t, q.Want(t.Context(), sample))
	for range 2 {
		abandon(t, q, maxRuns/2, time.Time{})
		must(t, q.replaceAbandoned(t.Context()))
	}
	work(t, q, func(_ context.Context, _ Task, attempt int) error {
		t.Errorf("it ran as attempt %d", attempt)
		return nil
	})
	settle(t, q)
}
