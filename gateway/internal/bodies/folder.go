package bodies

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

var errNoFolder = errors.New("its folder does not exist")

// folder keeps each object as a file that only the gateway's user can read.
//
// A file is written in place. No letter points to it until it is whole, and a
// temporary name would be left behind by a crash.
type folder struct {
	path, prefix string
	// create lets a write make the folder. A read never does: a disk that is not
	// mounted must not look like an empty folder.
	create bool
}

// openFolder reads a file:// URL as gocloud.dev/blob/fileblob does.
func openFolder(location *url.URL) (objectStore, error) {
	path := location.Path
	if location.Host == "." || os.PathSeparator != '/' {
		path = strings.TrimPrefix(path, "/")
	}
	if path == "" {
		return nil, errors.New("needs a path, as in file:///var/lib/dlq/bodies")
	}
	query := location.Query()
	return folder{path: filepath.FromSlash(path), prefix: query.Get("prefix"), create: query.Get("create_dir") != ""}, nil
}

func (f folder) file(key string) string { return filepath.Join(f.path, f.prefix+key) }

func (f folder) exists() error {
	if info, err := os.Stat(f.path); err != nil || !info.IsDir() {
		return errNoFolder
	}
	return nil
}

func (f folder) read(ctx context.Context, key string, limit int64) ([]byte, error) {
	return untilDone(ctx, func() ([]byte, error) {
		file, err := os.Open(f.file(key))
		if errors.Is(err, fs.ErrNotExist) {
			if err := f.exists(); err != nil {
				return nil, err
			}
			return nil, errNoObject
		}
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data := make([]byte, limit)
		n, err := io.ReadFull(file, data)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = nil
		}
		return data[:n], err
	})
}

func (f folder) write(ctx context.Context, key string, data []byte) error {
	_, err := untilDone(ctx, func() ([]byte, error) {
		if !f.create && f.exists() != nil {
			return nil, errNoFolder
		}
		return nil, writeDurably(f.file(key), data)
	})
	return err
}

func writeDurably(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		// Half a file must not hold on to a full disk.
		_ = os.Remove(path)
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if os.PathSeparator != '/' {
		// Windows cannot sync a folder.
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func (f folder) delete(ctx context.Context, key string) error {
	_, err := untilDone(ctx, func() ([]byte, error) {
		// Earlier versions wrote a second file beside each object.
		for _, path := range []string{f.file(key), f.file(key) + ".attrs"} {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		return nil, f.exists()
	})
	return err
}

func (f folder) close() error { return nil }

// untilDone stops waiting for a file call when the context ends. The call itself
// cannot be cancelled, and on a network disk it can hang.
func untilDone(ctx context.Context, call func() ([]byte, error)) ([]byte, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		data, err := call()
		done <- result{data, err}
	}()
	select {
	case r := <-done:
		return r.data, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
