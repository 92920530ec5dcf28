package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
)

// Some row names each object in a bucket, from before it is written until it is deleted:
//
//	uploads   while it is written, and until its letter is committed
//	contents  while its letter exists
//	orphans   while it waits to be deleted
//
// A pointer moves from one table to the next in one transaction. So a crash leaves no
// unknown object behind, and an object that a letter points to is never deleted.

const (
	// uploadLife is far longer than a write to a bucket and the commit after it can take.
	uploadLife  = time.Hour
	orphanBatch = 100
)

var errUploadExpired = fmt.Errorf("%w: a body waited so long for its letter that it may have been deleted", ErrUnavailable)

// Offload moves the bodies of contents to a bucket, before their letters are created.
// After an error the contents are unchanged.
func (s *Store) Offload(ctx context.Context, route int64, contents []*Encoded, bucketURL string) error {
	if len(contents) == 0 {
		return nil
	}
	objects := make([]bodies.Object, len(contents))
	for i, content := range contents {
		objects[i] = bodies.Object{Pointer: s.bodies.NewPointer(bucketURL), Data: content.body}
	}
	if err := s.upload(ctx, route, objects); err != nil {
		return err
	}
	for i, content := range contents {
		content.body, content.pointer = nil, string(objects[i].Pointer)
	}
	return nil
}

// upload writes objects with the current key, and adds that key's id to their pointers.
func (s *Store) upload(ctx context.Context, route int64, objects []bodies.Object) error {
	err := s.Write(ctx, route, func(tx *Tx) error {
		var rows []any
		for i := range objects {
			objects[i].SealWith(tx.keyState.current)
			rows = append(rows, []byte(objects[i].Pointer), int64(tx.Now.Add(uploadLife)))
		}
		tx.insert("uploads (pointer, expire_time)", rows, "")
		return nil
	})
	if err != nil {
		return err
	}
	if unwritten, err := s.bodies.Write(ctx, objects); err != nil {
		// If this fails too, the rows expire.
		_ = s.Write(ctx, route, func(tx *Tx) error {
			tx.endUploads(unwritten)
			return nil
		})
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}

// endUploads forgets uploads, and returns how many of them were still known.
func (tx *Tx) endUploads(pointers []bodies.Pointer) int {
	if len(pointers) == 0 {
		return 0
	}
	keys := make(keyList, len(pointers))
	for i, pointer := range pointers {
		keys[i] = string(pointer)
	}
	return int(tx.exec("DELETE FROM uploads WHERE pointer {in keys}", keys))
}

// flushUploads hands the objects of new letters over to those letters.
func (tx *Tx) flushUploads() {
	var pointers []bodies.Pointer
	for _, l := range tx.tracked {
		if l.content != nil && l.content.pointer != "" {
			pointers = append(pointers, bodies.Pointer(l.content.pointer))
		}
	}
	if tx.endUploads(pointers) != len(pointers) {
		tx.fail(errUploadExpired)
	}
}

// Abandon schedules the deletion of an offloaded body that no letter took.
func (tx *Tx) Abandon(content Encoded) {
	if content.pointer != "" && tx.endUploads([]bodies.Pointer{bodies.Pointer(content.pointer)}) > 0 {
		tx.exec("INSERT INTO orphans (pointer) VALUES (?) ON CONFLICT DO NOTHING", content.pointer)
	}
}

// DeleteOrphans deletes the objects of purged letters, and those that a crash left without a letter.
func (s *Store) DeleteOrphans(ctx context.Context, housekeeping int64) error {
	if err := s.expireUploads(ctx, housekeeping); err != nil {
		return err
	}
	if inUse, err := s.inUse(ctx); !inUse {
		return err
	}
	var failure error
	for after := ""; ; {
		var pointers []bodies.Pointer
		r := s.reader(ctx)
		r.each("SELECT pointer FROM orphans WHERE pointer > ? ORDER BY pointer LIMIT ?", args(after, orphanBatch), args(&after),
			func() { pointers = append(pointers, bodies.Pointer(after)) })
		if len(pointers) == 0 {
			return cmp.Or(r.err, failure)
		}
		gone, err := s.bodies.Delete(ctx, pointers)
		if len(gone) == 0 {
			return err
		}
		failure = cmp.Or(failure, err)
		err = s.WriteEvenIfFull(ctx, housekeeping, func(tx *Tx) error {
			for _, pointer := range gone {
				tx.exec("DELETE FROM orphans WHERE pointer = ?", string(pointer))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// inUse is false for a restored copy in which no route has been resumed. It may be only
// a trial, and the original may still need the objects that they share.
func (s *Store) inUse(ctx context.Context) (bool, error) {
	r := s.reader(ctx)
	found := r.row("SELECT id FROM routes WHERE name <> ? AND pause_detail <> ? LIMIT 1", args(Housekeeping, CopyDetail), new(int64))
	return found, r.err
}

func (s *Store) expireUploads(ctx context.Context, housekeeping int64) error {
	r := s.reader(ctx)
	if !r.row("SELECT expire_time FROM uploads WHERE expire_time < ? LIMIT 1", args(int64(Now())), new(int64)) {
		return r.err
	}
	return s.Write(ctx, housekeeping, func(tx *Tx) error {
		var pointer string
		var rows []any
		tx.each("DELETE FROM uploads WHERE expire_time < ? RETURNING pointer", args(int64(tx.Now)), args(&pointer),
			func() { rows = append(rows, pointer) })
		tx.insert("orphans (pointer)", rows, "ON CONFLICT DO NOTHING")
		return nil
	})
}
