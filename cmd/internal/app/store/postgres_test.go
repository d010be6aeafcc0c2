//go:build external && unix

package store

import (
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/app/pgtest"
)

func TestExternalPostgreSQL(t *testing.T) {
	cluster := pgtest.Start(t)
	databases := 0
	// create runs the statements in a new database.
	create := func(t *testing.T, statements string) string {
		databases++
		url := strings.Replace(cluster.URL, "/postgres?", fmt.Sprintf("/test%d?", databases), 1)
		for _, step := range [][2]string{{cluster.URL, fmt.Sprint("CREATE DATABASE test", databases)}, {url, statements}} {
			db, err := sql.Open("pgx", step[0])
			must(t, err)
			_, err = db.ExecContext(t.Context(), step[1])
			must(t, err)
			db.Close()
		}
		return url
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, open(t, create(t, "SELECT 1"))) })
	}
	t.Run("version 1 opens", func(t *testing.T) { checkFilled(t, open(t, create(t, string(fixture(t, "v1.postgres.sql.gz"))))) })
	t.Run("replicas start together", func(t *testing.T) {
		url := create(t, "SELECT 1")
		var replicas errgroup.Group
		for range 4 {
			replicas.Go(func() error {
				s, err := Open(t.Context(), url, slog.New(slog.DiscardHandler))
				if err == nil {
					s.Close()
				}
				return err
			})
		}
		must(t, replicas.Wait())
	})
}

func BenchmarkBurstLookupPostgreSQL(b *testing.B) {
	benchmarkBurstLookup(b, open(b, pgtest.Start(b).URL))
}
