package bench

import (
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	orderSubject = "orders.created"
	// pullSize is how many messages a bare consumer keeps on their way.
	pullSize = 2000
)

// natsServer is a server with file storage, and the bare nats.go loops that the
// gateway is compared with.
type natsServer struct {
	*natsbed.Bed
	tr *trial
}

func (tr *trial) startNATS() natsServer { return natsServer{natsbed.New(tr), tr} }

func (s natsServer) stream(name, subject string) jetstream.Stream {
	stream, err := s.JetStream().CreateStream(s.tr.Context(), jetstream.StreamConfig{Name: name, Subjects: []string{subject}})
	require.NoError(s.tr, err)
	return stream
}

// source creates NAME/billing.
func (s natsServer) source(name, subject string) (jetstream.Stream, jetstream.Consumer) {
	stream := s.stream(name, subject)
	consumer, err := stream.CreateConsumer(s.tr.Context(), jetstream.ConsumerConfig{Durable: "billing", MaxAckPending: -1, AckWait: patience})
	require.NoError(s.tr, err)
	return stream, consumer
}

func natsOrder(subject string, i int) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: order(i), Header: nats.Header{jetstream.MsgIDHeader: {eventID(i)}}}
}

// publish keeps the client's window of unconfirmed messages full, and returns
// once the stream holds all n.
func (s natsServer) publish(stream jetstream.Stream, n int, message func(i int) *nats.Msg) {
	for i := range n {
		if _, err := s.JetStream().PublishMsgAsync(message(i), jetstream.WithStallWait(patience)); err != nil {
			s.tr.Fatal(err)
		}
	}
	<-s.JetStream().PublishAsyncComplete()
	s.requireLength(stream, n)
}

func (s natsServer) requireLength(stream jetstream.Stream, n int) {
	info, err := stream.Info(s.tr.Context())
	require.NoError(s.tr, err)
	require.EqualValues(s.tr, n, info.State.Msgs, "messages in %s", info.Config.Name)
}

// consume hands over n messages, pulling ahead of the handler.
func (s natsServer) consume(consumer jetstream.Consumer, n int, handle func(jetstream.Msg) error) {
	messages, err := consumer.Messages(jetstream.PullMaxMessages(pullSize))
	require.NoError(s.tr, err)
	defer messages.Stop()
	for range n {
		message, err := messages.Next()
		if err == nil {
			err = handle(message)
		}
		if err != nil {
			s.tr.Fatal(err)
		}
	}
}

// awaitAcks returns once the server has handled the acks of the first n messages.
// It looks often, or the wait would slow a short baseline.
func (s natsServer) awaitAcks(consumer jetstream.Consumer, n int) {
	s.tr.awaitEvery(2*time.Millisecond, "messages acknowledged", n, func() int {
		info, err := consumer.Info(s.tr.Context())
		require.NoError(s.tr, err)
		return int(info.AckFloor.Stream)
	})
}

// baselines records NAME.publish and NAME.consume for n messages.
func (s natsServer) baselines(name string, n int) {
	const subject = "bare.created"
	stream, consumer := s.source("BARE", subject)
	messages := generate(n, func(i int) *nats.Msg { return natsOrder(subject, i) })
	s.tr.rate(name+".publish", n, func() { s.publish(stream, n, func(i int) *nats.Msg { return messages[i] }) })
	s.tr.rate(name+".consume", n, func() {
		s.consume(consumer, n, jetstream.Msg.Ack)
		s.awaitAcks(consumer, n)
	})
	require.NoError(s.tr, s.JetStream().DeleteStream(s.tr.Context(), "BARE"))
}

// deadLetters fills the stream ORDERS_DLQ as an application would.
func (s natsServer) deadLetters(n int) jetstream.Stream {
	const subject = "dead.orders"
	stream := s.stream("ORDERS_DLQ", subject)
	s.publish(stream, n, func(i int) *nats.Msg { return natsDeadLetter(subject, orderSubject, i) })
	return stream
}

func natsDeadLetter(subject, origin string, i int) *nats.Msg {
	message, failure := natsOrder(subject, i), orderError(i)
	message.Header.Set("dlq-origin", origin)
	message.Header.Set("dlq-origin-position", strconv.Itoa(i+1))
	message.Header.Set("dlq-error-type", failure.GetType())
	message.Header.Set("dlq-error-message", failure.GetMessage())
	return message
}

// watchFirst gives the time at which the next message on a subject arrives.
func (s natsServer) watchFirst(subject string) <-chan time.Time {
	arrived := make(chan time.Time, 1)
	subscription, err := s.JetStream().Conn().Subscribe(subject, func(*nats.Msg) { arrived <- time.Now() })
	require.NoError(s.tr, err)
	require.NoError(s.tr, subscription.AutoUnsubscribe(1))
	return arrived
}

// requireOrders reads a stream, which must hold each of n orders once.
func (s natsServer) requireOrders(stream jetstream.Stream, n int) {
	s.requireLength(stream, n)
	reader, err := stream.CreateConsumer(s.tr.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy})
	require.NoError(s.tr, err)
	list := newChecklist(n)
	s.consume(reader, n, func(message jetstream.Msg) error { return list.tick(message.Data()) })
	require.NoError(s.tr, list.missing())
}
