package nats

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/nats/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var (
	ackBody      = []byte("+ACK")
	nakBody      = []byte("-NAK")
	progressBody = []byte("+WPI")
)

// closeTimeout bounds handing deliveries back, which their locks do anyway.
const closeTimeout = 2 * time.Second

// entry is a delivery's Handle.
type entry struct {
	// reply is the subject that acknowledges the delivery.
	reply string
	// sequence is its place in the stream being read.
	sequence uint64
	count    int
	// exhausted is the original to delete from a work queue, if there is one.
	exhausted *position
}

// position is a message's place in one incarnation of a stream.
type position struct {
	created  time.Time
	sequence uint64
}

// Identities are stored. They start with a byte that says what follows.
const (
	// byEntry is followed by the time at which an entry was stored, and its sequence.
	byEntry = 1
	// byPosition is followed by the time at which a source was created, and a sequence.
	byPosition = 2
)

func identity(kind byte, at time.Time, sequence uint64) []byte {
	id := append(make([]byte, 0, 17), kind)
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(id, uint64(at.UnixNano())), sequence)
}

func newOrigin(source consumerName, incarnation, subject string, sequence uint64) *dlqv1.Origin {
	origin := wire.Origin(source.stream, source.consumer, subject, sequence)
	origin.Incarnation = incarnation
	return origin
}

// receiver hands out a consumer's messages as they are.
type receiver struct {
	*puller

	unsettledMu sync.Mutex
	// unsettled maps sequences to the reply subjects that Close hands back.
	unsettled map[uint64]string
}

func newReceiver(s *session, consumer *jetstream.ConsumerInfo) *receiver {
	return &receiver{puller: newPuller(s, consumer), unsettled: map[uint64]string{}}
}

// room lowers a limit to what max_ack_pending allows. A larger pull would wait for more in vain.
func (r *receiver) room(limit int) int {
	if r.config.MaxAckPending <= 0 {
		return limit
	}
	r.unsettledMu.Lock()
	defer r.unsettledMu.Unlock()
	return max(1, min(limit, r.config.MaxAckPending-len(r.unsettled)))
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	messages, err := r.next(ctx, r.room(limit))
	if err != nil {
		return nil, err
	}
	return r.deliver(messages)
}

func (r *receiver) deliver(messages []*nats.Msg) ([]drivers.Delivery, error) {
	deliveries, entries := make([]drivers.Delivery, len(messages)), make([]entry, len(messages))
	for i, msg := range messages {
		meta, err := msg.Metadata()
		if err != nil {
			return nil, fmt.Errorf("consumer %s: %w", r.name, err)
		}
		entries[i] = entry{reply: msg.Reply, sequence: meta.Sequence.Stream, count: int(meta.NumDelivered)}
		deliveries[i] = drivers.Delivery{
			Message:     wire.Decode(msg.Header, msg.Data),
			Identity:    identity(byEntry, meta.Timestamp, meta.Sequence.Stream),
			Redelivered: meta.NumDelivered > 1,
			Handle:      &entries[i],
		}
	}
	r.unsettledMu.Lock()
	defer r.unsettledMu.Unlock()
	for i := range entries {
		r.unsettled[entries[i].sequence] = entries[i].reply
	}
	return deliveries, nil
}

func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	if err := r.answer(ctx, replies(deliveries), ackBody); err != nil {
		return err
	}
	r.unsettledMu.Lock()
	defer r.unsettledMu.Unlock()
	for i := range deliveries {
		delete(r.unsettled, deliveries[i].Handle.(*entry).sequence)
	}
	return nil
}

func (r *receiver) Extend(ctx context.Context, deliveries []drivers.Delivery) error {
	return r.answer(ctx, replies(deliveries), progressBody)
}

func (r *receiver) Close() error {
	r.unsettledMu.Lock()
	var subjects []string
	for _, sequence := range slices.Sorted(maps.Keys(r.unsettled)) {
		subjects = append(subjects, r.unsettled[sequence])
	}
	clear(r.unsettled)
	r.unsettledMu.Unlock()
	for _, msg := range r.close() {
		subjects = append(subjects, msg.Reply)
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = r.answer(ctx, subjects, nakBody)
	return nil
}

func replies(deliveries []drivers.Delivery) []string {
	subjects := make([]string, len(deliveries))
	for i := range deliveries {
		subjects[i] = deliveries[i].Handle.(*entry).reply
	}
	return subjects
}

// answer sends the same answer to several deliveries. A consumer handles answers
// in order, so confirming the last one confirms them all.
func (r *receiver) answer(ctx context.Context, subjects []string, body []byte) error {
	if len(subjects) == 0 {
		return nil
	}
	conn, last := r.session.conn, subjects[len(subjects)-1]
	send := ask[*nats.Msg]
	if bytes.Equal(body, nakBody) {
		send = call[*nats.Msg] // A second one could spend another delivery.
	}
	_, err := send(ctx, r.session, last, func(ctx context.Context) (*nats.Msg, error) {
		for _, subject := range subjects[:len(subjects)-1] {
			if err := conn.Publish(subject, body); err != nil {
				return nil, err
			}
		}
		return conn.RequestWithContext(ctx, last, body)
	})
	if err != nil {
		return fmt.Errorf("answer consumer %s: %w", r.name, err)
	}
	return nil
}
