// Package store keeps letters, jobs and their bookkeeping in SQLite or PostgreSQL,
// with one set of queries for both.
//
// All changes to a route happen in Write, one at a time across every replica, so
// what a Tx reads stays true until it commits. The package decides nothing about
// messages. It keeps two rules: the counts match the rows, and the first open
// letter of an ordering key is never left parked.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/seal"
)

var (
	// ErrNotFound says that a letter or job does not exist.
	ErrNotFound = problem.New(problem.NotFound, "not found")
	// ErrFull says that there is no room for more letters.
	ErrFull = problem.New(problem.ResourceExhausted, "intake is stopped")
	// ErrUnavailable wraps a failure of the database or of object storage. The
	// write that it ends may or may not have been committed.
	ErrUnavailable = problem.New(problem.StoreFailure, "the store is unavailable")
)

// Store is an open database, safe for concurrent use.
type Store struct {
	engine    engine
	dialect   *dialect
	id        string
	isCopy    bool
	bodies    *bodies.Keeper
	partReads *semaphore.Weighted
	keys      keyring
	// housekeeping is the id of the row named Housekeeping.
	housekeeping int64
	replica      replica

	mu     sync.Mutex
	lanes  map[int64][]*write // the writes that wait in each busy lane
	busy   sync.WaitGroup
	closed bool
}

// engine is what differs between the databases, other than their SQL.
type engine interface {
	// pool serves migrations, and reader every statement outside a transaction.
	pool() *sql.DB
	reader(ctx context.Context) *session
	// exclusively keeps other replicas out while migrate runs.
	exclusively(ctx context.Context, migrate func() error) error
	// lane names the queue for a route's writes. A lane commits its writes together.
	lane(route int64) int64
	// transact runs work in a transaction, and commits it unless the session has failed.
	// useReserve lets it use the disk space that is kept for purges.
	transact(useReserve bool, work func(*session)) error
	// holder names this process in leases.
	holder() string
	// room returns ErrFull when the disk is too low for more letters.
	room() error
	// compact removes every trace of deleted values from the database's files, if it can.
	compact() error
	// shrink gives free space back to the disk, if there is much of it.
	shrink(ctx context.Context) error
	close() error
}

// Options are the settings of a store.
type Options struct {
	// URL is "sqlite:" and a path, or a PostgreSQL URL.
	URL string
	// MinFreeDisk is the free space below which SQLite takes no more letters.
	MinFreeDisk int64
	// Lease bounds how long PostgreSQL lets a silent replica hold a lock.
	Lease time.Duration
	// Log is told how a migration is going. It can be nil.
	Log *slog.Logger
	// Keys encrypt the store. The first is for new data.
	Keys seal.Ring
}

// Open connects and migrates. It refuses, untouched, a store from a newer version.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{partReads: semaphore.NewWeighted(int64(maxPartReads)), lanes: map[int64][]*write{}}
	var err error
	if path, ok := strings.CutPrefix(options.URL, sqliteScheme); ok {
		s.dialect = sqliteDialect
		s.engine, err = openSQLite(path, options.MinFreeDisk)
	} else {
		s.dialect = postgresDialect
		s.engine, err = openPostgres(options.URL, options.Lease)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	if err := s.engine.exclusively(ctx, func() error { return s.migrate(ctx, cmp.Or(options.Log, slog.New(slog.DiscardHandler))) }); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store: %w", err), s.engine.close())
	}
	if err := s.join(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store: %w", err), s.engine.close())
	}
	s.bodies = bodies.New(s.id, bodies.DefaultTimeout)
	return s, nil
}

// ID is random, and names this store in markers and dedup ids.
func (s *Store) ID() string { return s.id }

// Ping says whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	r := s.reader(ctx)
	r.row("SELECT id FROM store", nil, new(string))
	return r.err
}

// Room returns an ErrFull that says why the disk should take no more letters, or nil.
func (s *Store) Room() error { return s.engine.room() }

// Close waits for the writes under way and disconnects.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.busy.Wait()
	s.leave()
	return errors.Join(s.bodies.Close(), s.engine.close())
}

func (s *Store) reader(ctx context.Context) *session {
	r := s.engine.reader(ctx)
	r.keys = &s.keys
	if missing := s.keys.missing.Load(); missing != nil {
		r.fail(*missing)
	}
	return r
}
