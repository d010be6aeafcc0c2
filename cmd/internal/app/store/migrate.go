package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/riverqueue/river/rivermigrate"
)

// Each file takes the schema one version up. A released one is never edited,
// and a release that brings a newer River adds one, even if it is empty.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock under which one replica at a time migrates.
const migrationLock = 0x6d63706c61746368 // "mcplatch"

func (s *Store) migrate(ctx context.Context) error {
	if s.postgres {
		// The transaction only holds the lock: River's migrations need their own.
		lock, err := s.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Rollback() }()
		if _, err := exec(ctx, lock, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock)); err != nil {
			return err
		}
	}
	files, _ := fs.Glob(migrations, "migrations/*.sql") // sorted; the pattern is valid
	var version int
	err := transact(ctx, s.writer, func(t *transaction) {
		t.exec("CREATE TABLE IF NOT EXISTS schema_version (version BIGINT NOT NULL)")
		t.exec("INSERT INTO schema_version SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM schema_version)")
		version = oneIn[int](t, "SELECT version FROM schema_version")
	})
	if err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("its schema has version %d, and this mcplatch knows up to %d; "+
			"run the newer mcplatch that wrote it, or restore a backup from before the upgrade", version, len(files))
	}
	migrator, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: s.riverLog()})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	for ; err == nil && version < len(files); version++ {
		statements, _ := migrations.ReadFile(files[version]) // just listed
		err = transact(ctx, s.writer, func(t *transaction) {
			t.exec(string(statements))
			t.exec("UPDATE schema_version SET version = $1", version+1)
		})
	}
	if err != nil {
		return fmt.Errorf("updating its schema: %w", err)
	}
	return nil
}
