package sqldb

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"
)

// A Querier is a pool, a connection or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

// Exec returns the number of rows that the statement changed.
func Exec(ctx context.Context, db Querier, statement string, args ...any) (int64, error) {
	result, err := db.ExecContext(ctx, statement, bind(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Query yields the rows of a statement. fields says where a row's columns go.
func Query[T any](ctx context.Context, db Querier, fields func(*T) []any, statement string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		rows, err := db.QueryContext(ctx, statement, bind(args)...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var row T
			if err := rows.Scan(fields(&row)...); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// All collects rows, and stops at the first error.
func All[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var list []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	return list, nil
}

// First returns the first row, or the zero value if there is none. It reads all
// rows, because a statement that writes reports a failed commit after the last.
func First[T any](rows iter.Seq2[T, error]) (row T, err error) {
	list, err := All(rows)
	if len(list) > 0 {
		row = list[0]
	}
	return row, err
}

// Single is the fields function for rows of one column.
func Single[T any](value *T) []any { return []any{value} }

// One returns the only column of the first row, or the zero value.
func One[T any](ctx context.Context, db Querier, statement string, args ...any) (T, error) {
	return First(Query(ctx, db, Single[T], statement, args...))
}

// Storable replaces the bytes that PostgreSQL refuses in text, which foreign
// names could otherwise use to fail a write.
func Storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// bind stores times as milliseconds.
func bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			bound[i] = Storable(value)
		case time.Time:
			bound[i] = max(value.UnixMilli(), 0)
		default:
			bound[i] = arg
		}
	}
	return bound
}

// FromMillis scans a stored time.
func FromMillis(into *time.Time) sql.Scanner { return timeColumn{into} }

type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(value any) error {
	milliseconds, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if milliseconds != 0 {
		*c.into = time.UnixMilli(milliseconds).UTC()
	}
	return nil
}

// FromJSON scans what [Encode] wrote.
func FromJSON[T any](into *T) sql.Scanner { return jsonColumn[T]{into} }

type jsonColumn[T any] struct{ into *T }

func (c jsonColumn[T]) Scan(value any) error {
	encoded, _ := value.(string)
	return json.Unmarshal([]byte(encoded), c.into)
}

// Encode returns a value as JSON text.
func Encode[T any](value T) string {
	encoded, _ := json.Marshal(value) // the stored types hold nothing that can fail
	return string(encoded)
}

// A Tx is a transaction. After one statement has failed it skips the rest, so
// callers need not check each.
type Tx struct {
	tx  *sql.Tx
	ctx context.Context
	err error
}

// Do runs a step that needs the transaction itself.
func (t *Tx) Do(step func(context.Context, *sql.Tx) error) {
	if t.err == nil {
		t.err = step(t.ctx, t.tx)
	}
}

// Exec returns the number of rows that the statement changed.
func (t *Tx) Exec(statement string, args ...any) (changed int64) {
	if t.err == nil {
		changed, t.err = Exec(t.ctx, t.tx, statement, args...)
	}
	return changed
}

// OneIn is [One] in a transaction.
func OneIn[T any](t *Tx, statement string, args ...any) (value T) {
	if t.err == nil {
		value, t.err = One[T](t.ctx, t.tx, statement, args...)
	}
	return value
}

// AllIn returns the rows of a statement in a transaction.
func AllIn[T any](t *Tx, fields func(*T) []any, statement string, args ...any) (rows []T) {
	if t.err == nil {
		rows, t.err = All(Query(t.ctx, t.tx, fields, statement, args...))
	}
	return rows
}

type beginner interface {
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
}

// Transact commits what work does, unless a statement failed.
func Transact(ctx context.Context, db beginner, work func(*Tx)) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	t := &Tx{tx: tx, ctx: ctx}
	if work(t); t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// Write runs one statement on its own.
func (db *DB) Write(ctx context.Context, statement string, args ...any) error {
	_, err := Exec(ctx, db.Writer, statement, args...)
	return err
}
