package queue

import (
	"context"
	"fmt"

	"github.com/riverqueue/river"

	"mcplatch/cmd/internal/app/sqldb"
)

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

// A load counts an installation's tasks in two lanes. Counting stops at the
// number past which placeFor would choose no differently.
type load struct {
	installation      int64
	express, overflow int
}

func (q *Queue) loads(t *sqldb.Tx, tasks []Task) map[int64]load {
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
	for _, l := range sqldb.AllIn(t, func(l *load) []any { return []any{&l.installation, &l.express, &l.overflow} },
		"SELECT CAST(value ->> 0 AS BIGINT), "+count(express, expressPlaces)+", "+count(overflow, floodBacklog)+" FROM "+q.db.Elements, sqldb.Encode(rows)) {
		loads[l.installation] = l
	}
	return loads
}

// placeFor chooses a task's lane and priority, and adds it to the load.
func placeFor(task Task, l load) (*river.InsertOpts, load) {
	place := &river.InsertOpts{Queue: background, Priority: 1}
	switch {
	case task.Kind == Inventory || task.Kind == Prune:
		place.Priority = 2
	case task.Kind == SyncInstallation || task.Kind == Follow || task.Kind == ApplyPolicy || task.Kind == ListInstallations:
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
func (q *Queue) Backlog(ctx context.Context) (map[string]int, error) {
	type count struct {
		lane  string
		tasks int
	}
	counts, err := sqldb.All(sqldb.Query(ctx, q.db.Reader, func(c *count) []any { return []any{&c.lane, &c.tasks} },
		"SELECT lane, COUNT(*) FROM tasks GROUP BY lane"))
	backlog := map[string]int{express: 0, overflow: 0, background: 0}
	for _, c := range counts {
		backlog[c.lane] = c.tasks
	}
	return backlog, err
}
