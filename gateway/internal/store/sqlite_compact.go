package store

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

const (
	// readerWait is how long a compaction waits for a long read, such as a backup, to end.
	readerWait = time.Minute
	// Free pages are given back once they are a quarter of the file, and at least minShrinkBytes.
	minShrinkBytes = 1 << 20
	// shrinkPages is how many pages one commit gives back.
	shrinkPages = 256
	// maxUnaskedRebuild bounds the live bytes of a file that shrink rebuilds, because writes wait meanwhile.
	maxUnaskedRebuild = 256 << 20
)

var errLongRead = problem.New(problem.Unavailable, "a long read, such as a backup, keeps SQLite's write-ahead log in use")

// Compact leaves no trace of deleted or replaced values in SQLite's files. Writes wait
// meanwhile. On PostgreSQL it does nothing.
func (s *Store) Compact() error { return s.engine.compact() }

// Shrink gives the space of deleted rows back to the disk, once there is much of it.
func (s *Store) Shrink(ctx context.Context) error { return s.engine.shrink(ctx) }

// compact rebuilds the whole file. secure_delete would not do: moving a row between
// pages leaves copies of it in pages that are still in use.
func (e *sqliteEngine) compact() error {
	if err := e.rebuild(); err != nil {
		return err
	}
	for deadline := time.Now().Add(readerWait); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if emptied, err := e.emptyLog(); emptied || err != nil {
			return err
		}
	}
	return errLongRead
}

// maintenance returns a session on the writer's connection. The caller holds e.writing.
func (e *sqliteEngine) maintenance() *session {
	return &session{ctx: context.Background(), dialect: sqliteDialect, conn: e.conn}
}

func freeBytes(s *session) int64 {
	var pages int64
	s.row("PRAGMA freelist_count", nil, &pages)
	return pages * pageSize
}

func (e *sqliteEngine) rebuild() error {
	e.writing.Lock()
	defer e.writing.Unlock()
	s := e.maintenance()
	// SQLite writes the live rows twice: to a temporary file, and from there to the log.
	needed := 2*(databaseBytes(s)-freeBytes(s)) + purgeRoom
	if _, available, known := e.space(); known && available < needed {
		return problem.New(problem.ResourceExhausted, "rebuilding SQLite's file takes %d MiB of free disk space, and there are %d MiB",
			needed>>20, available>>20)
	}
	// The copy must not be made in memory, or on another disk.
	folder := strings.ReplaceAll(filepath.Dir(e.path), "'", "''")
	s.exec("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL")
	if s.err == nil {
		_, err := e.conn.ExecContext(s.ctx, "PRAGMA temp_store_directory = '"+folder+"'; VACUUM")
		s.check(err)
	}
	after := e.maintenance()
	after.exec("PRAGMA temp_store = MEMORY")
	if size := databaseBytes(after); after.err == nil {
		e.committedBytes = size
	}
	s.fail(after.err)
	return s.err
}

// emptyLog moves the log into the database file and cuts both to size, unless a reader is in the way.
func (e *sqliteEngine) emptyLog() (emptied bool, err error) {
	e.writing.Lock()
	defer e.writing.Unlock()
	e.reserve.shrink(e.reserve.size - e.debt(e.committedBytes))
	var busy, ignored int64
	s := e.maintenance()
	// Writes wait as long as this does.
	s.exec("PRAGMA busy_timeout = 500")
	s.row("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, &ignored, &ignored)
	e.maintenance().exec(fmt.Sprint("PRAGMA busy_timeout = ", busyMilliseconds))
	emptied = busy == 0 && s.err == nil
	if emptied {
		e.reserve.shrink(purgeRoom)
	}
	e.fitToDisk()
	return emptied, s.err
}

func (e *sqliteEngine) shrink(ctx context.Context) error {
	var incremental int64
	r := &session{ctx: ctx, dialect: sqliteDialect, conn: e.db}
	size, free := databaseBytes(r), freeBytes(r)
	r.row("PRAGMA auto_vacuum", nil, &incremental)
	if r.err != nil || free < max(size/4, minShrinkBytes) || e.room() != nil {
		return r.err
	}
	// A file from an earlier version can shrink only by a rebuild. It needs just one.
	if incremental == 0 {
		if size-free > maxUnaskedRebuild {
			return nil
		}
		return e.compact()
	}
	for ; free > 0 && ctx.Err() == nil; free -= shrinkPages * pageSize {
		err := e.transact(false, func(s *session) {
			s.each(fmt.Sprintf("PRAGMA incremental_vacuum(%d)", shrinkPages), nil, nil, func() {})
		})
		if err != nil {
			return err
		}
	}
	_, err := e.emptyLog()
	return err
}
