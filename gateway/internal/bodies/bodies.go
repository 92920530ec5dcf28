// Package bodies is the one home of stored payload bytes. A body lies inline in
// its letter's row, or as an object in a bucket. Every read checks its digest.
//
// The package knows nothing of SQL: the store keeps the rows and calls it.
package bodies

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	"github.com/dlq-gateway/dlq/policy/identity"
)

const (
	// DefaultTimeout is the deadline of a call to a bucket. A large body gets more: see slowestRate.
	DefaultTimeout = 10 * time.Second
	// slowestRate, in bytes a second, is the slowest transfer that still meets its deadline.
	slowestRate = 256 << 10
	// parallelCalls is how many objects of one batch are moved at once.
	parallelCalls = 16
)

// ErrAway says that a bucket as a whole cannot be used. It says nothing about
// any one body, so the caller should wait and try again.
var ErrAway = problem.New(problem.Unavailable, "the bucket for large bodies is unavailable")

// Pointer locates an object: its key, a space and its bucket's URL. It is stored,
// so old letters stay readable when a route changes its bucket.
type Pointer string

func (p Pointer) split() (key, bucketURL string) {
	key, bucketURL, _ = strings.Cut(string(p), " ")
	return key, bucketURL
}

// BucketURL returns the URL of the object's bucket.
func (p Pointer) BucketURL() string {
	_, bucketURL := p.split()
	return bucketURL
}

// KeyID names the encryption key of the object. It is empty for a plain one.
func (p Pointer) KeyID() string {
	key, _ := p.split()
	_, id, _ := strings.Cut(key, ".")
	return id
}

// Stored is what a row says about a body.
type Stored struct {
	// Inline is the plain body, unless there is a Pointer. Only a Pointer needs Size.
	Inline  []byte
	Pointer Pointer
	Size    int64
	Digest  identity.Digest
}

// Body is the result of reading one body.
type Body struct {
	// Data is exactly what was stored. It is nil if there is a Problem.
	Data []byte
	// Problem says why this one body cannot be read. It is safe to show to any user.
	Problem string
}

// Object is a body on its way to a bucket.
type Object struct {
	Pointer Pointer
	Data    []byte
	key     *seal.Key
}

// SealWith makes Write encrypt a new object, unless the key is nil. It changes the pointer.
func (o *Object) SealWith(key *seal.Key) {
	if key != nil {
		name, bucketURL := o.Pointer.split()
		o.Pointer, o.key = Pointer(name+"."+key.ID()+" "+bucketURL), key
	}
}

// Keeper reads, writes and deletes bodies. It is safe for concurrent use.
type Keeper struct {
	storeID string
	timeout time.Duration

	mu      sync.Mutex
	buckets map[string]*bucket
}

// New returns a keeper whose objects have names that start with the store's id.
func New(storeID string, timeout time.Duration) *Keeper {
	return &Keeper{storeID: storeID, timeout: timeout, buckets: map[string]*bucket{}}
}

// NewPointer returns an unused place in a bucket.
func (k *Keeper) NewPointer(bucketURL string) Pointer {
	return Pointer(k.storeID + "-" + rand.Text() + " " + bucketURL)
}

// Read returns the bodies in the order asked. A body that is lost, damaged or
// forbidden has a Problem. If a whole bucket fails, the error is ErrAway.
func (k *Keeper) Read(ctx context.Context, stored []Stored, keys seal.Ring) ([]Body, error) {
	read := make([]Body, len(stored))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCalls)
	for i, s := range stored {
		if groupCtx.Err() != nil {
			break
		}
		if s.Pointer == "" {
			read[i] = checked(s.Inline, s.Digest)
			continue
		}
		group.Go(func() (err error) {
			read[i], err = k.readObject(groupCtx, s, keys)
			return err
		})
	}
	if err := outcome(ctx, group.Wait()); err != nil {
		return nil, err
	}
	return read, nil
}

func (k *Keeper) readObject(ctx context.Context, s Stored, keys seal.Ring) (Body, error) {
	b, key, err := k.bucketOf(s.Pointer)
	if err != nil {
		return Body{}, err
	}
	if s.Pointer.KeyID() != "" {
		s.Size += seal.Overhead
	}
	// One byte more shows an object that has grown, without reading all of it.
	data, why, err := b.read(ctx, key, s.Size+1)
	switch {
	case err != nil:
		return Body{}, err
	case why != "":
		return Body{Problem: fmt.Sprintf("its object %s %s", key, why)}, nil
	case int64(len(data)) < s.Size:
		return Body{Problem: fmt.Sprintf("its object %s is cut short: it has %d of %d bytes", key, len(data), s.Size)}, nil
	}
	data, _ = keys.Open(data)
	return checked(data, s.Digest), nil
}

func checked(data []byte, digest identity.Digest) Body {
	if data == nil {
		data = []byte{}
	}
	if identity.DigestOf(data) != digest {
		return Body{Problem: "its stored body is damaged: it does not match its digest"}
	}
	return Body{Data: data}
}

// Write makes objects durable. After an error it returns those that it never began to write.
func (k *Keeper) Write(ctx context.Context, objects []Object) (unwritten []Pointer, err error) {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCalls)
	for _, object := range objects {
		if groupCtx.Err() != nil {
			unwritten = append(unwritten, object.Pointer)
			continue
		}
		group.Go(func() error {
			b, key, err := k.bucketOf(object.Pointer)
			if err != nil {
				return err
			}
			return b.write(groupCtx, key, object.key.Seal(object.Data))
		})
	}
	return unwritten, outcome(ctx, group.Wait())
}

// Delete removes objects, and returns those that are certainly gone. One failure
// does not stop the others.
func (k *Keeper) Delete(ctx context.Context, pointers []Pointer) (gone []Pointer, err error) {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelCalls)
	for _, pointer := range pointers {
		group.Go(func() error {
			b, key, err := k.bucketOf(pointer)
			if err != nil {
				return err
			}
			if err := b.delete(ctx, key); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			gone = append(gone, pointer)
			return nil
		})
	}
	err = outcome(ctx, group.Wait())
	return gone, err
}

// outcome blames the bucket for an error, unless the caller gave up.
func outcome(ctx context.Context, err error) error {
	if ctx.Err() != nil || err == nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %s", ErrAway, causeOf(err))
}

func (k *Keeper) bucketOf(pointer Pointer) (b *bucket, key string, err error) {
	key, bucketURL := pointer.split()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.buckets[bucketURL] == nil {
		objects, err := open(bucketURL)
		if err != nil {
			return nil, "", err
		}
		k.buckets[bucketURL] = &bucket{objects: objects, timeout: k.timeout, probeKey: k.storeID + "-probe"}
	}
	return k.buckets[bucketURL], key, nil
}

// Close releases the buckets.
func (k *Keeper) Close() (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, b := range k.buckets {
		err = errors.Join(err, b.objects.close())
	}
	return err
}
