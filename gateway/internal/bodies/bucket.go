package bodies

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// errNoObject says that the bucket is there, and certainly has no such object.
var errNoObject = errors.New("there is no such object")

// objectStore is a folder or a cloud's bucket. Its calls end with their context.
type objectStore interface {
	// read returns at most limit bytes, or errNoObject.
	read(ctx context.Context, key string, limit int64) ([]byte, error)
	// write returns once the object is durable.
	write(ctx context.Context, key string, data []byte) error
	// delete succeeds if the object is certainly gone, even if it never existed.
	delete(ctx context.Context, key string) error
	close() error
}

// CheckURL says what is wrong with a bucket's URL. It makes no call to the bucket.
func CheckURL(bucketURL string) error {
	location, err := url.Parse(bucketURL)
	if err != nil {
		return errors.New("must be a folder or a URL such as s3://name")
	}
	switch location.Scheme {
	case "file":
		_, err := openFolder(location)
		return err
	case "s3", "azblob":
		return checkCloudURL(location)
	}
	return fmt.Errorf("%s:// is not supported; use a folder, s3:// or azblob://", location.Scheme)
}

func open(bucketURL string) (objectStore, error) {
	location, err := url.Parse(bucketURL)
	if err != nil {
		return nil, err
	}
	if location.Scheme == "file" {
		return openFolder(location)
	}
	return openCloud(location)
}

// bucket adds deadlines to an object store. It also tells a fault of one object
// from a fault of the whole bucket.
type bucket struct {
	objects objectStore
	timeout time.Duration

	// lastGood is the key of the latest object that was read or written.
	lastGood atomic.Pointer[string]
	probeKey string
	probes   singleflight.Group
}

// read returns an object, or why this one object cannot be read. An error is about the whole bucket.
func (b *bucket) read(ctx context.Context, key string, limit int64) (data []byte, why string, err error) {
	// The second try keeps a passing fault from being blamed on the object.
	for range 2 {
		data, err = b.readOnce(ctx, key, limit)
		switch {
		case err == nil:
			b.lastGood.Store(&key)
			return data, "", nil
		case errors.Is(err, errNoObject):
			return nil, "is not in the bucket", nil
		case ctx.Err() != nil || affectsAllObjects(err) || !b.works(ctx):
			return nil, "", err
		}
	}
	return nil, "cannot be read: " + causeOf(err), nil
}

// works says whether some other object can be read now. An answer alone does not
// tell: S3 gives the same 403 for a lost object as for a role that lost its rights.
func (b *bucket) works(ctx context.Context) bool {
	result := b.probes.DoChan("", func() (any, error) {
		// Other callers may be waiting for this probe too.
		return nil, b.probe(context.WithoutCancel(ctx))
	})
	select {
	case probe := <-result:
		return probe.Err == nil
	case <-ctx.Done():
		return false
	}
}

// probe reads an object that was good before. Failing that, it writes one to read.
func (b *bucket) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	if key := b.lastGood.Load(); key != nil {
		if _, err := b.objects.read(ctx, *key, 1); err == nil {
			return nil
		}
	}
	if err := b.objects.write(ctx, b.probeKey, []byte{0}); err != nil {
		return err
	}
	_, err := b.objects.read(ctx, b.probeKey, 1)
	// If this fails, one byte stays under a name that the next probe uses again.
	_ = b.objects.delete(ctx, b.probeKey)
	return err
}

func (b *bucket) readOnce(ctx context.Context, key string, limit int64) ([]byte, error) {
	ctx, cancel := b.deadline(ctx, limit)
	defer cancel()
	return b.objects.read(ctx, key, limit)
}

func (b *bucket) write(ctx context.Context, key string, data []byte) error {
	ctx, cancel := b.deadline(ctx, int64(len(data)))
	defer cancel()
	if err := b.objects.write(ctx, key, data); err != nil {
		return err
	}
	b.lastGood.Store(&key)
	return nil
}

func (b *bucket) delete(ctx context.Context, key string) error {
	ctx, cancel := b.deadline(ctx, 0)
	defer cancel()
	return b.objects.delete(ctx, key)
}

func (b *bucket) deadline(ctx context.Context, size int64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, b.timeout+time.Duration(size/slowestRate)*time.Second)
}
