package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
)

// A BurstPull is one pull request of a burst, in an installation or anywhere
// else on GitHub. Its JSON is the API's.
type BurstPull struct {
	AuthorID   int64     `json:"author_id"`
	Author     string    `json:"author"`
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	Live       bool      `json:"live"`
	Merged     bool      `json:"merged"`
	Created    time.Time `json:"created"`
}

const burstColumns = "author_id, repository, number, author, live, merged, created_at"

func (b *BurstPull) fields() []any {
	return []any{&b.AuthorID, &b.Repository, &b.Number, &b.Author, &b.Live, &b.Merged, sqldb.FromMillis(&b.Created)}
}

// SaveBurst adds pull requests to their author's timeline.
func (s *Store) SaveBurst(ctx context.Context, pulls []BurstPull) error {
	// In order, so that replicas do not deadlock.
	pulls = slices.SortedFunc(slices.Values(pulls), func(a, b BurstPull) int {
		return cmp.Or(cmp.Compare(key(a.Repository), key(b.Repository)), a.Number-b.Number)
	})
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		for _, b := range pulls {
			t.Exec("INSERT INTO bursts ("+burstColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (author_id, repository, number) DO UPDATE SET live = bursts.live OR $5, merged = bursts.merged OR $6`,
				b.AuthorID, key(b.Repository), b.Number, b.Author, b.Live, b.Merged, b.Created)
		}
	})
}

// Timeline returns the pull requests of an account's bursts from a time on, oldest first.
func (s *Store) Timeline(ctx context.Context, author int64, from time.Time) ([]BurstPull, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, (*BurstPull).fields,
		"SELECT "+burstColumns+" FROM bursts WHERE author_id = $1 AND created_at >= $2 ORDER BY created_at, repository, number", author, from))
}

// An Arrival is a pull request that proposes an endpoint.
type Arrival struct {
	Repository string
	Number     int
	AuthorID   int64
	Author     string
}

// AddArrival records an arrival, and returns those of the endpoint within the last span.
func (s *Store) AddArrival(ctx context.Context, endpoint string, a Arrival, span time.Duration) ([]Arrival, error) {
	now := time.Now()
	if err := s.db.Write(ctx, "INSERT INTO arrivals VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
		endpoint, key(a.Repository), a.Number, a.AuthorID, a.Author, now); err != nil {
		return nil, err
	}
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, func(a *Arrival) []any { return []any{&a.Repository, &a.Number, &a.AuthorID, &a.Author} },
		"SELECT repository, number, author_id, author FROM arrivals WHERE endpoint = $1 AND seen_at >= $2 ORDER BY seen_at", endpoint, now.Add(-span)))
}

// An Alert is one that was raised. Its JSON is the API's.
type Alert struct {
	alert.Alert
	SentTo []string `json:"sent_to"`
}

const alertColumns = "id, kind, severity, subject, summary, details, sent_to, raised_at"

func (a *Alert) fields() []any {
	return []any{&a.ID, &a.Kind, textColumn(a.Severity.UnmarshalText), &a.Subject, &a.Summary, sqldb.FromJSON(&a.Details),
		textColumn(func(names []byte) error {
			a.SentTo = strings.Fields(string(names))
			return nil
		}), sqldb.FromMillis(&a.Time)}
}

// A textColumn hands a column's text to a parser.
type textColumn func([]byte) error

func (parse textColumn) Scan(value any) error {
	stored, _ := value.(string)
	return parse([]byte(stored))
}

// Raise records an alert and queues it for each sink. If the topic was raised within the last
// span, it only updates that alert's text, and returns false.
func (s *Store) Raise(ctx context.Context, topic string, span time.Duration, a alert.Alert, sinks []string) (fresh bool, err error) {
	err = sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		var id string
		id, fresh = s.raiseIn(t, topic, span, a, sinks)
		describeAlert(t, id, a)
	})
	return fresh && err == nil, err
}

// raiseIn returns the id of the topic's alert, which has no text yet if it is fresh.
func (s *Store) raiseIn(t *sqldb.Tx, topic string, span time.Duration, a alert.Alert, sinks []string) (id string, fresh bool) {
	proposed, now := rand.Text(), time.Now()
	id = sqldb.OneIn[string](t, `INSERT INTO topics VALUES ($1, $2, $3) ON CONFLICT (topic)
		DO UPDATE SET seen_at = $3, alert = CASE WHEN topics.seen_at < $4 THEN $2 ELSE topics.alert END RETURNING alert`,
		topic, proposed, now, now.Add(-span))
	t.Exec(`INSERT INTO alerts (id, topic, kind, severity, subject, summary, details, raised_at) VALUES ($1, $2, $3, $4, '', '', '[]', $5) ON CONFLICT DO NOTHING`,
		id, topic, a.Kind, a.Severity.String(), now)
	if id != proposed {
		return id, false
	}
	var tasks []queue.Task
	for _, sink := range sinks {
		tasks = append(tasks, queue.Task{Kind: queue.SendAlert, Alert: id, Sink: sink})
	}
	s.Queue.WantIn(t, tasks)
	return id, true
}

func describeAlert(t *sqldb.Tx, id string, a alert.Alert) {
	t.Exec("UPDATE alerts SET subject = $2, summary = $3, details = $4 WHERE id = $1", id, a.Subject, a.Summary, sqldb.Encode(append([]string{}, a.Details...)))
}

// Alert returns the zero Alert for one that has been pruned.
func (s *Store) Alert(ctx context.Context, id string) (Alert, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, (*Alert).fields, "SELECT "+alertColumns+" FROM alerts WHERE id = $1", id))
}

// MarkSent records that a sink has taken an alert.
func (s *Store) MarkSent(ctx context.Context, id, sink string) error {
	return s.db.Write(ctx, "UPDATE alerts SET sent_to = sent_to || $2 WHERE id = $1", id, " "+sink)
}
