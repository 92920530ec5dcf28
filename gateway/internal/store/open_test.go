package store_test

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func (f *fixture) TestRefusesNewerVersion() {
	f.add(dead)
	f.NoError(f.store.Close())
	db := f.database()
	must(db.ExecContext(f.ctx, "INSERT INTO dlq_migrations (version_id, is_applied) VALUES (999, TRUE)"))
	f.NoError(db.Close())
	snapshot := func() (state []byte) {
		if path, ok := strings.CutPrefix(f.url, "sqlite:"); ok {
			return must(os.ReadFile(path))
		}
		// Any write to a table gives its row, or the catalog's, a new xmin.
		f.NoError(f.database().QueryRowContext(f.ctx, `SELECT string_agg(xmin::text, ',' ORDER BY xmin::text) FROM (
			SELECT xmin FROM pg_class WHERE relnamespace = 'public'::regnamespace UNION ALL SELECT xmin FROM dlq_migrations
			UNION ALL SELECT xmin FROM store UNION ALL SELECT xmin FROM routes UNION ALL SELECT xmin FROM letters) versions`).Scan(&state))
		return state
	}
	before := snapshot()

	for range 2 { // A refusal leaves no lock behind.
		_, err := store.Open(f.ctx, store.Options{URL: f.url})
		f.ErrorContains(err, "format 999, from a newer version")
	}
	f.Equal(before, snapshot())
}

func replicasMigrateOnce(t *testing.T, url string) {
	ids, errs := make([]string, 6), make([]error, 6)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() {
			s, err := store.Open(t.Context(), store.Options{URL: url})
			if err == nil {
				_, err = s.Register(t.Context(), map[string]store.Profile{"orders": {}, "payments": {}})
				ids[i], err = s.ID(), errors.Join(err, s.Close())
			}
			errs[i] = err
		})
	}
	all.Wait()
	require.NoError(t, errors.Join(errs...))
	f := newFixture(t, url)
	for _, id := range ids {
		f.Equal(f.store.ID(), id)
	}
	f.Equal(1, f.rows("store"))
	f.Equal(1, f.rows("dlq_migrations WHERE version_id = 1"))
}

func TestSecondProcessOnOneFileIsRefused(t *testing.T) {
	const variable = "DLQ_TEST_STORE_IN_USE"
	if url := os.Getenv(variable); url != "" {
		_, err := store.Open(t.Context(), store.Options{URL: url})
		t.Log(err)
		return
	}
	f := newFixture(t, sqliteURL(t))
	second := exec.Command(must(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$")
	second.Env = append(os.Environ(), variable+"="+f.url)
	f.Contains(string(must(second.Output())), "another gateway is using")
	f.Equal(dead, f.state(f.add(dead)))
}

func TestInvalidURLKeepsItsPassword(t *testing.T) {
	_, err := store.Open(t.Context(), store.Options{URL: "postgres://dlq:hunter2@127.0.0.1:port/dlq"})
	require.ErrorContains(t, err, "not a valid PostgreSQL URL")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestLowDiskHasNoRoom(t *testing.T) {
	s := must(store.Open(t.Context(), store.Options{URL: sqliteURL(t), MinFreeDisk: math.MaxInt64}))
	defer s.Close()
	require.ErrorIs(t, s.Room(), store.ErrFull)
	require.ErrorContains(t, s.Room(), "min_free_disk")
}

func TestBackup(t *testing.T) {
	f := newFixture(t, sqliteURL(t))
	id := f.add(dead)
	path := filepath.Join(t.TempDir(), "backup.db")
	f.NoError(f.store.Write(f.ctx, f.route, func(tx *store.Tx) error {
		tx.Audit(store.Action{Name: "not yet committed"})
		return store.Backup(f.ctx, f.url, path)
	}))
	for _, file := range []string{path, strings.TrimPrefix(f.url, "sqlite:")} {
		f.Equal(os.FileMode(0o600), must(os.Stat(file)).Mode(), file)
	}

	before := must(os.ReadFile(path))
	f.ErrorIs(store.Backup(f.ctx, f.url, path), os.ErrExist)
	f.Equal(before, must(os.ReadFile(path)))
	f.ErrorContains(store.Backup(f.ctx, sqliteURL(t), path+"2"), "no store to back up")
	f.ErrorContains(store.Backup(f.ctx, "postgres://127.0.0.1/dlq", path+"2"), "pg_dump")
	f.NoFileExists(path + "2")

	restored := newFixture(t, "sqlite:"+path)
	f.Equal(f.store.ID(), restored.store.ID())
	want := f.summary(f.route)
	want.Paused, want.PauseDetail = true, store.CopyDetail
	f.Equal(want, restored.summary(f.route))
	f.Equal("body", string(envelope.Body(restored.read(id).GetMessage())))
	f.Zero(restored.rows("audit WHERE actor <> 'gateway'"), "only the copy's own pauses are there")
}
