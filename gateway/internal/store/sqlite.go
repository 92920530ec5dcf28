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
	"github.com/shirou/gopsutil/v4/disk"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const sqliteScheme = "sqlite:"

var sqliteDialect = &dialect{
	goose: goose.DialectSQLite3,
	words: newWords(
		"{key}", "INTEGER PRIMARY KEY",
		"{serial}", "INTEGER PRIMARY KEY AUTOINCREMENT",
		"{bytes}", "BLOB",
		"{clustered}", "WITHOUT ROWID",
		"{letter id source}", "CREATE TABLE letter_ids (last BIGINT NOT NULL); INSERT INTO letter_ids VALUES (0)",
		"{in ints}", "IN (SELECT value FROM json_each(?))",
		"{in keys}", "IN (SELECT unhex(value) FROM json_each(?))",
		"{ints}", "json_each(?)",
		"{keys}", "(SELECT unhex(value) AS value FROM json_each(?))",
		"{lock}", "",
		// A failed write is rolled back whole, so a statement need not journal its own pages.
		"{unjournaled}", "OR FAIL",
		"{now}", "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
	),
	rowsByKeys: func(table, column string) string {
		return table + " WHERE route = ? AND " + column + " {in keys}"
	},
	insertRows: 64,
	list:       jsonList,
	nextIDs:    "UPDATE letter_ids SET last = last + ? RETURNING last",
	skipIDs:    "UPDATE letter_ids SET last = max(last, ?)",
	full: func(err error) bool {
		failure, ok := errors.AsType[*sqlite.Error](err)
		return ok && failure.Code()&0xff == sqlite3.SQLITE_FULL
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
	db              *sql.DB
	readers, writer *prepared
	lock            *flock.Flock
	dir             string
	minFree         int64

	mu       sync.Mutex
	measured time.Time
	lowDisk  error
}

func sqliteDSN(path string, query url.Values) string {
	query["_pragma"] = append([]string{"busy_timeout(10000)"}, query["_pragma"]...)
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query.Encode()
}

func openSQLite(path string, minFree int64) (engine, error) {
	e := &sqliteEngine{dir: filepath.Dir(path), minFree: minFree, lock: flock.New(path + ".lock")}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	if locked, err := e.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another gateway is using %s; several replicas need PostgreSQL", path)
	}
	// SQLite would make the file readable by everyone. Its journals copy this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err == nil {
		e.db, err = sql.Open("sqlite", sqliteDSN(path, url.Values{"_pragma": {
			"page_size(8192)", "synchronous(FULL)", "temp_store(MEMORY)", "cache_size(-1500)",
		}}))
	}
	if err != nil {
		return nil, errors.Join(err, e.lock.Close())
	}
	e.db.SetMaxOpenConns(6)
	e.db.SetMaxIdleConns(6)
	e.readers = &prepared{on: e.db}
	return e, nil
}

func (e *sqliteEngine) pool() *sql.DB      { return e.db }
func (e *sqliteEngine) reader() connection { return e.readers }
func (e *sqliteEngine) lane(int64) int64   { return 0 }

// holder is the same after a restart, which so takes over its own leases at once.
func (e *sqliteEngine) holder() string { return "sqlite" }

func (e *sqliteEngine) exclusively(ctx context.Context, migrate func() error) error {
	if err := migrate(); err != nil {
		return err
	}
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	e.writer = &prepared{on: conn}
	_, err = conn.ExecContext(ctx, `PRAGMA journal_mode = WAL; PRAGMA cache_size = -24000;
		PRAGMA wal_autocheckpoint = 7000; PRAGMA journal_size_limit = 67108864`)
	return err
}

func (e *sqliteEngine) begin() (*session, func(), error) {
	s := &session{ctx: context.Background(), dialect: sqliteDialect, conn: e.writer}
	s.exec("BEGIN IMMEDIATE")
	return s, func() {}, s.err
}

func (e *sqliteEngine) room() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.measured) < 250*time.Millisecond {
		return e.lowDisk
	}
	e.measured, e.lowDisk = time.Now(), nil
	usage, err := disk.Usage(e.dir)
	if err != nil || int64(usage.Free) >= e.minFree {
		return nil
	}
	// Pages that a purge has freed are room too.
	var reusable int64
	r := &session{ctx: context.Background(), dialect: sqliteDialect, conn: e.db}
	r.row("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size", nil, &reusable)
	if int64(usage.Free)+reusable < e.minFree {
		e.lowDisk = fmt.Errorf("%w: the store's disk has %d MiB free and min_free_disk is %d MiB; make room or purge letters",
			ErrFull, usage.Free>>20, e.minFree>>20)
	}
	return e.lowDisk
}

func (e *sqliteEngine) close() error {
	var err error
	if e.writer != nil {
		err = e.writer.close()
	}
	return errors.Join(err, e.readers.close(), e.lock.Close())
}
