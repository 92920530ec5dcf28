package store

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	sqliteScheme = "sqlite:"
	// busyMilliseconds is how long a connection waits for a lock.
	busyMilliseconds = 10_000
)

var sqliteDialect = &dialect{
	goose: goose.DialectSQLite3,
	words: newWords(
		"{key}", "INTEGER PRIMARY KEY",
		"{serial}", "INTEGER PRIMARY KEY AUTOINCREMENT",
		"{bytes}", "BLOB",
		"{clustered}", "WITHOUT ROWID",
		"{unlogged}", "",
		"{letter id source}", "CREATE TABLE letter_ids (last BIGINT NOT NULL); INSERT INTO letter_ids VALUES (0)",
		"{in ints}", "IN (SELECT value FROM json_each(?))",
		"{in many ints}", "IN (SELECT value FROM json_each(?))",
		"{is int}", "= ?",
		"{in keys}", "IN (SELECT unhex(value) FROM json_each(?))",
		"{ints}", "json_each(?)",
		"{keys}", "(SELECT unhex(value) AS value FROM json_each(?))",
		"{has key hash}", "id IN (SELECT letter FROM letter_keys WHERE key_hash IN (SELECT value FROM json_each(?)))",
		"{lock}", "",
		// A failed write is rolled back whole, so a statement need not journal its own pages.
		"{unjournaled}", "OR FAIL",
		"{now}", "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
	),
	rowsByKeys: func(table, column string) string {
		return table + " WHERE route = ? AND " + column + " {in keys}"
	},
	list:    jsonList,
	nextIDs: "UPDATE letter_ids SET last = last + ? RETURNING last",
	skipIDs: "UPDATE letter_ids SET last = max(last, ?)",
	full: func(err error) bool {
		failure, ok := errors.AsType[*sqlite.Error](err)
		return ok && (failure.Code()&0xff == sqlite3.SQLITE_FULL || failure.Code() == sqlite3.SQLITE_IOERR_SHMSIZE)
	},
}

func jsonList(list any) any {
	text := []byte{'['}
	switch list := list.(type) {
	case []int64:
		for _, n := range list {
			text = append(strconv.AppendInt(text, n, 10), ',')
		}
	case keyList:
		for _, key := range list {
			text = append(hex.AppendEncode(append(text, '"'), []byte(key)), '"', ',')
		}
	}
	return strings.TrimSuffix(string(text), ",") + "]"
}

// sqliteEngine has one process, by a file lock, and one writing connection.
type sqliteEngine struct {
	path            string
	db              *sql.DB
	readers, writer *prepared
	lock            *flock.Flock
	minFree         int64

	// writing guards these. conn is the writer's connection.
	writing                  sync.Mutex
	conn                     *sql.Conn
	reserve                  *reserve
	committedBytes, logBytes int64
	fitted                   time.Time

	// mu guards the latest answer of room.
	mu       sync.Mutex
	measured time.Time
	lowDisk  error
}

func sqliteDSN(path string, query url.Values) string {
	query["_pragma"] = append([]string{fmt.Sprintf("busy_timeout(%d)", busyMilliseconds)}, query["_pragma"]...)
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query.Encode()
}

func openSQLite(path string, minFree int64) (engine, error) {
	e := &sqliteEngine{path: path, minFree: minFree, lock: flock.New(path + ".lock")}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	locked, err := e.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another gateway is using %s; several replicas need PostgreSQL", path)
	}
	if err := e.openFiles(); err != nil {
		return nil, errors.Join(err, e.lock.Close())
	}
	e.db.SetMaxOpenConns(maxPartReads + 4)
	e.db.SetMaxIdleConns(maxPartReads + 4)
	e.readers = &prepared{on: e.db}
	return e, nil
}

func (e *sqliteEngine) openFiles() error {
	// SQLite would make the file readable by everyone. Its journals copy this mode.
	file, err := os.OpenFile(e.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	e.reserve, err = openReserve(e.path + ".reserve")
	if err != nil {
		return err
	}
	if free, _, known := e.space(); known && free < minLogRoom {
		// Opening takes a little space. The first write fills the reserve again.
		e.reserve.shrink(e.reserve.size - minLogRoom)
	}
	e.db, err = sql.Open("sqlite", sqliteDSN(e.path, url.Values{"_pragma": {
		fmt.Sprintf("page_size(%d)", pageSize), "synchronous(FULL)", "temp_store(MEMORY)", "cache_size(-1500)",
	}}))
	if err != nil {
		return errors.Join(err, e.reserve.file.Close())
	}
	return nil
}

func (e *sqliteEngine) pool() *sql.DB    { return e.db }
func (e *sqliteEngine) lane(int64) int64 { return 0 }

func (e *sqliteEngine) reader(ctx context.Context) *session {
	return &session{ctx: ctx, dialect: sqliteDialect, conn: e.readers}
}

// holder is always the same, so that a restarted gateway gets its own leases back at once.
func (e *sqliteEngine) holder() string { return "sqlite" }

func (e *sqliteEngine) exclusively(ctx context.Context, migrate func() error) error {
	if fileSize(e.path) == 0 {
		// This lets shrink work. It can be set only before the first table is made.
		if _, err := e.db.ExecContext(ctx, "PRAGMA auto_vacuum = INCREMENTAL"); err != nil {
			return err
		}
	}
	if err := migrate(); err != nil {
		return err
	}
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	e.conn, e.writer = conn, &prepared{on: conn}
	s := &session{ctx: ctx, dialect: sqliteDialect, conn: conn}
	s.exec("PRAGMA journal_mode = WAL; PRAGMA cache_size = -24000; PRAGMA journal_size_limit = 67108864")
	e.committedBytes = databaseBytes(s)
	e.reserve.grow(purgeRoom - minLogRoom)
	return s.err
}

func (e *sqliteEngine) transact(useReserve bool, work func(*session)) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	if useReserve {
		e.reserve.shrink(0)
		defer e.fitToDisk()
	} else if time.Since(e.fitted) > time.Second {
		e.fitToDisk()
	}
	s := &session{ctx: context.Background(), dialect: sqliteDialect, conn: e.writer}
	s.exec("BEGIN IMMEDIATE")
	if s.err == nil {
		work(s)
	}
	size := databaseBytes(s)
	if !useReserve {
		e.coverGrowth(s, size)
	}
	s.end()
	if s.err == nil {
		e.committedBytes = size
	}
	if useReserve || errors.Is(s.err, ErrFull) {
		e.checkpoint()
	}
	return s.err
}

func (e *sqliteEngine) close() error {
	e.writing.Lock()
	defer e.writing.Unlock()
	// Closing ends with a checkpoint, which pays the debt.
	e.reserve.shrink(purgeRoom)
	var err error
	if e.writer != nil {
		err = e.writer.close()
	}
	return errors.Join(err, e.readers.close(), e.reserve.file.Close(), e.lock.Close())
}
