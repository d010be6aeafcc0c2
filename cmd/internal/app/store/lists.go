package store

import (
	"context"
	"iter"
	"strings"

	"mcplatch/cmd/internal/app/sqldb"
)

// A Page selects rows of one of the dashboard's lists.
type Page struct {
	Search        string // part of a row's names, in any letter case
	Offset, Limit int
}

// A listing is the query behind one list.
type listing struct {
	columns, from string
	where         string // empty for all rows
	searched      []string
	order         string
}

func list[T any](ctx context.Context, s *Store, l listing, p Page, fields func(*T) []any) iter.Seq2[T, error] {
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(p.Search) + "%"
	where := "LOWER(" + strings.Join(l.searched, " || ' ' || ") + ") LIKE LOWER($1) ESCAPE '!'"
	if l.where != "" {
		where += " AND " + l.where
	}
	return sqldb.Query(ctx, s.db.Reader, fields, "SELECT "+l.columns+" FROM "+l.from+" WHERE "+where+" ORDER BY "+l.order+" LIMIT $2 OFFSET $3",
		pattern, p.Limit, p.Offset)
}

// Servers lists which servers are used where, by endpoint, the live ones first.
func (s *Store) Servers(ctx context.Context, p Page) iter.Seq2[Server, error] {
	return s.subjects(ctx, "subject_kind = 'server'", p)
}

// Subjects lists the servers and all other kinds, kind by kind.
func (s *Store) Subjects(ctx context.Context, p Page) iter.Seq2[Server, error] {
	return s.subjects(ctx, "", p)
}

func (s *Store) subjects(ctx context.Context, where string, p Page) iter.Seq2[Server, error] {
	return list(ctx, s, listing{
		columns: "endpoint, repository, name, kind, file, line, live, pinned, probed, severity, finding, subject_kind, registry, package, version",
		from:    "servers", where: where,
		searched: []string{"endpoint", "repository", "name", "package || '@' || version"}, order: "subject_kind, live DESC, endpoint, repository, file, line",
	}, p, func(v *Server) []any {
		return []any{
			&v.Endpoint, &v.Repository, &v.Name, &v.Kind, &v.File, &v.Line, &v.Live, &v.Pinned, &v.Probed, &v.Severity, &v.Finding,
			&v.SubjectKind, &v.Registry, &v.Package, &v.Version,
		}
	})
}

// Blocked lists the pull requests that did not pass, the latest first.
func (s *Store) Blocked(ctx context.Context, p Page) iter.Seq2[Pull, error] {
	return list(ctx, s, listing{
		columns: pullColumns, from: "pulls", where: "verdict <> 'pass'",
		searched: []string{"repository", "author", "adds", "state"}, order: "judged_at DESC, repository, number",
	}, p, (*Pull).fields)
}

// Bursts lists each account's timeline, the account that was last active first.
func (s *Store) Bursts(ctx context.Context, p Page) iter.Seq2[BurstPull, error] {
	return list(ctx, s, listing{
		columns: burstColumns, from: "bursts", searched: []string{"author", "repository"},
		order: "MAX(created_at) OVER (PARTITION BY author_id) DESC, author_id, created_at, repository, number",
	}, p, (*BurstPull).fields)
}

// Drifts lists drift, what still stands first.
func (s *Store) Drifts(ctx context.Context, p Page) iter.Seq2[Drift, error] {
	return list(ctx, s, listing{
		columns: "repository, finding, server, severity, message, text_before, text_after, standing, first_at, last_at", from: "drift",
		searched: []string{"repository", "server"}, order: "standing DESC, first_at DESC, repository, finding",
	}, p, func(d *Drift) []any {
		return []any{&d.Repository, &d.Finding, &d.Server, &d.Severity, &d.Message, &d.Before, &d.After, &d.Standing, sqldb.FromMillis(&d.First), sqldb.FromMillis(&d.Last)}
	})
}

// Approvals lists who approved what, the latest first.
func (s *Store) Approvals(ctx context.Context, p Page) iter.Seq2[Approval, error] {
	return list(ctx, s, listing{
		columns: "repository, number, digest, login, via, covers, approved_at", from: "approvals",
		searched: []string{"repository", "login", "covers"}, order: "approved_at DESC, repository, number, digest, login",
	}, p, func(a *Approval) []any {
		return []any{&a.Repository, &a.Number, &a.Digest, &a.By, &a.Via, sqldb.FromJSON(&a.Covers), sqldb.FromMillis(&a.Time)}
	})
}

// Alerts lists alerts, the latest first.
func (s *Store) Alerts(ctx context.Context, p Page) iter.Seq2[Alert, error] {
	return list(ctx, s, listing{
		columns: alertColumns, from: "alerts", searched: []string{"kind", "subject", "details"}, order: "raised_at DESC, id",
	}, p, (*Alert).fields)
}

// Repositories lists the inventory, those that did not pass first.
func (s *Store) Repositories(ctx context.Context, p Page) iter.Seq2[Repository, error] {
	return list(ctx, s, listing{
		columns: "name, installation, head, verdict, reason, checked_at, due_at", from: "repositories",
		searched: []string{"name", "verdict"}, order: "verdict = 'pass', verdict = '', name",
	}, p, func(r *Repository) []any {
		return []any{&r.Name, &r.Installation, &r.Head, &r.Verdict, &r.Reason, sqldb.FromMillis(&r.Checked), sqldb.FromMillis(&r.Due)}
	})
}

// Totals are the figures of the dashboard's first page. Their JSON is the API's.
type Totals struct {
	Repositories int `json:"repositories"`
	Unchecked    int `json:"unchecked_repositories"`
	Servers      int `json:"live_servers"`
	Autoruns     int `json:"live_autoruns"`
	Blocked      int `json:"blocked_pull_requests"`
	Bursts       int `json:"burst_accounts"`
	Drift        int `json:"standing_drift"`
	Backlog      int `json:"waiting_tasks"`
}

// Totals counts them.
func (s *Store) Totals(ctx context.Context) (Totals, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, func(t *Totals) []any {
		return []any{&t.Repositories, &t.Unchecked, &t.Servers, &t.Autoruns, &t.Blocked, &t.Bursts, &t.Drift, &t.Backlog}
	}, `SELECT (SELECT COUNT(*) FROM repositories),
		(SELECT COUNT(*) FROM repositories WHERE verdict IN ('', 'incomplete')),
		(SELECT COUNT(DISTINCT endpoint) FROM servers WHERE live AND subject_kind = 'server'),
		(SELECT COUNT(DISTINCT endpoint) FROM servers WHERE live AND subject_kind = 'autorun'),
		(SELECT COUNT(*) FROM pulls WHERE verdict <> 'pass' AND state = 'open'),
		(SELECT COUNT(DISTINCT author_id) FROM bursts),
		(SELECT COUNT(*) FROM drift WHERE standing),
		(SELECT COUNT(*) FROM tasks)`))
}
