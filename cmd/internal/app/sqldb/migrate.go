package sqldb

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"

	"github.com/riverqueue/river/rivermigrate"

	"mcplatch/cmd/internal/filelock"
)

// Each file takes the schema one version up. A released one is never edited,
// and a release that brings a newer River adds one, even if it is empty.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock under which one replica at a time migrates.
const migrationLock = 0x6d63706c61746368 // "mcplatch"

// lockSchema waits for other replicas to finish migrating.
func (db *DB) lockSchema(ctx context.Context) (unlock func(), err error) {
	if db.Postgres {
		// The transaction only holds the lock: River's migrations need their own.
		lock, err := db.Writer.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		_, err = Exec(ctx, lock, "SELECT pg_advisory_xact_lock($1)", int64(migrationLock))
		return func() { _ = lock.Rollback() }, err
	}
	// A file of its own, since a lock on the database could clash with SQLite's.
	file, err := os.OpenFile(db.file+"-lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w; name a file in a directory that this user can write to", err)
	}
	return func() {
		filelock.Unlock(file)
		file.Close()
	}, filelock.Lock(file)
}

func (db *DB) migrate(ctx context.Context) error {
	unlock, err := db.lockSchema(ctx)
	if unlock != nil {
		defer unlock()
	}
	if err != nil {
		return err
	}
	files, _ := fs.Glob(migrations, "migrations/*.sql") // sorted; the pattern is valid
	var version int
	err = Transact(ctx, db.Writer, func(t *Tx) {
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
