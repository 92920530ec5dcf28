package kafka

import (
	"errors"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// fetchBytes is what one receiver asks of all brokers together, as stored. A broker
	// always returns its first batch whole.
	fetchBytes = drivers.BatchBytes / 2
	// decompressedBytes is what a receiver holds before it stops decompressing.
	decompressedBytes = 2 * drivers.BatchBytes
	// largestDecompressed bounds a single batch. A larger one is an error.
	largestDecompressed = 128 << 20
)

var errEnoughDecompressed = errors.New("enough records are waiting")

// boundedDecompressor keeps a small fetch from growing into gigabytes. Kafka limits only
// the compressed size. The client keeps the batches that came before a decompression
// error, and fetches the rest again later.
type boundedDecompressor struct {
	inner kgo.Decompressor
	limit int64
	// held is about how many decompressed bytes have not been taken from the client.
	held atomic.Int64
}

func (b *broker) newDecompressor(limit int64) *boundedDecompressor {
	// Only the decompressor that a client makes for itself obeys largestDecompressed.
	return &boundedDecompressor{inner: b.client.OptValue(kgo.WithDecompressor).(kgo.Decompressor), limit: limit}
}

func (d *boundedDecompressor) Decompress(batch []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if d.held.Load() >= d.limit {
		return nil, errEnoughDecompressed
	}
	records, err := d.inner.Decompress(batch, codec)
	d.held.Add(int64(len(records)))
	return records, err
}
