//go:build external && unix

package store

import (
	"log/slog"
	"testing"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/app/pgtest"
)

func TestExternalPostgreSQL(t *testing.T) {
	cluster := pgtest.Start(t)
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, open(t, cluster.NewDatabase(""))) })
	}
	t.Run("version 1 opens", func(t *testing.T) {
		checkFilled(t, open(t, cluster.NewDatabase(string(fixture(t, "v1.postgres.sql.gz")))))
	})
	t.Run("version 1 is GitHub's", func(t *testing.T) {
		checkReleasedHost(t, open(t, cluster.NewDatabase(string(fixture(t, "v1.postgres.sql.gz")))))
	})
	t.Run("replicas start together", func(t *testing.T) {
		url := cluster.NewDatabase("")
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
