package sqldb

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadDatabasesAreExplained(t *testing.T) {
	notOne := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notOne, []byte(strings.Repeat("notes\n", 100)), 0o600))
	for database, want := range map[string]string{
		"mysql://db.example/app":               "postgres://",
		"postgres://app:hunter2%@db.example/x": "percent-encoded",
		filepath.Join(notOne, "app.db"):        "can write to",
		notOne:                                 "not a database",
	} {
		if _, err := Open(t.Context(), database, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", database, err)
		}
	}
}

func TestWhatIsNoDatabaseIsRefusedUnquoted(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, database := range []string{
		"", ":memory:", "file::memory:?cache=shared", "host=127.0.0.1 password=hunter2", "postgres:/app:hunter2@127.0.0.1/app", "mysql://app:hunter2@127.0.0.1/app",
	} {
		if _, err := Open(t.Context(), database, slog.New(slog.DiscardHandler)); err == nil || !strings.HasPrefix(err.Error(), "--database") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", database, err)
		}
	}
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("files were made: %v, %v", left, err)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "app.db"), slog.New(slog.DiscardHandler))
	must(t, err)
	defer db.Close()
	must(t, db.Write(t.Context(), "UPDATE schema_version SET version = 99"))
	if err := db.migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "version 99") {
		t.Errorf("got %v", err)
	}
}

func TestReplicasStartTogetherOnANewFile(t *testing.T) {
	for range 3 {
		file := filepath.Join(t.TempDir(), "app.db")
		var replicas errgroup.Group
		for range 4 {
			replicas.Go(func() error {
				db, err := Open(t.Context(), file, slog.New(slog.DiscardHandler))
				if err == nil {
					db.Close()
				}
				return err
			})
		}
		must(t, replicas.Wait())
	}
}
