package bodies

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/s3blob"    // s3://
)

// cloud is an S3 bucket or an Azure container.
//
// It reads the provider's own error codes. gocloud's "not found" is no use here,
// because it also covers a missing bucket and a failed DNS lookup.
type cloud struct{ bucket *blob.Bucket }

func openCloud(location *url.URL) (objectStore, error) {
	// The bucket outlives the call that opens it, and opening makes no network call.
	opened, err := blob.OpenBucket(context.Background(), location.String())
	if err != nil {
		return nil, err
	}
	return cloud{opened}, nil
}

func checkCloudURL(location *url.URL) error {
	if location.Host == "" {
		return fmt.Errorf("needs a name, as in %s://name", location.Scheme)
	}
	if location.User != nil {
		return errors.New("must not hold credentials; they come from the environment")
	}
	opened, err := openCloud(location)
	if err == nil {
		return opened.close()
	}
	// Other errors are about credentials, which the machine that checks may not have.
	if strings.Contains(err.Error(), "query parameter") {
		return errors.New(causeOf(err))
	}
	return nil
}

func (c cloud) read(ctx context.Context, key string, limit int64) ([]byte, error) {
	reader, err := c.bucket.NewReader(ctx, key, nil)
	if isNoObject(err) {
		return nil, errNoObject
	}
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, min(limit, max(reader.Size(), 0)))
	_, err = io.ReadFull(reader, data)
	return data, err
}

func (c cloud) write(ctx context.Context, key string, data []byte) error {
	return c.bucket.WriteAll(ctx, key, data, &blob.WriterOptions{ContentType: "application/octet-stream"})
}

func (c cloud) delete(ctx context.Context, key string) error {
	err := c.bucket.Delete(ctx, key)
	if err == nil || isNoObject(err) {
		return nil
	}
	if status, _ := answerOf(err); status != http.StatusNotFound && status != http.StatusForbidden {
		return err
	}
	// On S3, gocloud asks about the object first. That answer has no code, so it can
	// mean no object, no bucket or no right. Once an empty object is there, it cannot.
	if err := c.write(ctx, key, nil); err != nil {
		return err
	}
	return c.bucket.Delete(ctx, key)
}

func (c cloud) close() error { return c.bucket.Close() }
