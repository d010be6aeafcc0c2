package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
)

// A list is one table, which is shown as a page, as JSON and as CSV.
type list struct {
	Name, Title, About, Empty string
	Columns                   []column
	// Grouped lists show their first column as a heading over the rows that share it.
	Grouped bool
	rows    func(context.Context, store.Page) iter.Seq2[row, error]
}

// A column's style is a class of style.css. A badge takes its colour from its text.
type column struct{ Title, Style string }

const (
	plain = "text"
	code  = "code"
	badge = "badge"
	brief = "brief" // never wrapped
)

type row struct {
	record any // for JSON
	Cells  []string
}

func rowsOf[T any](read func(context.Context, store.Page) iter.Seq2[T, error], cells func(T) []string) func(context.Context, store.Page) iter.Seq2[row, error] {
	return func(ctx context.Context, page store.Page) iter.Seq2[row, error] {
		return func(yield func(row, error) bool) {
			for record, err := range read(ctx, page) {
				if !yield(row{record, cells(record)}, err) {
					return
				}
			}
		}
	}
}

func lists(db *store.Store) []*list {
	return []*list{{
		Name: "servers", Title: "Servers", About: "Which MCP servers are used where, on default branches.", Empty: "No server has been found.",
		Grouped: true,
		Columns: []column{{"Endpoint", code}, {"Repository", plain}, {"Name", code}, {"Where", code}, {"Kind", brief}, {"Pin", badge}, {"Probed", brief}, {"Severity", badge}, {"Finding", plain}},
		rows: rowsOf(db.Servers, func(s store.Server) []string {
			return []string{
				s.Endpoint, s.Repository, s.Name, fmt.Sprintf("%s:%d", s.File, s.Line), string(s.Kind) + either(s.Live, "", ", not loaded"),
				either(s.Pinned, "pinned", either(s.Live, "unpinned", "")), either(s.Probed, "yes", "no"), s.Severity, s.Finding,
			}
		}),
	}, {
		Name: "subjects", Title: "Subjects", About: "All that default branches hand to an agent: autoruns, grants, instructions, servers and settings.", Empty: "Nothing has been found.",
		Grouped: true,
		Columns: []column{{"Kind", plain}, {"Repository", plain}, {"Name", code}, {"Runs or holds", code}, {"Where", code}, {"Package", code}, {"Pin", badge}, {"Severity", badge}, {"Finding", plain}},
		rows: rowsOf(db.Subjects, func(s store.Server) []string {
			return []string{
				s.SubjectKind, s.Repository, s.Name, s.Endpoint, fmt.Sprintf("%s:%d", s.File, s.Line), s.Package + either(s.Version == "", "", "@"+s.Version),
				either(s.Pinned, "pinned", ""), s.Severity, s.Finding,
			}
		}),
	}, {
		Name: "blocked", Title: "Blocked", About: "Pull requests whose check does not pass.", Empty: "No pull request is blocked.",
		Columns: []column{{"Pull request", plain}, {"Author", plain}, {"State", badge}, {"Verdict", badge}, {"Why", plain}, {"Adds", code}, {"Judged (UTC)", brief}},
		rows: rowsOf(db.Blocked, func(p store.Pull) []string {
			return []string{pullName(p.Repository, p.Number), p.Author, string(p.State), string(p.Verdict), p.Reason, lines(p.Adds), minute(p.Judged)}
		}),
	}, {
		Name: "bursts", Title: "Bursts", About: "Accounts that added servers or autoruns to many repositories at once, here or anywhere on GitHub.", Empty: "No burst has been seen.",
		Grouped: true,
		Columns: []column{{"Account", plain}, {"Opened (UTC)", brief}, {"Pull request", plain}, {"Adds", brief}, {"State", badge}},
		rows: rowsOf(db.Bursts, func(b store.BurstPull) []string {
			return []string{b.Author, minute(b.Created), pullName(b.Repository, b.Number), either(b.Live, "a live server or autorun", "a listing"), either(b.Merged, "merged", "")}
		}),
	}, {
		Name: "drift", Title: "Drift", About: "Servers on default branches whose definitions have changed.", Empty: "No server has drifted.",
		Grouped: true,
		Columns: []column{{"Repository", plain}, {"Severity", badge}, {"State", badge}, {"What", plain}, {"Before", code}, {"After", code}, {"First seen (UTC)", brief}},
		rows: rowsOf(db.Drifts, func(d store.Drift) []string {
			return []string{d.Repository, d.Severity, either(d.Standing, "standing", "gone"), d.Message, d.Before, d.After, minute(d.First)}
		}),
	}, {
		Name: "approvals", Title: "Approvals", About: "Who approved what, by button or by comment.", Empty: "Nothing has been approved.",
		Columns: []column{{"Pull request", plain}, {"Approved by", plain}, {"With", brief}, {"Covers", code}, {"Digest", code}, {"When (UTC)", brief}},
		rows: rowsOf(db.Approvals, func(a store.Approval) []string {
			return []string{pullName(a.Repository, a.Number), a.By, a.Via, lines(a.Covers), a.Digest, minute(a.Time)}
		}),
	}, {
		Name: "repositories", Title: "Repositories", About: "Each default branch, and when it was last looked at.", Empty: "The App is not installed on any repository yet.",
		Columns: []column{{"Repository", plain}, {"Installation", brief}, {"Verdict", badge}, {"Why", plain}, {"Checked (UTC)", brief}, {"Next (UTC)", brief}},
		rows: rowsOf(db.Repositories, func(r store.Repository) []string {
			return []string{
				r.Name, strconv.FormatInt(r.Installation, 10), cmp.Or(string(r.Verdict), "waiting"), either(r.Verdict == scan.Pass, "", r.Reason),
				minute(r.Checked), cmp.Or(minute(r.Due), "now"),
			}
		}),
	}, {
		Name: "alerts", Title: "Alerts", About: "What needed a person, and where that was sent.", Empty: "No alert has been raised.",
		Columns: []column{{"Raised (UTC)", brief}, {"Severity", badge}, {"Kind", brief}, {"Summary", plain}, {"Sent to", brief}},
		rows: rowsOf(db.Alerts, func(a store.Alert) []string {
			return []string{minute(a.Time), a.Severity.String(), a.Kind, a.Summary, cmp.Or(strings.Join(a.SentTo, ", "), "not sent")}
		}),
	}}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func pullName(repository string, number int) string { return fmt.Sprintf("%s#%d", repository, number) }
func lines(items []string) string                   { return strings.Join(items, "\n") }

func minute(t time.Time) string { return either(t.IsZero(), "", t.Format("2006-01-02 15:04")) }
