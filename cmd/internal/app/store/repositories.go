package store

import (
	"fmt"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
)

// A Repository is the last review of one default branch. Its JSON is the API's.
type Repository struct {
	Name         string       `json:"repository"`
	Installation int64        `json:"installation"`
	Head         string       `json:"head"`
	Verdict      scan.Verdict `json:"verdict"` // empty until the first review
	Reason       string       `json:"reason"`
	Checked      time.Time    `json:"checked,omitzero"`
	Due          time.Time    `json:"due,omitzero"`
	Gaps         []Gap        `json:"gaps"`

	// The store works these out from the subjects and findings.
	Subjects     int           `json:"subjects"`
	Unpinned     int           `json:"unpinned_subjects"`
	Unchecked    int           `json:"unchecked_subjects"`
	Severity     scan.Severity `json:"severity,omitzero"` // of the worst finding that stands
	FullyChecked bool          `json:"fully_checked"`
	Outdated     bool          `json:"-"` // an earlier release made the review
}

// A Gap is something that a review did not check.
type Gap struct {
	What     string `json:"what"`
	Why      string `json:"why"`
	Expected bool   `json:"expected"` // honest use causes it, as with a server that needs sign-in
}

// overdueAfter allows for a backlog and for rate limits.
const overdueAfter = 24 * time.Hour

// Overdue reports whether the next review should have come long ago, so that the last says little.
func (r Repository) Overdue() bool { return !r.Due.IsZero() && time.Since(r.Due) > overdueAfter }

var isOverdue = fmt.Sprintf("due_at > 0 AND due_at < {now} - %d", overdueAfter.Milliseconds())

// Repositories lists the default branches, the worst first.
var Repositories = List[Repository]{
	table: "repositories", key: "name",
	columns: "name, installation, head, verdict, reason, checked_at, due_at, gaps, subjects, unpinned, unchecked, rank, fully_checked, outdated",
	fields: func(r *Repository) []any {
		return []any{
			&r.Name, &r.Installation, &r.Head, &r.Verdict, &r.Reason, sqldb.FromMillis(&r.Checked), sqldb.FromMillis(&r.Due), sqldb.FromJSON(&r.Gaps),
			&r.Subjects, &r.Unpinned, &r.Unchecked, &r.Severity, &r.FullyChecked, &r.Outdated,
		}
	},
	order: "verdict = 'pass', verdict = '', rank DESC, fully_checked, name",
	filters: []Filter{
		{Name: "verdict", Label: "Verdict", Choices: append(byVerdict.Choices[:3:3], Choice{"waiting", "waiting", "verdict = ''"})},
		bySeverity(hasRank, noSeverity),
		yesOrNo("pinned", "Pinned", shown("all pinned", "unpinned = 0 AND verdict <> ''"), shown("unpinned", "unpinned > 0")),
		yesOrNo("checked", "Checked", shown("fully checked", "fully_checked"), shown("not fully checked", "NOT fully_checked")),
		yesOrNo("overdue", "Overdue", shown("overdue", isOverdue), shown("on time", "NOT ("+isOverdue+")")),
		byRepository("name = %s"), byNumber("installation", "Installation", "installation = %s"),
		byText("subject", "Subject", "", "name IN (SELECT repository FROM servers WHERE subject_id = %s AND live)"),
		byAlert("alert", "name IN (SELECT repository FROM alert_places WHERE alert = %s)"),
	},
	search: search{
		folded: []string{"name"}, texts: []string{"reason"}, lists: []string{"gaps"}, times: []string{"checked_at"},
		labels: []Choice{shown("not checked", "unchecked > 0")},
	},
}

// Coverage is the [Repositories] that have something unpinned or unchecked.
var Coverage = func() List[Repository] {
	l := Repositories.narrowed(anyOf("unpinned > 0", "NOT fully_checked", isOverdue))
	l.order = "verdict = 'pass', rank DESC, unchecked + unpinned DESC, name"
	return l
}()
