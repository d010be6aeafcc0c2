//go:build external && unix

package compat_test

import (
	"database/sql"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"mcplatch/cmd/internal/app/pgtest"
)

func TestExternalThePostgreSQLDatabaseOpensWhole(t *testing.T) {
	testDatabase(t, "app.postgres.json", func(t *testing.T) string {
		url := pgtest.Start(t).URL
		db, err := sql.Open("pgx", url)
		must(t, err)
		defer db.Close()
		_, err = db.ExecContext(t.Context(), string(stored(t, "app.postgres.sql.gz")))
		must(t, err)
		return url
	})
}
