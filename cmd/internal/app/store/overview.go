package store

import (
	"context"
	"fmt"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// Totals are the API's counts.
type Totals struct {
	Repositories int `json:"repositories"`
	Failing      int `json:"failing_repositories"`
	Unchecked    int `json:"unchecked_repositories"`
	Unpinned     int `json:"unpinned_repositories"`
	Servers      int `json:"live_servers"`  // each once, however often it is used
	Autoruns     int `json:"live_autoruns"` // likewise
	Blocked      int `json:"blocked_pull_requests"`
	Bursts       int `json:"burst_accounts"` // whose burst is not over
	RecentBursts int `json:"recent_burst_accounts"`
	Drift        int `json:"standing_drift"`
	Backlog      int `json:"waiting_tasks"`
}

// Totals counts them.
func (s *Store) Totals(ctx context.Context) (t Totals, err error) {
	count := func(into *int, list Counter, selection Selection) {
		if err == nil {
			*into, err = list.Count(ctx, s, selection)
		}
	}
	t, err = sqldb.First(sqldb.Query(ctx, s.db.Reader, func(t *Totals) []any { return []any{&t.Servers, &t.Autoruns, &t.Backlog} },
		`SELECT COUNT(*) FILTER (WHERE kind = 'server'), COUNT(*) FILTER (WHERE kind = 'autorun'), (SELECT COUNT(*) FROM tasks) FROM
		(SELECT MIN(subject_kind) AS kind FROM servers WHERE live AND subject_kind IN ('server', 'autorun') GROUP BY subject_id) AS used`))
	count(&t.Repositories, Repositories, nil)
	count(&t.Failing, Repositories, Selection{"verdict": "fail"})
	count(&t.Unchecked, Repositories, Selection{"checked": "no"})
	count(&t.Unpinned, Repositories, Selection{"pinned": "no"})
	count(&t.Blocked, Blocked, Selection{"state": "open"})
	count(&t.Bursts, BurstAccounts, Selection{"state": "recent,open"})
	count(&t.RecentBursts, BurstAccounts, Selection{"state": "recent"})
	count(&t.Drift, Drift, Selection{"state": "standing"})
	return t, err
}

// A Counter is a [List] of any type.
type Counter interface {
	Count(context.Context, *Store, Selection) (int, error)
}

// A Knowledge says how far the inventory can be trusted.
type Knowledge struct {
	Repositories, Unchecked, Unpinned, Waiting, Overdue, Outdated int
	Backlog                                                       int
}

// Knowledge counts repositories, and the tasks that are not done.
func (s *Store) Knowledge(ctx context.Context) (Knowledge, error) {
	var q query
	statement := q.finish(`SELECT COUNT(*), COUNT(*) FILTER (WHERE NOT fully_checked), COUNT(*) FILTER (WHERE unpinned > 0), COUNT(*) FILTER (WHERE verdict = ''),
		COUNT(*) FILTER (WHERE ` + isOverdue + `), COUNT(*) FILTER (WHERE outdated), (SELECT COUNT(*) FROM tasks) FROM repositories`)
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, func(k *Knowledge) []any {
		return []any{&k.Repositories, &k.Unchecked, &k.Unpinned, &k.Waiting, &k.Overdue, &k.Outdated, &k.Backlog}
	}, statement, q.args...))
}

// A Trouble is the severe findings that stand against one subject, on all default branches.
type Trouble struct {
	Worst                  Finding
	Findings, Repositories int
	Unchecked              int // findings that were not checked again
	First                  time.Time
}

// Troubles returns the worst, and the newest of equally bad ones.
func (s *Store) Troubles(ctx context.Context, most int) ([]Trouble, error) {
	severe := fmt.Sprintf("number = 0 AND settled = FALSE AND rank >= %d", scan.High)
	// A finding without a subject stands for itself.
	troubles, err := sqldb.All(sqldb.Query(ctx, s.db.Reader, func(t *Trouble) []any {
		return []any{&t.Worst.SubjectID, &t.Worst.ID, &t.Findings, &t.Repositories, &t.Unchecked, sqldb.FromMillis(&t.First)}
	}, `SELECT subject_id, CASE subject_id WHEN '' THEN finding ELSE '' END, COUNT(*), COUNT(DISTINCT repository), COUNT(*) FILTER (WHERE state = 'unchecked'), MIN(first_at)
		FROM findings WHERE `+severe+` GROUP BY 1, 2 ORDER BY MAX(rank) DESC, MAX(first_at) DESC, 1, 2 LIMIT $1`, most))
	for i := 0; i < len(troubles) && err == nil; i++ {
		worst := &troubles[i].Worst
		// Drift says what happened, where the findings beside it say only what the new text is.
		*worst, err = sqldb.First(sqldb.Query(ctx, s.db.Reader, (*Finding).fields, "SELECT "+findingColumns+" FROM findings WHERE "+severe+
			" AND subject_id = $1 AND $2 IN ('', finding) ORDER BY rank DESC, category <> 'drift', first_at, repository, finding LIMIT 1", worst.SubjectID, worst.ID))
	}
	return troubles, err
}

// A Day counts what was new on one day in UTC.
type Day struct {
	Date     time.Time
	Findings int // high or critical, on default branches
	Blocked  int // pull requests opened that day which do not pass
}

// Days returns a number of them, up to today.
func (s *Store) Days(ctx context.Context, n int) ([]Day, error) {
	const day = 24 * time.Hour
	first, days := time.Now().UTC().Truncate(day).AddDate(0, 0, 1-n), make([]Day, n)
	for i := range days {
		days[i].Date = first.AddDate(0, 0, i)
	}
	type sum struct{ day, findings, blocked int }
	for sum, err := range sqldb.Query(ctx, s.db.Reader, func(s *sum) []any { return []any{&s.day, &s.findings, &s.blocked} }, fmt.Sprintf(
		`SELECT (first_at - $1) / %[1]d, COUNT(*), 0 FROM findings WHERE number = 0 AND `+eitherWay+` AND rank >= %[2]d AND first_at >= $1 GROUP BY 1 UNION ALL
		SELECT (created_at - $1) / %[1]d, 0, COUNT(*) FROM pulls WHERE %[3]s AND created_at >= $1 GROUP BY 1`, day.Milliseconds(), scan.High, Blocked.where), first) {
		if err != nil {
			return nil, err
		}
		if sum.day < n { // a forge's clock may be ahead
			days[sum.day].Findings += sum.findings
			days[sum.day].Blocked += sum.blocked
		}
	}
	return days, nil
}
