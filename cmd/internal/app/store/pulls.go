package store

import (
	"context"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/forge"
	"mcplatch/scan"
)

// State says whether a pull request is open.
type State string

// The states of a pull request.
const (
	Opened State = "open"
	Closed State = "closed"
	Merged State = "merged"
	// Uncovered is for one that was open when the App lost its repository, and so all news of it.
	Uncovered State = "uncovered"
)

// BurstLevel says what sort of burst a pull request was judged to be part of.
type BurstLevel int

// The levels, mildest first.
const (
	NoBurst BurstLevel = iota
	ListingBurst
	LiveBurst
)

// A Pull is the last review of a pull request. Its JSON is the API's.
type Pull struct {
	Repository   string         `json:"repository"`
	Number       int            `json:"number"`
	Installation int64          `json:"installation"`
	Private      bool           `json:"private"`
	AuthorID     int64          `json:"author_id"`
	Author       string         `json:"author"`
	State        State          `json:"state"`
	Head         string         `json:"head"`
	Verdict      scan.Verdict   `json:"verdict"`
	Reason       string         `json:"reason"` // empty if it changes nothing for agents
	Live         bool           `json:"live"`
	Adds         []string       `json:"adds"`
	Autorun      bool           `json:"autorun"` // one of Adds is an autorun
	Burst        BurstLevel     `json:"-"`
	Criticals    []scan.Finding `json:"-"` // of every review so far; read only by [Store.Pull]
	Created      time.Time      `json:"created"`
	Judged       time.Time      `json:"judged"`
}

// Task returns the task that reviews the pull request again.
func (p Pull) Task() queue.Task {
	return queue.Task{Kind: queue.ReviewPull, Installation: p.Installation, Repository: p.Repository, Number: p.Number}
}

const pullColumns = "repository, number, installation, private, author_id, author, state, head, verdict, reason, live, adds, burst, created_at, judged_at, autorun"

func (p *Pull) fields() []any {
	return []any{
		&p.Repository, &p.Number, &p.Installation, &p.Private, &p.AuthorID, &p.Author, &p.State, &p.Head,
		&p.Verdict, &p.Reason, &p.Live, sqldb.FromJSON(&p.Adds), &p.Burst, sqldb.FromMillis(&p.Created), sqldb.FromMillis(&p.Judged), &p.Autorun,
	}
}

func (s *Store) pulls(ctx context.Context, condition string, args ...any) ([]Pull, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, (*Pull).fields, "SELECT "+pullColumns+" FROM pulls WHERE "+condition, args...))
}

// Pull returns the zero Pull for one that was never reviewed.
func (s *Store) Pull(ctx context.Context, repository string, number int) (Pull, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, func(p *Pull) []any { return append(p.fields(), sqldb.FromJSON(&p.Criticals)) },
		"SELECT "+pullColumns+", criticals FROM pulls WHERE repository = $1 AND number = $2", key(repository), number))
}

// SavePull adds or replaces a pull request.
func (s *Store) SavePull(ctx context.Context, p Pull) error {
	return s.db.Write(ctx, "INSERT INTO pulls ("+pullColumns+`, criticals) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
		ON CONFLICT (repository, number) DO UPDATE SET installation = $3, private = $4, author_id = $5, author = $6, state = $7, head = $8,
		verdict = $9, reason = $10, live = $11, adds = $12, burst = $13, created_at = $14, judged_at = $15, autorun = $16, criticals = $17`,
		key(p.Repository), p.Number, p.Installation, p.Private, p.AuthorID, p.Author, string(p.State), p.Head,
		string(p.Verdict), p.Reason, p.Live, sqldb.Encode(append([]string{}, p.Adds...)), int(p.Burst), p.Created, p.Judged, p.Autorun, sqldb.Encode(p.Criticals))
}

// maxNearby, on each side, is far more than it takes to show a burst.
const maxNearby = "100"

// Nearby is the burst lookup. It returns an account's pull requests, in any
// installation, that add servers and were opened within a span of a time, oldest first.
func (s *Store) Nearby(ctx context.Context, author int64, at time.Time, span time.Duration) ([]Pull, error) {
	const side = "SELECT * FROM (SELECT " + pullColumns + " FROM pulls WHERE author_id = $1 AND adds <> '[]' AND "
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, (*Pull).fields,
		side+"created_at >= $2 AND created_at < $3 ORDER BY created_at DESC LIMIT "+maxNearby+") AS earlier UNION ALL "+
			side+"created_at BETWEEN $3 AND $4 ORDER BY created_at LIMIT "+maxNearby+") AS later ORDER BY created_at, repository, number",
		author, at.Add(-span), at, at.Add(span)))
}

// PullsAt returns a repository's open pull requests that have a given head.
func (s *Store) PullsAt(ctx context.Context, repository, head string) ([]Pull, error) {
	return s.pulls(ctx, "head = $2 AND repository = $1 AND state = 'open' ORDER BY number", key(repository), head)
}

// PullsUnderPolicy returns an installation's open pull requests whose verdict depends on the
// policy: those that concern agents.
func (s *Store) PullsUnderPolicy(ctx context.Context, installation int64) ([]Pull, error) {
	return s.pulls(ctx, "installation = $1 AND state = 'open' AND reason <> ''", installation)
}

// ApprovedPulls returns the open pull requests that pass and have had an approval.
func (s *Store) ApprovedPulls(ctx context.Context) ([]Pull, error) {
	return s.pulls(ctx, `state = 'open' AND reason <> '' AND verdict = 'pass'
		AND EXISTS (SELECT 1 FROM approvals WHERE approvals.repository = pulls.repository AND approvals.number = pulls.number)`)
}

// Clicks returns the presses of a pull request's approve button, oldest first.
func (s *Store) Clicks(ctx context.Context, repository string, number int) ([]forge.Approval, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, func(a *forge.Approval) []any { return []any{&a.Digest, &a.By.ID, &a.By.Login, &a.By.Bot} },
		"SELECT digest, account_id, login, bot FROM clicks WHERE repository = $1 AND number = $2 ORDER BY clicked_at", key(repository), number))
}

// DropUnusedClick forgets a press unless it has counted, so that it cannot come
// to count later, when its maker has been given access.
func (s *Store) DropUnusedClick(ctx context.Context, c Click) error {
	return s.db.Write(ctx, `DELETE FROM clicks WHERE repository = $1 AND number = $2 AND digest = $3 AND account_id = $4 AND NOT EXISTS
		(SELECT 1 FROM approvals WHERE repository = $1 AND number = $2 AND digest = $3 AND login = clicks.login)`,
		key(c.Repository), c.Number, c.Digest, c.By.ID)
}

// An Approval records who approved what. Its JSON is the API's.
type Approval struct {
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	Digest     string    `json:"digest"`
	By         string    `json:"by"`
	Via        string    `json:"via"` // "button" or "comment"
	Covers     []string  `json:"covers"`
	Time       time.Time `json:"time"`
}

// SaveApproval keeps the first record of each approval.
func (s *Store) SaveApproval(ctx context.Context, a Approval) error {
	return s.db.Write(ctx, "INSERT INTO approvals VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
		key(a.Repository), a.Number, a.Digest, a.By, a.Via, sqldb.Encode(append([]string{}, a.Covers...)), a.Time)
}
