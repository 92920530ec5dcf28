package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 16
	// readOnlyTransaction is the SQLSTATE of a write to a server that is no longer the writer.
	readOnlyTransaction = "25006"
	demotionsKey        = "dlq.demotions"
)

// connector opens connections to the server that takes writes, directly or through a pooler.
type connector struct {
	// pooled says that the latest connection went through a pooler. Each transaction may
	// then get another server session, so nothing may be kept in one.
	pooled atomic.Bool
	// demotions counts the times that a server turned out to be read-only.
	demotions atomic.Int64
}

func connectPostgres(url string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the password.
		return nil, errors.New("`store` is not a valid PostgreSQL URL")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	if config.ValidateConnect == nil {
		// Of several hosts, this picks the writer.
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	c := &connector{}
	keepsConnection := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		if failure.Code == readOnlyTransaction {
			c.demotions.Add(1)
			return false
		}
		return keepsConnection(conn, failure)
	}
	db := stdlib.OpenDB(*config,
		stdlib.OptionBeforeConnect(c.beforeConnect), stdlib.OptionAfterConnect(c.afterConnect), stdlib.OptionResetSession(c.beforeReuse))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return db, nil
}

func (c *connector) beforeConnect(_ context.Context, config *pgx.ConnConfig) error {
	if c.pooled.Load() && namesStatements(config) {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return nil
}

func namesStatements(config *pgx.ConnConfig) bool {
	return config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement
}

func (c *connector) afterConnect(ctx context.Context, conn *pgx.Conn) error {
	conn.PgConn().CustomData()[demotionsKey] = c.demotions.Load()
	err := c.prepareSession(ctx, conn)
	if err != nil {
		_ = conn.Close(ctx)
	}
	return err
}

func (c *connector) prepareSession(ctx context.Context, conn *pgx.Conn) error {
	// A pooler makes up the process id that it gives a new client.
	var serverPID uint32
	if err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&serverPID); err != nil {
		return err
	}
	pooled := serverPID != conn.PgConn().PID()
	c.pooled.Store(pooled)
	switch {
	case pooled && namesStatements(conn.Config()):
		// This makes database/sql connect again, and beforeConnect now knows better.
		return driver.ErrBadConn
	case pooled:
		return nil
	}
	// Every query is written for an index. A named statement keeps its plan, and one made
	// while a table was empty would scan that table whole as an incident fills it.
	_, err := conn.Exec(ctx, "SET enable_seqscan = off; SET jit = off")
	return err
}

// beforeReuse drops every connection from before a demotion, not only the one that noticed it.
func (c *connector) beforeReuse(_ context.Context, conn *pgx.Conn) error {
	if conn.PgConn().CustomData()[demotionsKey] != c.demotions.Load() {
		return driver.ErrBadConn
	}
	return nil
}
