package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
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
	ApplyPolicy       Kind = "policy"        // its organisation's policy or pins have changed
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
		return fmt.Sprintf("%s %d", t.Kind, t.Installation)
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

func (s *Store) want(t *transaction, tasks []Task) {
	named := map[string]Task{}
	for _, task := range tasks {
		named[task.String()] = task
	}
	var jobs []river.InsertManyParams
	loads := map[int64]*load{}
	// In order, so that replicas do not deadlock.
	for _, name := range slices.Sorted(maps.Keys(named)) {
		task := named[name]
		// A task that is queued or running keeps its job. One that rests after a failure starts afresh.
		if t.exec("UPDATE tasks SET wanted = wanted + 1, installation = $2, subject = $3 WHERE name = $1 AND NOT resting",
			name, task.Installation, encode(task)) > 0 {
			continue
		}
		place, ticket := placeFor(t, task, loads), rand.Text()
		t.exec(`INSERT INTO tasks (name, installation, subject, lane, ticket) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (name) DO UPDATE SET wanted = tasks.wanted + 1, installation = $2, subject = $3, lane = $4, ticket = $5, resting = FALSE`,
			name, task.Installation, encode(task), place.Queue, ticket)
		jobs = append(jobs, river.InsertManyParams{Args: job{name, ticket}, InsertOpts: place})
	}
	if t.err == nil && len(jobs) > 0 {
		_, t.err = s.jobs.InsertManyTx(t.ctx, t.Tx, jobs)
	}
}

// A load counts an installation's tasks in two lanes.
type load struct{ express, overflow int }

func placeFor(t *transaction, task Task, loads map[int64]*load) *river.InsertOpts {
	// The worker decides when to give up, as it has a task to remove then.
	place := &river.InsertOpts{Queue: background, Priority: 1, MaxAttempts: 10 * maxAttempts}
	switch task.Kind {
	case Inventory, Prune:
		place.Priority = 2
		return place
	case SyncInstallation, ApplyPolicy, ListInstallations:
		return place
	}
	l := loads[task.Installation]
	if l == nil {
		const count = "SELECT COUNT(*) FROM (SELECT 1 FROM tasks WHERE installation = $1 AND lane = $2 LIMIT $3) AS some_tasks"
		l = &load{
			express:  oneIn[int](t, count, task.Installation, express, expressPlaces),
			overflow: oneIn[int](t, count, task.Installation, overflow, floodBacklog),
		}
		loads[task.Installation] = l
	}
	switch {
	case l.express < expressPlaces:
		l.express++
		place.Queue = express
		return place
	case l.overflow >= floodBacklog:
		place.Priority = 3
	case l.overflow >= busyBacklog:
		place.Priority = 2
	}
	l.overflow++
	place.Queue = overflow
	return place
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
