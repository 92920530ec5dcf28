package natsbed

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// MaxDeliver is how often a queue's consumer gets a message before giving up.
const MaxDeliver = 3

// Spec says how a source differs from the one that NewQueue makes.
type Spec struct {
	// Stream and Consumer change a configuration before it is created.
	Stream   func(*jetstream.StreamConfig)
	Consumer func(*jetstream.ConsumerConfig)
	// DeadLetterStream makes Fail write to a second stream, as an application would.
	DeadLetterStream bool
}

// Queue is a stream with one subject and one durable consumer.
type Queue struct {
	Subject  string
	Stream   jetstream.Stream
	Consumer jetstream.Consumer
	// DeadSubject is the subject of the dead-letter stream, if there is one.
	DeadSubject string

	bed   *Bed
	route drivers.Route
}

// NewSource creates a queue under fresh names.
func (b *Bed) NewSource(t testing.TB, spec Spec) *Queue {
	t.Helper()
	name := "orders-" + uuid.NewString()[:8]
	q := &Queue{Subject: name + ".created", bed: b}
	stream := jetstream.StreamConfig{Name: strings.ToUpper(name), Subjects: []string{q.Subject}, Replicas: b.replicas}
	consumer := jetstream.ConsumerConfig{Durable: "billing", MaxDeliver: MaxDeliver, AckWait: patience, MaxAckPending: -1}
	if spec.Stream != nil {
		spec.Stream(&stream)
	}
	if spec.Consumer != nil {
		spec.Consumer(&consumer)
	}
	q.Stream = b.createStream(t, stream)
	var err error
	q.Consumer, err = q.Stream.CreateConsumer(t.Context(), consumer)
	require.NoError(t, err)
	q.route = drivers.Route{Name: name, Source: stream.Name + "/" + consumer.Durable}
	if spec.DeadLetterStream {
		q.route.DeadLetters, q.DeadSubject = stream.Name+"_DLQ", "dead."+name
		b.createStream(t, jetstream.StreamConfig{Name: q.route.DeadLetters, Subjects: []string{q.DeadSubject}, Replicas: b.replicas})
	}
	return q
}

// createStream waits for a cluster to place a stream. New nodes dial each other at once and then
// drop the spare links. After that, the leader takes a peer for offline until it next reports.
func (b *Bed) createStream(t testing.TB, config jetstream.StreamConfig) jetstream.Stream {
	t.Helper()
	noPeers := &jetstream.APIError{ErrorCode: jetstream.ErrorCode(server.JSClusterNoPeersErrF)}
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		stream, err := b.js.CreateStream(t.Context(), config)
		if !errors.Is(err, noPeers) || time.Now().After(deadline) {
			require.NoError(t, err)
			return stream
		}
	}
}

// Route implements drivertest.Queue.
func (q *Queue) Route() drivers.Route { return q.route }

// Send implements drivertest.Queue.
func (q *Queue) Send(t testing.TB, messages ...*dlqv1.Message) {
	t.Helper()
	for _, message := range messages {
		q.publish(t, toNative(q.Subject, message))
	}
}

func (q *Queue) publish(t testing.TB, msg *nats.Msg) {
	t.Helper()
	_, err := q.bed.js.PublishMsg(t.Context(), msg)
	require.NoError(t, err)
}

// SendMany publishes n numbered messages without waiting for each.
func (q *Queue) SendMany(t testing.TB, n int) {
	t.Helper()
	var sending errgroup.Group
	sending.SetLimit(100)
	for i := range n {
		sending.Go(func() error {
			_, err := q.bed.js.Publish(t.Context(), q.Subject, []byte(strconv.Itoa(i)))
			return err
		})
	}
	require.NoError(t, sending.Wait())
}

// Terminate waits for n messages and terminates them.
func (q *Queue) Terminate(t testing.TB, n int) {
	t.Helper()
	for ; n > 0; n -= 1000 {
		q.answer(t, q.Fetch(t, min(n, 1000)), "+TERM")
	}
}

// Fetch waits for n deliveries and leaves them unacknowledged.
func (q *Queue) Fetch(t testing.TB, n int) []jetstream.Msg {
	t.Helper()
	if n == 0 {
		return nil
	}
	batch, err := q.Consumer.Fetch(n, jetstream.FetchMaxWait(patience))
	require.NoError(t, err)
	var messages []jetstream.Msg
	for msg := range batch.Messages() {
		messages = append(messages, msg)
	}
	require.NoError(t, batch.Error())
	require.Equal(t, n, len(messages), "messages on %s", q.route.Source)
	return messages
}

// Take implements drivertest.Queue.
func (q *Queue) Take(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	messages := q.Fetch(t, n)
	q.answer(t, messages, "+ACK")
	return fromNative(messages)
}

// answer returns once the server has handled every answer.
func (q *Queue) answer(t testing.TB, messages []jetstream.Msg, body string) {
	t.Helper()
	for i, msg := range messages {
		if i < len(messages)-1 {
			require.NoError(t, q.bed.conn.Publish(msg.Reply(), []byte(body)))
			continue
		}
		_, err := q.bed.conn.Request(msg.Reply(), []byte(body), patience)
		require.NoError(t, err)
	}
}

// Fail implements drivertest.Queue.
func (q *Queue) Fail(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	messages := q.Fetch(t, n)
	seen := fromNative(messages)
	if q.DeadSubject != "" {
		q.writeDeadLetters(t, messages)
	} else {
		q.exhaust(t, messages)
	}
	return seen
}

func (q *Queue) exhaust(t testing.TB, messages []jetstream.Msg) {
	t.Helper()
	consumer := strings.Replace(q.route.Source, "/", ".", 1)
	advisories, err := q.bed.conn.SubscribeSync("$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + consumer)
	require.NoError(t, err)
	total, limit := len(messages), q.Consumer.CachedInfo().Config.MaxDeliver
	for len(messages) > 0 {
		q.answer(t, messages, "-NAK")
		again := slices.DeleteFunc(messages, func(msg jetstream.Msg) bool { return int(metadata(t, msg).NumDelivered) >= limit })
		messages = q.Fetch(t, len(again))
	}
	// The server gives up only at a pull that follows the last NAK. This one is too small to take a message.
	require.Eventually(t, func() bool {
		_, pullErr := q.bed.conn.Request("$JS.API.CONSUMER.MSG.NEXT."+consumer, []byte(`{"batch":1,"max_bytes":1,"no_wait":true}`), patience)
		for pullErr == nil && total > 0 {
			if _, err := advisories.NextMsg(time.Second); err != nil {
				break
			}
			total--
		}
		return total == 0
	}, patience, time.Millisecond, "the server did not give up on the messages")
	require.NoError(t, advisories.Unsubscribe())
}

func (q *Queue) writeDeadLetters(t testing.TB, messages []jetstream.Msg) {
	t.Helper()
	for i, message := range fromNative(messages) {
		dead := toNative(q.DeadSubject, message)
		dead.Header.Set("dlq-origin", messages[i].Subject())
		dead.Header.Set("dlq-origin-position", strconv.FormatUint(metadata(t, messages[i]).Sequence.Stream, 10))
		dead.Header.Set("dlq-reason", "DELIVERY_LIMIT")
		q.publish(t, dead)
	}
	q.answer(t, messages, "+ACK")
}

func metadata(t testing.TB, msg jetstream.Msg) *jetstream.MsgMetadata {
	t.Helper()
	meta, err := msg.Metadata()
	require.NoError(t, err)
	return meta
}

// Empty implements drivertest.Queue.
func (q *Queue) Empty(t testing.TB) bool {
	t.Helper()
	time.Sleep(100 * time.Millisecond) // Gives a stray message time to show.
	info, err := q.Consumer.Info(t.Context())
	require.NoError(t, err)
	return info.NumPending == 0 && info.NumAckPending == 0
}

// Refused implements drivertest.Queue.
func (q *Queue) Refused() *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: strings.Repeat("x", int(q.bed.conn.MaxPayload())+1)}}
}
