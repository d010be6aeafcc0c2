package store

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/sqldb"
)

// A Selection picks rows of a list. It maps the names of filters to their values; "q" is the search.
type Selection map[string]string

// A List is the query behind one of the dashboard's lists.
type List[T any] struct {
	table   string // "{now}" stands for the time, here and in conditions
	key     string // the columns that tell rows apart; empty if they cannot be looked up
	columns string
	fields  func(*T) []any
	where   string // empty for all rows
	order   string
	// ascending is set if order is plain columns that tell rows apart.
	ascending bool
	filters   []Filter
	search    search
}

// Filters returns those that the list takes beside "q".
func (l List[T]) Filters() []Filter { return l.filters }

// narrowed returns the list of the rows that also meet a condition, without the filters that it makes idle.
func (l List[T]) narrowed(where string, idle ...string) List[T] {
	l.where = allOf(l.where, where)
	l.filters = slices.DeleteFunc(slices.Clone(l.filters), func(f Filter) bool { return slices.Contains(idle, f.Name) })
	return l
}

// A SelectionError says what is wrong with a [Selection], to whoever made it.
type SelectionError struct{ message string }

func (e *SelectionError) Error() string { return e.message }

func badSelection(format string, args ...any) error {
	return &SelectionError{fmt.Sprintf(format, args...)}
}

// A query gathers the arguments of a statement as its text is put together.
type query struct {
	postgres  bool
	selection Selection
	args      []any
}

func (q *query) bind(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

// finish returns a statement whose arguments are then all in q.args.
func (q *query) finish(statement string) string {
	if !strings.Contains(statement, "{now}") {
		return statement
	}
	return strings.ReplaceAll(statement, "{now}", "CAST("+q.bind(time.Now())+" AS BIGINT)")
}

func allOf(conditions ...string) string { return joined(" AND ", "TRUE", conditions) }
func anyOf(conditions ...string) string { return joined(" OR ", "FALSE", conditions) }

func joined(operator, none string, conditions []string) string {
	if conditions = slices.DeleteFunc(slices.Clone(conditions), func(c string) bool { return c == "" }); len(conditions) == 0 {
		return none
	}
	return "(" + strings.Join(conditions, ")"+operator+"(") + ")"
}

// from returns the FROM and WHERE clauses of the selected rows.
func (l List[T]) from(s *Store, selection Selection) (*query, string, error) {
	q, conditions := &query{postgres: s.db.Postgres, selection: selection}, []string{l.where}
	for _, name := range slices.Sorted(maps.Keys(selection)) {
		i := slices.IndexFunc(l.filters, func(f Filter) bool { return f.Name == name })
		switch value := selection[name]; {
		case len(value) > maxFilterLength:
			return nil, "", badSelection("%s is longer than %d bytes; shorten it.", name, maxFilterLength)
		case i < 0 && name != "q":
			names := []string{"q"}
			for _, f := range l.filters {
				names = append(names, f.Name)
			}
			return nil, "", badSelection("This list has no filter %q. It has %s.", clip(name, 50), strings.Join(names, ", "))
		case i >= 0 && value != "":
			condition, err := l.filters[i].condition(q, value)
			if err != nil {
				return nil, "", err
			}
			conditions = append(conditions, condition)
		}
	}
	// The search comes last, as it costs the most.
	conditions = append(conditions, l.search.conditions(q, selection["q"], l.filters)...)
	return q, " FROM " + l.table + " WHERE " + allOf(conditions...), nil
}

// Check returns a [*SelectionError] if the list cannot be filtered so.
func (l List[T]) Check(s *Store, selection Selection) error {
	_, _, err := l.from(s, selection)
	return err
}

// Count returns how many rows are selected.
func (l List[T]) Count(ctx context.Context, s *Store, selection Selection) (int, error) {
	q, from, err := l.from(s, selection)
	if err != nil {
		return 0, err
	}
	statement := q.finish("SELECT COUNT(*)" + from)
	return sqldb.One[int](ctx, s.db.Reader, statement, q.args...)
}

// All yields the selected rows in order, without holding them.
func (l List[T]) All(ctx context.Context, s *Store, selection Selection) iter.Seq2[T, error] {
	q, from, err := l.from(s, selection)
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	statement := q.finish("SELECT " + l.columns + from + " ORDER BY " + l.order)
	return sqldb.Query(ctx, s.db.Reader, l.fields, statement, q.args...)
}

// Rows returns some of the selected rows.
func (l List[T]) Rows(ctx context.Context, s *Store, selection Selection, offset, limit int) ([]T, error) {
	q, from, err := l.from(s, selection)
	if err != nil {
		return nil, err
	}
	most := strconv.Itoa(limit) // PostgreSQL would plan for a tenth of all rows if it were an argument
	if !q.postgres {
		most = q.bind(limit)
	}
	from += " ORDER BY " + l.order + " LIMIT " + most + " OFFSET " + q.bind(offset)
	if l.key != "" {
		// Only keys are sorted and skipped, which an index can do alone.
		from = " FROM (SELECT " + l.key + from + ") AS chosen " + q.lookUp() + " " + l.table + " USING (" + l.key + ") ORDER BY " + l.order
	}
	statement := q.finish("SELECT " + l.columns + from)
	return sqldb.All(sqldb.Query(ctx, s.db.Reader, l.fields, statement, q.args...))
}

// lookUp joins so that SQLite finds rows by their keys, and does not walk the sorted index again.
func (q *query) lookUp() string {
	if q.postgres {
		return "JOIN"
	}
	return "CROSS JOIN"
}

// A Page is some rows of a list, and the number of all that are selected.
type Page[T any] struct {
	Rows  []T
	Total int
}

// Page counts only if the rows do not give the total away.
func (l List[T]) Page(ctx context.Context, s *Store, selection Selection, offset, limit int) (Page[T], error) {
	// The rows up to the page's end have been searched, so the count can go on from there.
	resume := l.ascending && (offset > 0 || selection["q"] != "")
	paged, last := l, make([]any, strings.Count(l.order, ",")+1)
	if resume {
		paged.columns += ", " + l.order
		paged.fields = func(row *T) []any {
			fields := l.fields(row)
			for i := range last {
				fields = append(fields, &last[i])
			}
			return fields
		}
	}
	rows, err := paged.Rows(ctx, s, selection, offset, limit)
	page := Page[T]{rows, offset + len(rows)}
	switch {
	case err != nil || len(rows) < limit && (len(rows) > 0 || offset == 0):
	case resume && len(rows) > 0:
		q, from, _ := l.from(s, selection) // Rows has checked it
		var marks []string
		for _, value := range last {
			marks = append(marks, q.bind(value))
		}
		statement := q.finish("SELECT COUNT(*)" + from + " AND (" + l.order + ") > (" + strings.Join(marks, ", ") + ")")
		var rest int
		rest, err = sqldb.One[int](ctx, s.db.Reader, statement, q.args...)
		page.Total += rest
	default:
		page.Total, err = l.Count(ctx, s, selection)
	}
	return page, err
}

// clip shortens a text to a number of bytes.
func clip(s string, most int) string {
	s = sqldb.Storable(s)
	return strings.ToValidUTF8(s[:min(len(s), most)], "")
}

// placeholders returns "$1, $2" and so on, one for each of the columns.
func placeholders(columns string) string {
	marks := strings.Split(columns, ",")
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(marks, ", ")
}
