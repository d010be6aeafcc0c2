package store

import (
	"context"
	"fmt"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
)

// RecentBurst is how long a burst counts as recent after its last pull request.
const RecentBurst = 7 * 24 * time.Hour

// A BurstAccount sums up an account's timeline. Its JSON is the API's.
type BurstAccount struct {
	AuthorID int64  `json:"author_id"`
	Author   string `json:"author"`
	// State is "recent", else "open" while a guarded repository has one of its pull requests open, else "over".
	State  string    `json:"state"`
	Pulls  int       `json:"pull_requests"`
	Recent int       `json:"recent_pull_requests"`
	Merged int       `json:"merged"`
	Open   int       `json:"open"`
	Live   bool      `json:"live"`
	First  time.Time `json:"first"`
	Last   time.Time `json:"last"`
}

const (
	openPulls = `FROM bursts AS member WHERE member.author_id = accounts.author_id AND
		(SELECT state FROM pulls WHERE pulls.repository = member.repository AND pulls.number = member.number) = 'open'`
	anyOpen = "EXISTS (SELECT 1 " + openPulls + ")"
)

var (
	recentBurst = fmt.Sprintf("created_at > {now} - %d", RecentBurst.Milliseconds())

	burstAccounts = `(SELECT author_id, MAX(author) AS author, COUNT(*) AS pulls, COUNT(*) FILTER (WHERE ` + recentBurst + `) AS recent,
		COUNT(*) FILTER (WHERE merged) AS merged, COUNT(*) FILTER (WHERE live) > 0 AS live, MIN(created_at) AS first_at, MAX(created_at) AS last_at
		FROM bursts GROUP BY author_id) AS accounts`

	burstFilters = append([]Filter{
		{Name: "state", Label: "State", Choices: []Choice{
			{"recent", "recent", "recent > 0"}, {"open", "open", "recent = 0 AND " + anyOpen}, {"over", "over", "recent = 0 AND NOT " + anyOpen},
		}},
		yesOrNo("merged", "Merged", shown("merged", "merged > 0"), shown("none merged", "merged = 0")),
		yesOrNo("live", "Adds", shown("a live server or autorun", "live"), shown("a listing", "NOT live")),
		byText("author", "Account", "login", "LOWER(author) = %s"), byNumber("account", "Account id", "author_id = %s"),
		byRepository("author_id IN (SELECT author_id FROM bursts WHERE repository = %s)"),
	}, byDay("Last active", "last_at")...)

	burstSearch = search{texts: []string{"author || ' ' || " + pullName}, times: []string{"created_at"}}
)

// BurstAccounts lists the accounts that have had a burst, the last active first.
var BurstAccounts = List[BurstAccount]{
	table: burstAccounts, key: "author_id",
	columns: "author_id, author, CASE WHEN recent > 0 THEN 'recent' WHEN " + anyOpen + " THEN 'open' ELSE 'over' END, pulls, recent, merged, " +
		"(SELECT COUNT(*) " + openPulls + "), live, first_at, last_at",
	fields: func(a *BurstAccount) []any {
		return []any{&a.AuthorID, &a.Author, &a.State, &a.Pulls, &a.Recent, &a.Merged, &a.Open, &a.Live, sqldb.FromMillis(&a.First), sqldb.FromMillis(&a.Last)}
	},
	order: "last_at DESC, author_id", filters: burstFilters,
	search: search{texts: burstSearch.texts, times: []string{"first_at", "last_at"}, refine: func(_ *query, _, inTexts string) string {
		return "author_id IN (SELECT author_id FROM bursts WHERE " + inTexts + ")"
	}},
}

// Bursts lists the timelines of the [BurstAccounts], and takes their filters.
var Bursts = func() List[BurstPull] {
	l := List[BurstPull]{
		table: "bursts", columns: burstColumns, fields: (*BurstPull).fields,
		order: "MAX(created_at) OVER (PARTITION BY author_id) DESC, author_id, created_at, repository, number", search: burstSearch,
	}
	l.search.labels = []Choice{shown("merged", "merged"), shown("a live server or autorun", "live"), shown("a listing", "NOT live")}
	for _, ofAccount := range burstFilters {
		l.filters = append(l.filters, Filter{Name: ofAccount.Name, match: func(q *query, value string) (string, error) {
			condition, err := ofAccount.condition(q, value)
			return "author_id IN (SELECT author_id FROM " + burstAccounts + " WHERE " + condition + ")", err
		}})
	}
	return l
}()

// A BurstStep is one pull request of a timeline.
type BurstStep struct {
	BurstPull
	Reviewed Pull // zero if it is known only from a search
}

// Steps returns the last pull requests of an account's timeline, oldest first.
func (s *Store) Steps(ctx context.Context, author int64, most int) ([]BurstStep, error) {
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, func(b *BurstStep) []any {
		return append(b.fields(), &b.Reviewed.State, &b.Reviewed.Verdict, sqldb.FromJSON(&b.Reviewed.Adds))
	}, `SELECT latest.*, COALESCE(state, ''), COALESCE(verdict, ''), COALESCE(adds, 'null') FROM
		(SELECT `+burstColumns+` FROM bursts WHERE author_id = $1 ORDER BY created_at DESC, repository, number LIMIT $2) AS latest
		LEFT JOIN pulls USING (repository, number) ORDER BY latest.created_at, repository, number`, author, most))
}
