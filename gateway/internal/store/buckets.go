package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/fileblob"  // file://
	_ "gocloud.dev/blob/s3blob"    // s3://
	"gocloud.dev/gcerrors"
)

// buckets are the object stores in use. A pointer is an object's key, a space
// and its bucket's URL, so old letters stay readable when a route changes bucket.
type buckets struct {
	mu   sync.Mutex
	open map[string]*blob.Bucket
}

// Offload moves a content's body to a bucket, before its letter is created.
func (s *Store) Offload(ctx context.Context, content *Encoded, bucketURL string) error {
	key := s.id + "-" + rand.Text()
	bucket, err := s.buckets.get(ctx, bucketURL)
	if err == nil {
		err = bucket.WriteAll(ctx, key, content.body, &blob.WriterOptions{ContentType: "application/octet-stream"})
	}
	if err == nil {
		err = syncLocal(bucketURL, key)
	}
	if err != nil {
		return fmt.Errorf("%w: write to object storage: %w", ErrUnavailable, err)
	}
	content.body, content.pointer = nil, key+" "+bucketURL
	return nil
}

// Abandon schedules the removal of an offloaded body that no letter took.
func (tx *Tx) Abandon(content Encoded) {
	if content.pointer != "" {
		tx.exec("INSERT INTO orphans (pointer) VALUES (?) ON CONFLICT DO NOTHING", content.pointer)
	}
}

// DeleteOrphans removes the objects of purged letters.
func (s *Store) DeleteOrphans(ctx context.Context, housekeeping int64) (failures error) {
	for after := ""; ; {
		var pointers, gone []string
		r := s.reader(ctx)
		r.each("SELECT pointer FROM orphans WHERE pointer > ? ORDER BY pointer LIMIT 100", args(after), args(&after),
			func() { pointers = append(pointers, after) })
		if len(pointers) == 0 {
			return errors.Join(failures, r.err)
		}
		for _, pointer := range pointers {
			if err := s.buckets.delete(ctx, pointer); err != nil {
				failures = err
			} else {
				gone = append(gone, pointer)
			}
		}
		if len(gone) == 0 {
			return failures
		}
		err := s.Write(ctx, housekeeping, func(tx *Tx) error {
			for _, pointer := range gone {
				tx.exec("DELETE FROM orphans WHERE pointer = ?", pointer)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// syncLocal makes an object in a folder durable, which fileblob does not.
func syncLocal(bucketURL, key string) error {
	location, err := url.Parse(bucketURL)
	if err != nil || location.Scheme != "file" || os.PathSeparator != '/' {
		return err
	}
	object := filepath.Join(location.Path, location.Query().Get("prefix")+key)
	for _, path := range []string{object, filepath.Dir(object)} {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (b *buckets) get(ctx context.Context, bucketURL string) (*blob.Bucket, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bucket, ok := b.open[bucketURL]; ok {
		return bucket, nil
	}
	bucket, err := blob.OpenBucket(context.WithoutCancel(ctx), bucketURL)
	if err != nil {
		return nil, err
	}
	if b.open == nil {
		b.open = map[string]*blob.Bucket{}
	}
	b.open[bucketURL] = bucket
	return bucket, nil
}

func (b *buckets) read(ctx context.Context, pointer string) (body []byte, err error) {
	key, bucketURL, _ := strings.Cut(pointer, " ")
	bucket, err := b.get(ctx, bucketURL)
	if err == nil {
		body, err = bucket.ReadAll(ctx, key)
	}
	switch {
	case err == nil:
		return body, nil
	case gcerrors.Code(err) == gcerrors.NotFound:
		return nil, fmt.Errorf("object %s: %w", key, ErrNotFound)
	}
	return nil, fmt.Errorf("%w: read from object storage: %w", ErrUnavailable, err)
}

func (b *buckets) delete(ctx context.Context, pointer string) error {
	key, bucketURL, _ := strings.Cut(pointer, " ")
	bucket, err := b.get(ctx, bucketURL)
	if err == nil {
		err = bucket.Delete(ctx, key)
	}
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil
	}
	return err
}

func (b *buckets) close() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, bucket := range b.open {
		err = errors.Join(err, bucket.Close())
	}
	return err
}
