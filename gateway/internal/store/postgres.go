package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	postgresConnections = 16
	// postgresTimeout ends a transaction whose connection has gone silent.
	postgresTimeout = time.Minute
	migrationLock   = 0x646c71 // "dlq"
)

var postgresDialect = &dialect{
	goose: goose.DialectPostgres,
	words: newWords(
		"{key}", "BIGINT PRIMARY KEY",
		"{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
		"{bytes}", "BYTEA",
		"{clustered}", "",
		"{letter id source}", "CREATE SEQUENCE letter_ids",
		"{in ints}", "= ANY(?::bigint[])",
		"{in keys}", "= ANY(?::bytea[])",
		"{ints}", "(SELECT unnest(?::bigint[]) AS value)",
		"{keys}", "(SELECT unnest(?::bytea[]) AS value)",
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
	numbered:   true,
	insertRows: 256,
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

// postgresEngine writes to different routes in parallel.
type postgresEngine struct {
	db      *sql.DB
	replica string
}

func openPostgres(url string, lease time.Duration) (engine, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the password.
		return nil, errors.New("`store` is not a valid PostgreSQL URL")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	// A frozen replica must not keep a route locked.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = strconv.FormatInt(lease.Milliseconds(), 10)
	// Every query is written for an index. A plan cached while a table was still
	// empty would otherwise scan it whole as an incident fills it.
	config.RuntimeParams["enable_seqscan"] = "off"
	config.RuntimeParams["jit"] = "off"
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return &postgresEngine{db: db, replica: rand.Text()}, nil
}

func (e *postgresEngine) pool() *sql.DB          { return e.db }
func (e *postgresEngine) reader() connection     { return e.db }
func (e *postgresEngine) lane(route int64) int64 { return route }
func (e *postgresEngine) holder() string         { return e.replica }
func (e *postgresEngine) room() error            { return nil }
func (e *postgresEngine) close() error           { return e.db.Close() }

func (e *postgresEngine) exclusively(ctx context.Context, migrate func() error) error {
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock($1)", migrationLock); err != nil {
		return err
	}
	err = migrate()
	_, unlockErr := conn.ExecContext(ctx, "SELECT pg_advisory_unlock($1)", migrationLock)
	return errors.Join(err, unlockErr)
}

func (e *postgresEngine) begin() (*session, func(), error) {
	ctx, cancel := context.WithTimeout(context.Background(), postgresTimeout)
	s := &session{ctx: ctx, dialect: postgresDialect}
	conn, err := e.db.Conn(ctx)
	if !s.check(err) {
		cancel()
		return nil, nil, s.err
	}
	release := func() {
		_ = conn.Close()
		cancel()
	}
	s.conn = conn
	if s.exec("BEGIN ISOLATION LEVEL READ COMMITTED"); s.err != nil {
		release()
	}
	return s, release, s.err
}
