package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

// How a SQLite store stays usable on a full disk.
//
// A commit goes to the write-ahead log, and a checkpoint later copies it to the
// database file. The log can be reused only after that. So new pages that are only
// in the log are a debt: the database file must still grow by that much.
//
// The reserve holds that debt, plus purgeRoom. A commit that adds pages is refused
// if the reserve cannot grow to match. So a checkpoint always has room, and so has a purge.

const (
	// purgeRoom is the space for the log of one step of a purge.
	purgeRoom = 4 << 20
	// reserveStep keeps the reserve from growing at every commit.
	reserveStep = 1 << 20
	// maxLogBytes is about the size at which the log is checkpointed, on a roomy disk.
	maxLogBytes = 56 << 20
	// minLogRoom is the least space for the log with which intake is worth trying.
	minLogRoom = 1 << 20
	pageSize   = 8192
)

var errDiskFull = fmt.Errorf("%w: the store's disk is full", ErrFull)

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// space returns the disk's free bytes, and those plus the log's, which can be written again.
func (e *sqliteEngine) space() (free, forLog int64, known bool) {
	usage, err := disk.Usage(filepath.Dir(e.path))
	if err != nil {
		return 0, 0, false
	}
	return int64(usage.Free), int64(usage.Free) + fileSize(e.path+"-wal"), true
}

// databaseBytes is the size that the database file will have after a checkpoint.
func databaseBytes(s *session) int64 {
	var pages int64
	s.row("PRAGMA page_count", nil, &pages)
	return pages * pageSize
}

func (e *sqliteEngine) debt(databaseBytes int64) int64 { return max(databaseBytes-fileSize(e.path), 0) }

// coverGrowth fails a transaction that adds pages for which the disk has no room.
func (e *sqliteEngine) coverGrowth(s *session, size int64) {
	if size <= e.committedBytes || s.err != nil {
		return
	}
	needed := purgeRoom + e.debt(size)
	if e.reserve.size >= needed {
		return
	}
	before := e.reserve.size
	e.reserve.grow(needed + reserveStep)
	if e.reserve.size < needed {
		e.reserve.shrink(before)
		s.fail(errDiskFull)
	}
}

// checkpoint pays the debt from the reserve, so that the log can be written again from its start.
func (e *sqliteEngine) checkpoint() {
	e.reserve.shrink(e.reserve.size - e.debt(e.committedBytes))
	// A failure shows in the next write.
	_, _ = e.writer.ExecContext(context.Background(), "PRAGMA wal_checkpoint(RESTART)")
}

// fitToDisk gives the reserve its usual size, and keeps the log small on a disk with little room.
func (e *sqliteEngine) fitToDisk() {
	e.fitted = time.Now()
	needed := purgeRoom + e.debt(e.committedBytes)
	e.reserve.grow(needed)
	_, forLog, known := e.space()
	logBytes := int64(maxLogBytes)
	if known {
		logBytes = min(logBytes, max(forLog/4, minLogRoom/4))
	}
	e.reserve.shrink(needed + logBytes + reserveStep)
	if logBytes != e.logBytes {
		e.logBytes = logBytes
		// If this fails, the log is checkpointed at its earlier size.
		_, _ = e.conn.ExecContext(context.Background(), "PRAGMA wal_autocheckpoint = "+strconv.FormatInt(logBytes/pageSize, 10))
	}
}

func (e *sqliteEngine) room() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.measured) >= 250*time.Millisecond {
		e.measured, e.lowDisk = time.Now(), e.measureRoom()
	}
	return e.lowDisk
}

func (e *sqliteEngine) measureRoom() error {
	free, forLog, known := e.space()
	switch {
	case !known:
		return nil
	case forLog < minLogRoom:
		return fmt.Errorf("%w, with no room for its write-ahead log; free some space on it", errDiskFull)
	case free >= e.minFree:
		return nil
	}
	// Pages that a purge has freed are room too.
	var freePages int64
	r := &session{ctx: context.Background(), dialect: sqliteDialect, conn: e.db}
	r.row("PRAGMA freelist_count", nil, &freePages)
	if free+freePages*pageSize >= e.minFree {
		return nil
	}
	return fmt.Errorf("%w: the store's disk has %d MiB free and min_free_disk is %d MiB; make room or purge letters",
		ErrFull, free>>20, e.minFree>>20)
}
