package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"fmt"
	"log/slog"
	"strings"

	"github.com/pressly/goose/v3"
)

// Migrations run in the order of their names. A released one never changes.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func (s *Store) migrate(ctx context.Context, log *slog.Logger) error {
	files, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for i, file := range files {
		text, err := migrationFiles.ReadFile("migrations/" + file.Name())
		if err != nil {
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(int64(i+1), &goose.GoFunc{
			RunTx: func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, s.dialect.words.Replace(string(text)))
				return err
			},
		}, nil))
	}
	provider, err := goose.NewProvider(s.dialect.goose, s.engine.pool(), nil,
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true), goose.WithTableName("dlq_migrations"))
	if err != nil {
		return err
	}
	version, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if version > int64(len(migrations)) {
		return fmt.Errorf("it has format %d, from a newer version of dlq; this one reads up to format %d, and has left it untouched",
			version, len(migrations))
	}
	for next := version + 1; next <= int64(len(migrations)); next++ {
		if version > 0 {
			log.Info("migrating the store; it is safe to stop and start again", "step", next-version, "of", int64(len(migrations))-version)
		}
		if strings.HasSuffix(files[next-1].Name(), "_drop_items.sql") {
			if err := s.packItems(ctx, log); err != nil {
				return err
			}
		}
		if _, err := provider.ApplyVersion(ctx, next, true); err != nil {
			return err
		}
	}
	r := s.reader(ctx)
	if !r.row("SELECT id FROM store", nil, &s.id) {
		s.id = strings.ToLower(rand.Text()[:10])
		r.exec("INSERT INTO store (id) VALUES (?)", s.id)
	}
	if !r.row("SELECT id FROM routes WHERE name = ?", args(Housekeeping), &s.housekeeping) {
		r.row("INSERT INTO routes (name) VALUES (?) RETURNING id", args(Housekeeping), &s.housekeeping)
	}
	if r.err != nil {
		return r.err
	}
	return s.noticeCopy(ctx)
}
