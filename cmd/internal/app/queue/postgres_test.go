//go:build external && unix

package queue

import (
	"testing"

	"mcplatch/cmd/internal/app/pgtest"
)

func TestExternalPostgreSQL(t *testing.T) {
	cluster := pgtest.Start(t)
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, open(t, cluster.NewDatabase(""))) })
	}
}
