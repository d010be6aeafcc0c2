package store

import (
	"context"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

const (
	pullName = "repository || '#' || number"
	// listedPull is spelt as in the index pulls_listed, or SQLite would not use that.
	listedPull = "reason <> '' OR verdict <> 'pass'"
)

var byVerdict = oneOf("verdict", "Verdict", "verdict", "fail", "incomplete", "pass")

// Severity returns that of the finding which blocks the pull request, or zero. Its reason starts with it.
func (p Pull) Severity() scan.Severity {
	name, _, _ := strings.Cut(p.Reason, ": ")
	severity, _ := scan.ParseSeverity(name)
	return severity
}

func blockedBy(severity scan.Severity) string { return "reason LIKE '" + severity.String() + ": %'" }

// Pulls lists the pull requests that concern agents, the last judged first.
var Pulls = List[Pull]{
	table: "pulls", key: "repository, number", columns: pullColumns, fields: (*Pull).fields,
	where: listedPull, order: "judged_at DESC, repository, number",
	filters: append([]Filter{
		oneOf("state", "State", "state", "open", "merged", "closed", "uncovered"), byVerdict, bySeverity(blockedBy),
		byRepository("repository = %s"), byText("author", "Author", "login", "LOWER(author) = %s"), byNumber("number", "Number", "number = %s"),
		byText("subject", "Subject", "", "(repository, number) IN (SELECT repository, number FROM findings WHERE subject_id = %s AND number > 0)"),
		byNumber("burst", "Burst", "(repository, number) IN (SELECT repository, number FROM bursts WHERE author_id = %s)"),
	}, byDay("Opened", "created_at")...),
	search: search{texts: []string{pullName + " || ' ' || author || ' ' || reason"}, lists: []string{"adds"}, times: []string{"created_at", "judged_at"}, refine: anySpellingIn("adds")},
}

// Blocked is the [Pulls] that do not pass, or did not when they were closed.
var Blocked = Pulls.narrowed("verdict <> 'pass'")

// Remembered returns the critical findings that the pull request's row holds, apart from the given
// ones. Those are all that an earlier release kept.
func (p Pull) Remembered(known []Finding) (findings []Finding) {
	for _, f := range p.Criticals {
		if !slices.ContainsFunc(known, func(k Finding) bool { return k.ID == f.ID }) {
			record := FindingOf(f, Server{}, p.Head, p.Judged)
			record.Repository, record.Number = p.Repository, p.Number
			findings = append(findings, record)
		}
	}
	return findings
}

// Approvals lists who approved what, the latest first.
var Approvals = List[Approval]{
	table: "approvals", key: "repository, number, digest, login", columns: "repository, number, digest, login, via, covers, approved_at",
	fields: func(a *Approval) []any {
		return []any{&a.Repository, &a.Number, &a.Digest, &a.By, &a.Via, sqldb.FromJSON(&a.Covers), sqldb.FromMillis(&a.Time)}
	},
	order: "approved_at DESC, repository, number, digest, login",
	filters: append([]Filter{
		oneOf("via", "With", "via", "button", "comment"), byText("by", "Approved by", "login", "LOWER(login) = %s"),
		byRepository("repository = %s"), byNumber("number", "Number", "number = %s"),
	}, byDay("Approved", "approved_at")...),
	search: search{texts: []string{pullName + " || ' ' || login || ' ' || digest"}, lists: []string{"covers"}, times: []string{"approved_at"}, refine: anySpellingIn("covers")},
}

// BurstOf returns a pull request's entry in a burst; the zero one if it is in none.
func (s *Store) BurstOf(ctx context.Context, repository string, number int) (BurstPull, error) {
	return sqldb.First(sqldb.Query(ctx, s.db.Reader, (*BurstPull).fields, "SELECT "+burstColumns+" FROM bursts WHERE repository = $1 AND number = $2", key(repository), number))
}
