package kafka

import (
	"bytes"
	"compress/gzip"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	maxIdleProducers = 8
	// largestBatch leaves it to the broker to say what is too large, since its
	// limit applies after compression.
	largestBatch = 64 << 20
	// startTimeout is how long a record may wait while it has certainly not arrived.
	startTimeout = 5 * time.Second
	// answerTimeout is how long it may wait in all.
	answerTimeout = 20 * time.Second
)

// producer is an idempotent client that serves one Publish at a time. When a call gives
// up, its producer is closed, so nothing of that call is written later.
type producer struct {
	client *kgo.Client
	// layouts has the topics that the client knows. It is slow to notice when one changes.
	layouts map[string]layout
	gzip    kgo.Compressor

	// compress is what the current call of produce asked for.
	compress atomic.Bool

	mu      sync.Mutex
	traffic traffic
}

// traffic is what went out during one call of produce.
type traffic struct {
	// asked has the brokers that got a request.
	asked map[int32]bool
	// lostAnswer says that some request got no answer. The client forgets that once a
	// later request is answered.
	lostAnswer bool
}

// OnBrokerE2E is the client's hook for a finished request.
func (p *producer) OnBrokerE2E(broker kgo.BrokerMetadata, key int16, request kgo.BrokerE2E) {
	if key != kmsg.Produce.Int16() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traffic.asked[broker.NodeID] = true
	if request.Err() != nil {
		p.traffic.lostAnswer = true
	}
}

// takeTraffic returns the traffic so far, and starts afresh.
func (p *producer) takeTraffic() traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := p.traffic
	p.traffic = traffic{asked: map[int32]bool{}}
	return taken
}

// Compress is the client's compressor. Batches go uncompressed unless produce asks,
// because every broker and consumer takes those. Event Hubs refuses most codecs.
func (p *producer) Compress(buffer *bytes.Buffer, batch []byte, flags ...kgo.CompressFlag) ([]byte, kgo.CompressionCodecType) {
	if !p.compress.Load() {
		return batch, kgo.CodecNone
	}
	return p.gzip.Compress(buffer, batch, flags...)
}

type layout struct {
	id         [16]byte
	partitions int
}

func (b *broker) takeProducer(t topic) (*producer, error) {
	now := layout{t.id, len(t.leaders)}
	if p := b.popProducer(); p != nil {
		if known, ok := p.layouts[t.name]; !ok || known == now {
			p.layouts[t.name] = now
			return p, nil
		}
		p.client.Close()
	}
	compressor, err := kgo.DefaultCompressor(kgo.GzipCompression().WithLevel(gzip.BestCompression))
	if err != nil {
		return nil, err
	}
	p := &producer{layouts: map[string]layout{t.name: now}, gzip: compressor, traffic: traffic{asked: map[int32]bool{}}}
	p.client, err = b.newClient(
		kgo.WithHooks(p),
		kgo.WithCompressor(p),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ManualFlushing(),
		kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.ProducerBatchMaxBytes(largestBatch),
		kgo.RecordDeliveryTimeout(startTimeout),
	)
	return p, err
}

func (b *broker) popProducer() *producer {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.idle) == 0 {
		return nil
	}
	p := b.idle[len(b.idle)-1]
	b.idle = b.idle[:len(b.idle)-1]
	return p
}

func (b *broker) returnProducer(p *producer, reusable bool) {
	b.mu.Lock()
	keep := reusable && !b.closed && len(b.idle) < maxIdleProducers
	if keep {
		b.idle = append(b.idle, p)
	}
	b.mu.Unlock()
	if !keep {
		p.client.Close()
	}
}

// produce sends records together and returns the answer to each. One that has
// none in time gets the context's error, and the producer must then be closed.
func (p *producer) produce(ctx context.Context, records []*kgo.Record, compress bool) ([]error, traffic) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	p.compress.Store(compress)
	type answer struct {
		index int
		err   error
	}
	answers := make(chan answer, len(records))
	for i, record := range records {
		// The client changes the record, so it gets a copy. A refused record can be sent again.
		p.client.Produce(context.Background(), new(*record), func(_ *kgo.Record, err error) { answers <- answer{i, err} })
	}
	unanswered := p.client.Flush(ctx)
	errs := make([]error, len(records))
	for i := range errs {
		errs[i] = unanswered
	}
	answered := len(records)
	if unanswered != nil {
		answered = len(answers)
	}
	for range answered {
		a := <-answers
		errs[a.index] = a.err
	}
	return errs, p.takeTraffic()
}
