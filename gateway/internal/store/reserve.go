package store

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
)

// reserve is a file that holds disk space for a SQLite store. Deleting rows takes
// space at first, so without it a full disk could not be cured by a purge.
type reserve struct {
	file *os.File
	size int64
}

func openReserve(path string) (*reserve, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &reserve{file: file, size: size}, nil
}

// grow makes the file at least this large, or as large as the disk allows.
func (r *reserve) grow(size int64) {
	if r.size >= size {
		return
	}
	// Zeros would take no space on a file system that compresses.
	noise := io.LimitReader(rand.NewChaCha8([32]byte{byte(r.size >> 20)}), size-r.size)
	_, _ = io.Copy(io.NewOffsetWriter(r.file, r.size), noise) // The size tells how far it got.
	r.measure()
}

// shrink makes the file at most this large.
func (r *reserve) shrink(size int64) {
	if r.size > size {
		_ = r.file.Truncate(max(size, 0)) // If this fails, the write that needed the space says so.
		r.measure()
	}
}

func (r *reserve) measure() {
	if info, err := r.file.Stat(); err == nil {
		r.size = info.Size()
	}
}
