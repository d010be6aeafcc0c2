// Package store is the App's database: its records and its queue of work, in
// SQLite or PostgreSQL. One set of statements serves both.
package store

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
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// Connections per replica to PostgreSQL, and for reading from SQLite.
const postgresConnections, sqliteReaders = 16, 4

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// SQLite takes one writer at a time, so writes have a pool of one
	// connection to themselves. With PostgreSQL both are the same pool.
	writer, reader *sql.DB
	postgres       bool
	// now is the database's clock as an expression, since replicas' clocks differ.
	now string
	// elements is a table whose column "value" holds each item of the JSON array $1.
	elements string
	driver   riverdriver.Driver[*sql.Tx]
	jobs     *river.Client[*sql.Tx] // inserts and lists; Work starts a client of its own
	log      *slog.Logger
	intake   intake
	rush     *rush
}

// Open opens a postgres:// URL or a SQLite file, which it creates if need be,
// and brings the schema up to date.
func Open(ctx context.Context, database string, log *slog.Logger) (*Store, error) {
	s := &Store{log: log, rush: newRush()}
	var err error
	switch scheme, _, isURL := strings.Cut(database, "://"); {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		err = s.openPostgres(database)
	case meantForAServer(database) || isURL && scheme != "sqlite" && scheme != "file":
		// It is not quoted, nor made a file's name, as it may hold a password.
		err = errors.New("--database takes a file for SQLite, or a URL like postgres://USER:PASSWORD@HOST:5432/NAME")
	default:
		err = s.openSQLite(database)
	}
	if err != nil {
		return nil, err
	}
	if err = s.migrate(ctx); err == nil {
		s.jobs, err = river.NewClient(s.driver, &river.Config{Logger: s.riverLog(), PollOnly: true})
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// meantForAServer knows a mistyped URL, and PostgreSQL's list of keywords.
func meantForAServer(database string) bool {
	return strings.HasPrefix(database, "postgres:") || strings.HasPrefix(database, "postgresql:") ||
		slices.ContainsFunc([]string{"host=", "dbname=", "password="}, func(word string) bool { return strings.Contains(strings.ToLower(database), word) })
}

func (s *Store) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The parser's message can quote a password that it failed to recognise.
		return errors.New("the PostgreSQL URL is not valid; it looks like postgres://USER:PASSWORD@HOST:5432/NAME, with special characters percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	s.writer, s.reader, s.postgres, s.driver = db, db, true, riverdatabasesql.New(db)
	s.elements = "json_array_elements(CAST($1 AS JSON))"
	s.now = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
	return nil
}

func (s *Store) openSQLite(path string) error {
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
	source := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	if s.writer, err = sqlitePool(source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate", 1); err != nil {
		return err
	}
	s.reader, err = sqlitePool(source+"&_pragma=query_only(1)", sqliteReaders)
	s.elements = "json_each($1)"
	s.driver, s.now = riversqlite.New(s.writer), "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
	return err
}

// Close ends all connections.
func (s *Store) Close() {
	s.reader.Close()
	s.writer.Close()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := one[int](ctx, s.reader, "SELECT version FROM schema_version")
	return err
}
