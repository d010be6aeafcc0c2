package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"
)

// A database is a pool, a connection or a transaction.
type database interface {
	ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

// exec returns the number of rows that the statement changed.
func exec(ctx context.Context, db database, statement string, args ...any) (int64, error) {
	result, err := db.ExecContext(ctx, statement, bind(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// query yields the rows of a statement; fields says where a row's columns go.
func query[T any](ctx context.Context, db database, fields func(*T) []any, statement string, args ...any) iter.Seq2[T, error] {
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

func all[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var list []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	return list, nil
}

// first returns the zero value if there is no row. It reads to the end, where
// the failure to commit a statement that writes would show.
func first[T any](rows iter.Seq2[T, error]) (row T, err error) {
	list, err := all(rows)
	if len(list) > 0 {
		row = list[0]
	}
	return row, err
}

func alone[T any](value *T) []any { return []any{value} }

func one[T any](ctx context.Context, db database, statement string, args ...any) (T, error) {
	return first(query(ctx, db, alone[T], statement, args...))
}

// storable replaces the bytes that PostgreSQL refuses in text, which foreign
// names could otherwise use to fail a write.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// bind stores times as milliseconds.
func bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			bound[i] = storable(value)
		case time.Time:
			bound[i] = max(value.UnixMilli(), 0)
		default:
			bound[i] = arg
		}
	}
	return bound
}

// A timeColumn scans milliseconds into a time.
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

// A jsonColumn scans what [encode] wrote.
type jsonColumn[T any] struct{ into *T }

func fromJSON[T any](into *T) jsonColumn[T] { return jsonColumn[T]{into} }

func (c jsonColumn[T]) Scan(value any) error {
	encoded, _ := value.(string)
	return json.Unmarshal([]byte(encoded), c.into)
}

func encode[T any](value T) string {
	encoded, _ := json.Marshal(value) // the stored types hold nothing that can fail
	return string(encoded)
}

// A transaction runs statements until one fails, and keeps that error.
type transaction struct {
	*sql.Tx
	ctx context.Context
	err error
}

func (t *transaction) exec(statement string, args ...any) (changed int64) {
	if t.err == nil {
		changed, t.err = exec(t.ctx, t.Tx, statement, args...)
	}
	return changed
}

func oneIn[T any](t *transaction, statement string, args ...any) (value T) {
	if t.err == nil {
		value, t.err = one[T](t.ctx, t.Tx, statement, args...)
	}
	return value
}

func allIn[T any](t *transaction, fields func(*T) []any, statement string, args ...any) (rows []T) {
	if t.err == nil {
		rows, t.err = all(query(t.ctx, t.Tx, fields, statement, args...))
	}
	return rows
}

type beginner interface {
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
}

func transact(ctx context.Context, db beginner, work func(*transaction)) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	t := &transaction{Tx: tx, ctx: ctx}
	if work(t); t.err != nil {
		return t.err
	}
	return tx.Commit()
}

func (s *Store) write(ctx context.Context, statement string, args ...any) error {
	_, err := exec(ctx, s.writer, statement, args...)
	return err
}
