package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
	"github.com/dlq-gateway/dlq/gateway/internal/seal"
)

// objectBatchBytes bounds the bodies that a change of key holds in memory.
const objectBatchBytes = 8 << 20

// letterObject is a letter's body in a bucket.
type letterObject struct {
	letter, route int64
	bodies.Stored
}

// rewriteObjects returns nil once no object in a bucket is plain or has another key.
// Each is copied to a new name, so that its letter always points to a whole object.
func (s *Store) rewriteObjects(ctx context.Context, key *seal.Key) error {
	// An upload from before the change could reach its letter after the search below has passed.
	r := s.reader(ctx)
	if r.hasOldObjects("uploads", key) {
		return errors.New("a body is still being uploaded with the earlier key; one that a crash left is deleted within an hour")
	}
	var failure error
	for after := int64(0); r.err == nil; {
		var old []letterObject
		old, after = r.oldObjects(key, after)
		if after == 0 {
			break
		}
		for len(old) > 0 {
			n := Fitting(old, objectBatchBytes, func(o letterObject) int64 { return o.Size })
			unreadable, err := s.copyObjects(ctx, old[:n])
			if err != nil {
				return err
			}
			failure, old = cmp.Or(failure, unreadable), old[n:]
		}
	}
	if err := cmp.Or(r.err, s.DeleteOrphans(ctx, s.housekeeping), failure); err != nil {
		return err
	}
	if r.hasOldObjects("orphans", key) {
		return errors.New("replaced objects are yet to be deleted from a bucket; a restored copy keeps them until a route is resumed")
	}
	return r.err
}

func (s *session) hasOldObjects(table string, key *seal.Key) (found bool) {
	var pointer string
	s.each("SELECT pointer FROM "+table, nil, args(&pointer), func() { found = found || bodies.Pointer(pointer).KeyID() != key.ID() })
	return found
}

// oldObjects looks at the next objects after a letter. last is 0 at the end.
func (s *session) oldObjects(key *seal.Key, after int64) (old []letterObject, last int64) {
	var o letterObject
	var digest sql.RawBytes
	s.each(`SELECT c.letter, l.route, c.pointer, l.size, l.digest FROM contents c JOIN letters l ON l.id = c.letter
		WHERE c.letter > ? AND c.pointer IS NOT NULL ORDER BY c.letter LIMIT ?`, args(after, orphanBatch),
		args(&o.letter, &o.route, &o.Pointer, &o.Size, &digest), func() {
			last, o.Digest = o.letter, s.openDigest(digest)
			if o.Pointer.KeyID() != key.ID() {
				old = append(old, o)
			}
		})
	return old, last
}

// copyObjects leaves an object that cannot be read as it is, and describes the first one.
func (s *Store) copyObjects(ctx context.Context, old []letterObject) (unreadable, err error) {
	stored := make([]bodies.Stored, len(old))
	for i, o := range old {
		stored[i] = o.Stored
	}
	read, err := s.bodies.Read(ctx, stored, s.keys.ring())
	if err != nil {
		return nil, err
	}
	var owners []letterObject
	var copies []bodies.Object
	for i, o := range old {
		if read[i].Problem != "" {
			unreadable = cmp.Or(unreadable, fmt.Errorf("the body of letter %d cannot be read: %s. Put the object back, or purge the letter", o.letter, read[i].Problem))
			continue
		}
		owners, copies = append(owners, o), append(copies, bodies.Object{Pointer: s.bodies.NewPointer(o.Pointer.BucketURL()), Data: read[i].Data})
	}
	if len(copies) == 0 {
		return unreadable, nil
	}
	if err := s.upload(ctx, s.housekeeping, copies); err != nil {
		return nil, err
	}
	for i, o := range owners {
		err := s.Write(ctx, o.route, func(tx *Tx) error {
			tx.repoint(o, copies[i].Pointer)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return unreadable, nil
}

// repoint gives a letter the copy of its object. If the letter is gone, the copy is the orphan.
func (tx *Tx) repoint(o letterObject, replacement bodies.Pointer) {
	if tx.endUploads([]bodies.Pointer{replacement}) == 0 {
		tx.fail(errUploadExpired)
	}
	orphan := replacement
	if tx.exec("UPDATE contents SET pointer = ? WHERE letter = ? AND pointer = ?", string(replacement), o.letter, string(o.Pointer)) > 0 {
		orphan = o.Pointer
	}
	tx.exec("INSERT INTO orphans (pointer) VALUES (?) ON CONFLICT DO NOTHING", string(orphan))
}
