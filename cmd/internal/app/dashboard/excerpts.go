package dashboard

import (
	"context"

	"mcplatch/cmd/internal/app/store"
)

// excerptRows is how much of a list the page of one thing shows.
const excerptRows = 20

// excerpts reads the parts of lists that one page shows. After an error it reads no more, so callers check once.
type excerpts struct {
	*dashboard
	ctx context.Context
	err error
}

func (d *dashboard) excerpts(ctx context.Context) *excerpts { return &excerpts{dashboard: d, ctx: ctx} }

// of returns the first rows with their count, and where the rest is.
func (e *excerpts) of(l *list, selection store.Selection, limit int) (r rows) {
	if e.err == nil {
		r, e.err = l.rows(e.ctx, e.Store, selection, 0, limit)
	}
	r.Table, r.More = l.Table, either(r.Total > r.Shown, l.address(selection), "")
	return r
}

// first returns the first rows, uncounted.
func first[T any](e *excerpts, l store.List[T], selection store.Selection, limit int) (rows []T) {
	if e.err == nil {
		rows, e.err = l.Rows(e.ctx, e.Store, selection, 0, limit)
	}
	return rows
}

// one returns the first row, or the zero value.
func one[T any](e *excerpts, l store.List[T], selection store.Selection) (row T) {
	if rows := first(e, l, selection, 1); len(rows) > 0 {
		return rows[0]
	}
	return row
}

// read makes any other query.
func read[T any](e *excerpts, query func(context.Context) (T, error)) (value T) {
	if e.err == nil {
		value, e.err = query(e.ctx)
	}
	return value
}

// as shows the rows with another template.
func (r rows) as(table string) rows {
	r.Table = table
	return r
}
