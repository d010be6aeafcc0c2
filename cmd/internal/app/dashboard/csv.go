package dashboard

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// A column is one of a CSV file. Programs read them by position, so new ones go last.
type column[T any] struct {
	title string
	cell  func(T) string
}

// table yields the titles, and then the selected rows.
func (s typed[T]) table(ctx context.Context, db *store.Store, selection store.Selection) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		cells := make([]string, len(s.columns))
		for i, c := range s.columns {
			cells[i] = c.title
		}
		if !yield(cells, nil) {
			return
		}
		for row, err := range s.All(ctx, db, selection) {
			for i, c := range s.columns {
				cells[i] = inertCell(c.cell(row))
			}
			if !yield(cells, err) {
				return
			}
		}
	}
}

// listCSV exports every row that matches, without holding them all.
func (d *dashboard) listCSV(w http.ResponseWriter, r *http.Request, request listRequest) error {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="mcplatch-`+request.List.Name+`.csv"`)
	out := csv.NewWriter(w)
	defer out.Flush()
	for cells, err := range request.List.table(r.Context(), d.Store, request.Selection) {
		if err != nil {
			d.Log.Error("an export broke off", "error", err)
			panic(http.ErrAbortHandler) // so that it cannot pass for a whole one
		}
		if out.Write(cells) != nil {
			break // the client has gone
		}
	}
	return nil
}

// inertCell keeps a spreadsheet from reading a formula. One that is set to
// split at semicolons starts a cell after each, so those count as starts too.
func inertCell(cell string) string {
	var out strings.Builder
	start := true
	for _, r := range text.Terminal(cell) {
		if start && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		start = r == ';' || start && (unicode.IsSpace(r) || r == '"')
	}
	return out.String()
}

func yesNo(condition bool) string { return either(condition, "yes", "no") }

func severityName(s scan.Severity) string { return either(s == 0, "", s.String()) }

// marked writes one side of a change as the command line does.
func marked(spans []render.Span, opening, closing string) string {
	var out strings.Builder
	for _, span := range spans {
		out.WriteString(either(span.Changed, opening+span.Text+closing, span.Text))
	}
	return out.String()
}

var (
	whereColumn      = column[store.Server]{"Where", func(v store.Server) string { return fmt.Sprintf("%s:%d", v.File, v.Line) }}
	repositoryColumn = column[store.Server]{"Repository", func(v store.Server) string { return v.Repository }}
	nameColumn       = column[store.Server]{"Name", func(v store.Server) string { return v.Name }}
	releaseColumn    = column[store.Server]{"Package", store.Server.Release}
	severityColumn   = column[store.Server]{"Severity", func(v store.Server) string { return v.Severity }}
	findingColumn    = column[store.Server]{"Finding", func(v store.Server) string { return v.Finding }}
	checkColumns     = []column[store.Server]{
		{"Checked", func(v store.Server) string { return yesNo(v.Checked) }},
		{"Why not checked", func(v store.Server) string { return v.WhyUnchecked }},
		{"First seen (UTC)", func(v store.Server) string { return minute(v.First) }},
	}

	serverColumns = append([]column[store.Server]{
		{"Endpoint", func(v store.Server) string { return v.Endpoint }}, repositoryColumn, nameColumn, whereColumn,
		{"Kind", func(v store.Server) string { return string(v.Kind) + either(v.Live, "", ", not loaded") }},
		{"Pin", func(v store.Server) string { return either(v.Pinned, "pinned", either(v.Live, "unpinned", "")) }},
		{"Probed", func(v store.Server) string { return yesNo(v.Probed) }}, severityColumn, findingColumn, releaseColumn,
	}, checkColumns...)

	subjectColumns = append([]column[store.Server]{
		{"Kind", func(v store.Server) string { return v.SubjectKind }}, repositoryColumn, nameColumn,
		{"Runs or holds", func(v store.Server) string { return v.Endpoint }}, whereColumn, releaseColumn,
		{"Pin", func(v store.Server) string { return either(v.Pinned, "pinned", either(v.Unpinned(), "unpinned", "")) }}, severityColumn, findingColumn,
		{"Loaded", func(v store.Server) string { return yesNo(v.Live) }},
	}, checkColumns...)

	driftColumns = []column[store.Finding]{
		{"Repository", func(f store.Finding) string {
			return either(f.Number == 0, f.Repository, pullName(f.Repository, f.Number))
		}},
		{"Severity", func(f store.Finding) string { return f.Severity.String() }},
		{"State", func(f store.Finding) string { return either(f.Standing, "standing", string(f.State)) }},
		{"What", func(f store.Finding) string { return f.Message }},
		{"Before", func(f store.Finding) string { return f.Before }},
		{"After", func(f store.Finding) string { return f.After }},
		{"First seen (UTC)", func(f store.Finding) string { return minute(f.First) }},
		{"Last seen (UTC)", func(f store.Finding) string { return minute(f.Last) }},
		{"Checked again", func(f store.Finding) string { return yesNo(f.State != store.Unchecked) }},
		{"Note", func(f store.Finding) string { return f.Note }},
		{"Before, marked", func(f store.Finding) string { return marked(f.BeforeSpans, "[-", "-]") }},
		{"After, marked", func(f store.Finding) string { return marked(f.AfterSpans, "{+", "+}") }},
		{"Where", store.Finding.Place},
		{"Rule", func(f store.Finding) string { return f.Rule }},
		{"Id", func(f store.Finding) string { return f.ID }},
	}

	findingColumns = append(driftColumns[:len(driftColumns):len(driftColumns)], []column[store.Finding]{
		{"Kind", func(f store.Finding) string { return f.SubjectKind }},
		{"Name", func(f store.Finding) string { return f.Server }},
		{"Evidence", func(f store.Finding) string { return f.Evidence }},
		{"Next step", func(f store.Finding) string { return f.Fix }},
	}...)

	pullColumns = []column[store.Pull]{
		{"Pull request", func(p store.Pull) string { return pullName(p.Repository, p.Number) }},
		{"Author", func(p store.Pull) string { return p.Author }},
		{"State", func(p store.Pull) string { return string(p.State) }},
		{"Verdict", func(p store.Pull) string { return string(p.Verdict) }},
		{"Why", func(p store.Pull) string { return p.Reason }},
		{"Adds", func(p store.Pull) string { return strings.Join(p.Adds, "\n") }},
		{"Judged (UTC)", func(p store.Pull) string { return minute(p.Judged) }},
		{"Opened (UTC)", func(p store.Pull) string { return minute(p.Created) }},
	}

	timelineColumns = []column[store.BurstPull]{
		{"Account", func(b store.BurstPull) string { return b.Author }},
		{"Opened (UTC)", func(b store.BurstPull) string { return minute(b.Created) }},
		{"Pull request", func(b store.BurstPull) string { return pullName(b.Repository, b.Number) }},
		{"Adds", func(b store.BurstPull) string { return burstAdds(b.Live) }},
		{"State", func(b store.BurstPull) string { return either(b.Merged, "merged", "") }},
	}

	accountColumns = []column[store.BurstAccount]{
		{"Account", func(a store.BurstAccount) string { return a.Author }},
		{"State", func(a store.BurstAccount) string { return a.State }},
		{"Pull requests", func(a store.BurstAccount) string { return strconv.Itoa(a.Pulls) }},
		{"Merged", func(a store.BurstAccount) string { return strconv.Itoa(a.Merged) }},
		{"Open", func(a store.BurstAccount) string { return strconv.Itoa(a.Open) }},
		{"Adds", func(a store.BurstAccount) string { return burstAdds(a.Live) }},
		{"First (UTC)", func(a store.BurstAccount) string { return minute(a.First) }},
		{"Last (UTC)", func(a store.BurstAccount) string { return minute(a.Last) }},
	}

	approvalColumns = []column[store.Approval]{
		{"Pull request", func(a store.Approval) string { return pullName(a.Repository, a.Number) }},
		{"Approved by", func(a store.Approval) string { return a.By }},
		{"With", func(a store.Approval) string { return a.Via }},
		{"Covers", func(a store.Approval) string { return strings.Join(a.Covers, "\n") }},
		{"Digest", func(a store.Approval) string { return a.Digest }},
		{"When (UTC)", func(a store.Approval) string { return minute(a.Time) }},
	}

	repositoryColumns = []column[store.Repository]{
		{"Repository", func(r store.Repository) string { return r.Name }},
		{"Installation", func(r store.Repository) string { return strconv.FormatInt(r.Installation, 10) }},
		{"Verdict", func(r store.Repository) string { return cmp.Or(string(r.Verdict), "waiting") }},
		{"Why", func(r store.Repository) string { return either(r.Verdict == scan.Pass, "", r.Reason) }},
		{"Checked (UTC)", func(r store.Repository) string { return minute(r.Checked) }},
		{"Next (UTC)", func(r store.Repository) string { return cmp.Or(minute(r.Due), "now") }},
		{"Severity", func(r store.Repository) string { return severityName(r.Severity) }},
		{"Fully checked", func(r store.Repository) string { return yesNo(r.FullyChecked) }},
		{"Subjects", func(r store.Repository) string { return strconv.Itoa(r.Subjects) }},
		{"Unpinned", func(r store.Repository) string { return strconv.Itoa(r.Unpinned) }},
		{"Not checked", func(r store.Repository) string { return strconv.Itoa(r.Unchecked) }},
	}

	alertColumns = []column[store.Alert]{
		{"Raised (UTC)", func(a store.Alert) string { return minute(a.Time) }},
		{"Severity", func(a store.Alert) string { return a.Severity.String() }},
		{"Kind", func(a store.Alert) string { return a.Kind }},
		{"Summary", func(a store.Alert) string { return a.Summary }},
		{"Sent to", func(a store.Alert) string { return cmp.Or(strings.Join(a.SentTo, ", "), "not sent") }},
		{"Id", func(a store.Alert) string { return a.ID }},
	}
)
