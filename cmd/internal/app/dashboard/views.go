package dashboard

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan/text"
)

const (
	schema                = 1
	usualLimit, mostLimit = 100, 1000
	latestAlerts          = 10
)

// A view is one page of a list, and all that a template is given.
type view struct {
	Lists []*list
	List  *list
	store.Page
	Rows           []row
	Previous, Next string // queries; empty at either end
	Totals         *store.Totals
}

// Heading returns the heading that goes above a row, if one does.
func (v view) Heading(i int) string {
	return either(v.List.Grouped && (i == 0 || v.Rows[i-1].Cells[0] != v.Rows[i].Cells[0]), v.Rows[i].Cells[0], "")
}

// paged reads the parameters q, offset and limit.
func (d *dashboard) paged(l *list, show func(http.ResponseWriter, *http.Request, view)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		offset, badOffset := strconv.ParseUint(cmp.Or(query.Get("offset"), "0"), 10, 31)
		limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(usualLimit)))
		if badOffset != nil || badLimit != nil || limit < 1 || limit > mostLimit {
			http.Error(w, fmt.Sprintf("offset takes a number from 0 up, and limit one from 1 to %d.", mostLimit), http.StatusBadRequest)
			return
		}
		search := text.Truncate(strings.TrimSpace(query.Get("q")), 500)
		show(w, r, view{Lists: d.lists, List: l, Page: store.Page{Search: search, Offset: int(offset), Limit: limit}})
	}
}

func (v *view) load(ctx context.Context) error {
	at := func(offset int) string {
		return "?" + url.Values{"q": {v.Search}, "offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(v.Limit)}}.Encode()
	}
	if v.Offset > 0 {
		v.Previous = at(max(v.Offset-v.Limit, 0))
	}
	page := v.Page
	page.Limit++ // to learn whether there are more
	for row, err := range v.List.rows(ctx, page) {
		if err != nil {
			return err
		}
		if len(v.Rows) == v.Limit {
			v.Next = at(v.Offset + v.Limit)
			break
		}
		v.Rows = append(v.Rows, row)
	}
	return nil
}

func (d *dashboard) overview(w http.ResponseWriter, r *http.Request) {
	totals, err := d.Store.Totals(r.Context())
	if err != nil {
		d.fail(w, err)
		return
	}
	d.listHTML(w, r, view{Lists: d.lists, List: d.lists[len(d.lists)-1], Page: store.Page{Limit: latestAlerts}, Totals: &totals})
}

func (d *dashboard) listHTML(w http.ResponseWriter, r *http.Request, v view) {
	if err := v.load(r.Context()); err != nil {
		d.fail(w, err)
		return
	}
	d.render(w, http.StatusOK, "page", v)
}

func (d *dashboard) totalsJSON(w http.ResponseWriter, r *http.Request) {
	totals, err := d.Store.Totals(r.Context())
	d.writeJSON(w, err, struct {
		Schema int `json:"schema"`
		store.Totals
	}{schema, totals})
}

func (d *dashboard) listJSON(w http.ResponseWriter, r *http.Request, v view) {
	err := v.load(r.Context())
	items := make([]any, len(v.Rows))
	for i, row := range v.Rows {
		items[i] = row.record
	}
	d.writeJSON(w, err, struct {
		Schema int    `json:"schema"`
		Items  []any  `json:"items"`
		Next   string `json:"next,omitempty"`
	}{schema, items, either(v.Next == "", "", r.URL.Path+v.Next)})
}

func (d *dashboard) writeJSON(w http.ResponseWriter, err error, value any) {
	if err != nil {
		d.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = text.WriteJSON(w, value) // fails only if the client has gone
}

// listCSV exports every row that matches, without holding them all.
func (d *dashboard) listCSV(w http.ResponseWriter, r *http.Request, v view) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="mcplatch-`+v.List.Name+`.csv"`)
	out := csv.NewWriter(w)
	defer out.Flush()
	var titles []string
	for _, c := range v.List.Columns {
		titles = append(titles, c.Title)
	}
	_ = out.Write(titles) // into the buffer
	for row, err := range v.List.rows(r.Context(), store.Page{Search: v.Search, Limit: math.MaxInt32}) {
		if err != nil {
			d.Log.Error("an export broke off", "error", err)
			panic(http.ErrAbortHandler) // so that it cannot pass for a whole one
		}
		for i, cell := range row.Cells {
			row.Cells[i] = inertCell(cell)
		}
		if out.Write(row.Cells) != nil {
			return
		}
	}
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
