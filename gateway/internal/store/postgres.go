package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
)

const (
	// These end a transaction, and a read outside one, whose server has gone silent.
	postgresWriteTimeout = time.Minute
	postgresReadTimeout  = 2 * time.Minute

	migrationLock = 0x646c71 // "dlq"
	migrationPoll = 100 * time.Millisecond
)

var postgresDialect = &dialect{
	goose: goose.DialectPostgres,
	words: newWords(
		"{key}", "BIGINT PRIMARY KEY",
		"{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
		"{bytes}", "BYTEA",
		"{clustered}", "",
		"{unlogged}", "UNLOGGED",
		"{letter id source}", "CREATE SEQUENCE letter_ids",
		"{in ints}", "= ANY(?::bigint[])",
		// A kept plan compares each row with the whole of a list. With this form it builds a hash table.
		"{in many ints}", "IN (SELECT unnest((SELECT ?::bigint[])))",
		// This is "= ?", but the planner cannot drop the column from an ORDER BY.
		"{is int}", "= ANY(ARRAY[?::bigint])",
		"{in keys}", "= ANY(?::bytea[])",
		"{ints}", "(SELECT unnest(?::bigint[]) AS value)",
		"{keys}", "(SELECT unnest(?::bytea[]) AS value)",
		// With a join in place of the array, the planner could read all letters.
		"{has key hash}", "id = ANY(ARRAY(SELECT letter FROM letter_keys WHERE key_hash = ANY(?::bigint[])))",
		"{lock}", "FOR UPDATE",
		"{unjournaled}", "",
		"{now}", "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
	),
	// This probes the index once for each key. Left to choose, the planner reads
	// all of a route that it has no statistics on.
	rowsByKeys: func(table, column string) string {
		return "(SELECT DISTINCT ?::bigint AS r, unnest(?::bytea[]) AS v) k, " +
			"LATERAL (SELECT * FROM " + table + " WHERE route = k.r AND " + column + " = k.v OFFSET 0) found"
	},
	numbered: true,
	list: func(list any) any {
		keys, ok := list.(keyList)
		if !ok {
			return list
		}
		array := make([][]byte, len(keys))
		for i, key := range keys {
			array[i] = []byte(key)
		}
		return array
	},
	nextIDs: "SELECT nextval('letter_ids') FROM generate_series(1, ?::int)",
	skipIDs: "SELECT setval('letter_ids', wanted) FROM letter_ids, (SELECT ?::bigint AS wanted) w WHERE wanted >= last_value",
	full: func(err error) bool {
		failure, ok := errors.AsType[*pgconn.PgError](err)
		return ok && failure.Code == "53100"
	},
}

// postgresEngine writes to different routes in parallel. It keeps no lock or setting
// that it depends on beyond a transaction, so that it works through a pooler.
type postgresEngine struct {
	db      *sql.DB
	replica string
	begin   string
	copier  copier
}

// beginPostgres opens a transaction in one round trip. The timeout keeps a frozen replica
// from holding a route's lock. A commit waits for the disk even if the server's default is
// not to, because the broker's copy is deleted next. prepareSession explains the rest.
const beginPostgres = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = %d; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

func openPostgres(url string, lease time.Duration) (engine, error) {
	db, err := connectPostgres(url)
	if err != nil {
		return nil, err
	}
	return &postgresEngine{db: db, replica: rand.Text(), begin: fmt.Sprintf(beginPostgres, lease.Milliseconds())}, nil
}

func (e *postgresEngine) pool() *sql.DB          { return e.db }
func (e *postgresEngine) lane(route int64) int64 { return route }
func (e *postgresEngine) holder() string         { return e.replica }
func (e *postgresEngine) room() error            { return nil }
func (e *postgresEngine) close() error           { return e.db.Close() }

// PostgreSQL's own vacuum reuses the space of deleted rows. Rewriting a table would lock out every replica.
func (e *postgresEngine) compact() error               { return nil }
func (e *postgresEngine) shrink(context.Context) error { return nil }

func (e *postgresEngine) reader(ctx context.Context) *session {
	return &session{ctx: ctx, dialect: postgresDialect, conn: e.db, timeout: postgresReadTimeout}
}

func (e *postgresEngine) exclusively(ctx context.Context, migrate func() error) error {
	for {
		done, err := e.tryExclusively(ctx, migrate)
		if done || err != nil {
			return err
		}
		// Waiting inside the server could use up a pooler's connections, and block the lock's holder.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(migrationPoll):
		}
	}
}

// tryExclusively holds the lock in a transaction of its own, while migrate uses other connections.
func (e *postgresEngine) tryExclusively(ctx context.Context, migrate func() error) (done bool, err error) {
	tx, err := e.db.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // It wrote nothing.
	var locked bool
	s := &session{ctx: ctx, dialect: postgresDialect, conn: tx}
	s.exec("SET LOCAL idle_in_transaction_session_timeout = 0")
	s.row("SELECT pg_try_advisory_xact_lock(?)", args(migrationLock), &locked)
	if !locked {
		return false, s.err
	}
	return true, migrate()
}

func (e *postgresEngine) transact(_ bool, work func(*session)) error {
	ctx, cancel := context.WithTimeout(context.Background(), postgresWriteTimeout)
	defer cancel()
	s := &session{ctx: ctx, dialect: postgresDialect}
	conn, err := e.db.Conn(ctx)
	if !s.check(err) {
		return s.err
	}
	defer conn.Close()
	s.conn = conn
	s.bulkInsert = func(into string, values []any) error { return e.copier.copy(ctx, conn, into, values) }
	s.exec(e.begin)
	if s.err == nil {
		work(s)
	}
	s.end()
	return s.err
}
