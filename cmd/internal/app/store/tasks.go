package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/riverqueue/river"
)

// Kind says what a [Task] does.
type Kind string

// The kinds of task. Their names are stored.
const (
	ReviewPull        Kind = "pull"          // Repository, Number
	ReviewCommit      Kind = "commit"        // Repository, Commit: the pull requests at that head
	ReviewGroup       Kind = "group"         // Repository, Commit, Group
	Inventory         Kind = "inventory"     // Repository
	SyncInstallation  Kind = "installation"  // lists its repositories
	ApplyPolicy       Kind = "policy"        // Repository, or none for the organisation: its policy or pins have changed
	ListInstallations Kind = "installations" // of the whole App
	CatchUp           Kind = "catch-up"      // on missed deliveries
	SendAlert         Kind = "alert"         // Alert, Sink
	Prune             Kind = "prune"
)

// A Task names a subject to bring up to date. It says nothing of the subject's
// state, which is read when the task runs, so tasks may come in any order and
// any number of requests for one are met by the next run.
type Task struct {
	Kind         Kind   `json:"kind"`
	Installation int64  `json:"installation,omitempty"`
	Repository   string `json:"repository,omitempty"`
	Number       int    `json:"number,omitempty"`
	Commit       string `json:"commit,omitempty"`
	Group        Group  `json:"group,omitzero"`
	Alert        string `json:"alert,omitempty"`
	Sink         string `json:"sink,omitempty"`
}

// A Group is the rest of what names an entry of a merge queue.
type Group struct {
	BaseRef string `json:"base_ref"`
	BaseSHA string `json:"base_sha"`
	HeadRef string `json:"head_ref"`
}

// String names the subject. Tasks with one name never run at the same time.
func (t Task) String() string {
	switch t.Kind {
	case ReviewPull:
		return fmt.Sprintf("%s %s#%d", t.Kind, key(t.Repository), t.Number)
	case SyncInstallation, ApplyPolicy:
		return strings.TrimSpace(fmt.Sprintf("%s %d %s", t.Kind, t.Installation, key(t.Repository)))
	}
	return strings.Join(strings.Fields(fmt.Sprintln(t.Kind, key(t.Repository), t.Commit, t.Alert, t.Sink)), " ")
}

// key is a repository's name as it is stored: GitHub ignores letter case.
func key(repository string) string { return strings.ToLower(repository) }

// The lanes are River queues, each with workers of its own.
const (
	// An installation gets a few places in the express lane, and queues the
	// rest of its work in overflow, so that a flood delays nobody else.
	express  = "express"
	overflow = "overflow"
	// background is for work that nobody is waiting for.
	background = "background"

	expressPlaces = 4
	// In overflow, an installation's tasks drop in priority at these backlogs,
	// so that a small flood passes a large one.
	busyBacklog, floodBacklog = 32, 256
)

// A job is how River knows a task. One whose ticket is no longer the task's has been replaced.
type job struct {
	Task   string `json:"task"`
	Ticket string `json:"ticket"`
}

func (job) Kind() string { return "task" }

// Want asks for each task to run, after any run of it that has already begun.
func (s *Store) Want(ctx context.Context, tasks ...Task) error {
	const perTransaction = 200 // so that deliveries do not wait behind a large installation
	for some := range slices.Chunk(tasks, perTransaction) {
		if err := transact(ctx, s.writer, func(t *transaction) { s.want(t, some) }); err != nil {
			return err
		}
	}
	return nil
}

// want takes the same few statements for any number of tasks, as each is a
// round trip that every waiting delivery pays for.
func (s *Store) want(t *transaction, tasks []Task) {
	if len(tasks) == 0 {
		return
	}
	named, loads := map[string]Task{}, s.loads(t, tasks)
	var names [][1]string
	for _, task := range tasks {
		name := storable(task.String())
		named[name], names = task, append(names, [1]string{name})
	}
	queued := allIn(t, alone[string], "SELECT name FROM tasks WHERE name IN (SELECT value ->> 0 FROM "+s.elements+") AND NOT resting", encode(names))
	var rows [][5]string
	jobs := map[string]river.InsertManyParams{} // by ticket
	for _, name := range slices.Sorted(maps.Keys(named)) {
		task, ticket := named[name], rand.Text()
		place, grown := placeFor(task, loads[task.Installation])
		if !slices.Contains(queued, name) {
			loads[task.Installation] = grown
		}
		rows = append(rows, [5]string{name, strconv.FormatInt(task.Installation, 10), encode(task), place.Queue, ticket})
		jobs[ticket] = river.InsertManyParams{Args: job{name, ticket}, InsertOpts: place}
	}
	// A task that is queued or running keeps its job, and one that rests after a
	// failure starts afresh. The order keeps replicas from deadlock.
	tickets := allIn(t, alone[string], `INSERT INTO tasks (name, installation, subject, lane, ticket)
		SELECT value ->> 0, CAST(value ->> 1 AS BIGINT), value ->> 2, value ->> 3, value ->> 4 FROM `+s.elements+` WHERE TRUE ORDER BY 1
		ON CONFLICT (name) DO UPDATE SET wanted = tasks.wanted + 1, installation = excluded.installation, subject = excluded.subject, resting = FALSE,
			lane = CASE WHEN tasks.resting THEN excluded.lane ELSE tasks.lane END,
			ticket = CASE WHEN tasks.resting THEN excluded.ticket ELSE tasks.ticket END
		RETURNING ticket`, encode(rows))
	var fresh []river.InsertManyParams
	for _, ticket := range tickets {
		if job, isNew := jobs[ticket]; isNew {
			fresh = append(fresh, job)
		}
	}
	if t.err == nil && len(fresh) > 0 {
		_, t.err = s.jobs.InsertManyTx(t.ctx, t.Tx, fresh)
	}
}

// A load counts an installation's tasks in two lanes, as far as that matters.
type load struct {
	installation      int64
	express, overflow int
}

func (s *Store) loads(t *transaction, tasks []Task) map[int64]load {
	loads := map[int64]load{}
	var rows [][1]int64
	for _, task := range tasks {
		if _, listed := loads[task.Installation]; !listed {
			loads[task.Installation], rows = load{}, append(rows, [1]int64{task.Installation})
		}
	}
	count := func(lane string, most int) string {
		return fmt.Sprintf("(SELECT COUNT(*) FROM (SELECT 1 FROM tasks WHERE installation = CAST(value ->> 0 AS BIGINT) AND lane = '%s' LIMIT %d) AS waiting)", lane, most)
	}
	for _, l := range allIn(t, func(l *load) []any { return []any{&l.installation, &l.express, &l.overflow} },
		"SELECT CAST(value ->> 0 AS BIGINT), "+count(express, expressPlaces)+", "+count(overflow, floodBacklog)+" FROM "+s.elements, encode(rows)) {
		loads[l.installation] = l
	}
	return loads
}

// placeFor chooses a task's lane and priority, and adds it to the load.
func placeFor(task Task, l load) (*river.InsertOpts, load) {
	// The worker decides when to give up, as it has a task to remove then.
	place := &river.InsertOpts{Queue: background, Priority: 1, MaxAttempts: 10 * maxAttempts}
	switch {
	case task.Kind == Inventory || task.Kind == Prune:
		place.Priority = 2
	case task.Kind == SyncInstallation || task.Kind == ApplyPolicy || task.Kind == ListInstallations:
	case l.express < expressPlaces:
		l.express++
		place.Queue = express
	default:
		if l.overflow >= floodBacklog {
			place.Priority = 3
		} else if l.overflow >= busyBacklog {
			place.Priority = 2
		}
		l.overflow++
		place.Queue = overflow
	}
	return place, l
}

// Backlog counts the unfinished tasks of each lane.
func (s *Store) Backlog(ctx context.Context) (map[string]int, error) {
	type count struct {
		lane  string
		tasks int
	}
	counts, err := all(query(ctx, s.reader, func(c *count) []any { return []any{&c.lane, &c.tasks} },
		"SELECT lane, COUNT(*) FROM tasks GROUP BY lane"))
	backlog := map[string]int{express: 0, overflow: 0, background: 0}
	for _, c := range counts {
		backlog[c.lane] = c.tasks
	}
	return backlog, err
}
