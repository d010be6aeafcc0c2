package sqldb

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

func (db *DB) migrate(ctx context.Context) error {
	if db.Postgres {
		// The transaction only holds the lock: River's migrations need their own.
		lock, err := db.Writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Rollback() }()
		if _, err := Exec(ctx, lock, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock)); err != nil {
			return err
		}
	}
	files, _ := fs.Glob(migrations, "migrations/*.sql") // sorted; the pattern is valid
	var version int
	err := Transact(ctx, db.Writer, func(t *Tx) {
		t.Exec("CREATE TABLE IF NOT EXISTS schema_version (version BIGINT NOT NULL)")
		t.Exec("INSERT INTO schema_version SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM schema_version)")
		version = OneIn[int](t, "SELECT version FROM schema_version")
	})
	if err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("its schema has version %d, and this mcplatch knows up to %d; "+
			"run the newer mcplatch that wrote it, or restore a backup from before the upgrade", version, len(files))
	}
	migrator, err := rivermigrate.New(db.River, &rivermigrate.Config{Logger: db.RiverLog})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	for ; err == nil && version < len(files); version++ {
		statements, _ := migrations.ReadFile(files[version]) // just listed
		err = Transact(ctx, db.Writer, func(t *Tx) {
			t.Exec(string(statements))
			t.Exec("UPDATE schema_version SET version = $1", version+1)
		})
	}
	if err != nil {
		return fmt.Errorf("updating its schema: %w", err)
	}
	return nil
}
