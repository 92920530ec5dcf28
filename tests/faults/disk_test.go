package faults

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"
)

// disk is the folder of a SQLite store.
type disk struct {
	dir string
	// mounted says that it is a file system of its own, which can really be filled.
	mounted bool
}

func newDisk(t *testing.T) *disk {
	d := &disk{dir: t.TempDir()}
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=512m", "tmpfs", d.dir).CombinedOutput(); err != nil {
		t.Logf("a full disk is simulated with min_free_disk, since a tmpfs cannot be mounted: %v: %s", err, output)
		return d
	}
	t.Log("a full disk is a real tmpfs")
	d.mounted = true
	t.Cleanup(func() {
		output, err := exec.Command("umount", d.dir).CombinedOutput()
		require.NoError(t, err, "%s", output)
	})
	return d
}

func (d *disk) store() string { return filepath.Join(d.dir, "dlq.db") }

// fill takes every free block of a mounted disk.
func (d *disk) fill(t *testing.T) (free func()) {
	filler, err := os.Create(filepath.Join(d.dir, "filler"))
	require.NoError(t, err)
	defer filler.Close()
	// SQLite reuses its log, and would not need a new block for a long while.
	d.truncateLog(t)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(t, err, syscall.ENOSPC)
	return func() { require.NoError(t, os.Remove(filler.Name())) }
}

func (d *disk) truncateLog(t *testing.T) {
	db, err := sql.Open("sqlite", "file:"+d.store()+"?_pragma=busy_timeout(10000)")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)")
	require.NoError(t, err)
}
