// Package sqldb opens the App's database, SQLite or PostgreSQL, and keeps its
// schema up to date. It lets one set of statements serve both.
package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// Connections per replica to PostgreSQL, and for reading from SQLite.
const postgresConnections, sqliteReaders = 16, 4

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	// SQLite takes one writer at a time, so writes have a pool of one
	// connection to themselves. With PostgreSQL both are the same pool.
	Writer, Reader *sql.DB
	Postgres       bool
	file           string // SQLite's
	// Now is an SQL expression for the database's clock, since replicas' clocks differ.
	Now string
	// Elements is an SQL table whose column "value" holds each item of the JSON array $1.
	Elements string

	River    riverdriver.Driver[*sql.Tx]
	RiverLog *slog.Logger // leaves out River's routine messages
}

// Open opens a postgres:// URL or a SQLite file, which it creates if need be,
// and brings the schema up to date.
func Open(ctx context.Context, database string, log *slog.Logger) (*DB, error) {
	db := &DB{RiverLog: slog.New(warningsOnly{log.Handler()})}
	var err error
	switch scheme, _, isURL := strings.Cut(database, "://"); {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		err = db.openPostgres(database)
	case meantForAServer(database) || isURL && scheme != "sqlite" && scheme != "file":
		// The value may hold a password, so it is neither quoted nor used as a file name.
		err = errors.New("--database takes a file for SQLite, or a URL like postgres://USER:PASSWORD@HOST:5432/NAME")
	default:
		err = db.openSQLite(database)
	}
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// meantForAServer recognises a mistyped URL, and PostgreSQL's `host=... dbname=...` form.
func meantForAServer(database string) bool {
	return strings.HasPrefix(database, "postgres:") || strings.HasPrefix(database, "postgresql:") ||
		slices.ContainsFunc([]string{"host=", "dbname=", "password="}, func(word string) bool { return strings.Contains(strings.ToLower(database), word) })
}

func (db *DB) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The parser's message can quote a password that it failed to recognise.
		return errors.New("the PostgreSQL URL is not valid; it looks like postgres://USER:PASSWORD@HOST:5432/NAME, with special characters percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	db.Writer, db.Reader, db.Postgres, db.River = pool, pool, true, riverdatabasesql.New(pool)
	db.Elements = "json_array_elements(CAST($1 AS JSON))"
	db.Now = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
	return nil
}

func (db *DB) openSQLite(path string) error {
	for _, prefix := range []string{"sqlite://", "sqlite:", "file://", "file:"} {
		path = strings.TrimPrefix(path, prefix)
	}
	if path == "" || strings.HasPrefix(path, ":memory:") {
		return errors.New("--database needs a file, so that an acknowledged delivery outlasts a restart")
	}
	// Made here so that only its owner can read it; SQLite gives its side files the same mode.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("%w; name a file in a directory that this user can write to", err)
	}
	file.Close()
	db.file = path
	source := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	if db.Writer, err = sqlitePool(source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate", 1); err != nil {
		return err
	}
	db.Reader, err = sqlitePool(source+"&_pragma=query_only(1)", sqliteReaders)
	db.Elements = "json_each($1)"
	db.River, db.Now = riversqlite.New(db.Writer), "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
	return err
}

// Close ends all connections.
func (db *DB) Close() {
	db.Reader.Close()
	db.Writer.Close()
}

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
