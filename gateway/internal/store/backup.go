package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// Backup writes a consistent copy of a SQLite store, which may be in use, to a new file.
func Backup(ctx context.Context, storeURL, destination string) error {
	path, ok := strings.CutPrefix(storeURL, sqliteScheme)
	if !ok {
		return errors.New("the store is PostgreSQL: back it up with pg_dump, or export its letters")
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store to back up: %w", err)
	}
	db, err := sql.Open("sqlite", sqliteDSN(path, url.Values{"mode": {"ro"}}))
	if err != nil {
		return err
	}
	defer db.Close()
	file, err := os.OpenFile(destination, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return fmt.Errorf("create the backup: %w", err)
	}
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", destination)
	if err == nil {
		err = stampBackup(ctx, destination)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("write the backup: %w", err), os.Remove(destination))
	}
	return nil
}

// stampBackup lets a gateway that opens the file know that it is a copy.
func stampBackup(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", sqliteDSN(path, url.Values{}))
	if err != nil {
		return err
	}
	s := &session{ctx: ctx, dialect: sqliteDialect, conn: db}
	s.stampAsCopy()
	return errors.Join(s.err, db.Close())
}
