package routebed

import (
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// Source is a queue as a consumer with its own NATS client sees it.
type Source struct {
	*natsbed.Queue
	t *testing.T
}

// Read returns a queue as a Source.
func Read(t *testing.T, queue *natsbed.Queue) *Source { return &Source{Queue: queue, t: t} }

// Arrival is a message with the time at which the broker stored it.
type Arrival struct {
	*dlqv1.Message
	Time time.Time
}

// Arrivals waits for n messages and acknowledges them.
func (s *Source) Arrivals(n int) []Arrival {
	s.t.Helper()
	var arrivals []Arrival
	for _, msg := range s.Fetch(s.t, n) {
		arrival, err := accept(msg)
		require.NoError(s.t, err)
		arrivals = append(arrivals, arrival)
	}
	return arrivals
}

// Next waits for one message and acknowledges it.
func (s *Source) Next() *dlqv1.Message {
	s.t.Helper()
	return s.Arrivals(1)[0].Message
}

// Deliver publishes a message and returns it as its consumer gets it.
func (s *Source) Deliver(m *dlqv1.Message) *dlqv1.Message {
	s.t.Helper()
	s.Send(s.t, m)
	return s.Next()
}

func accept(msg jetstream.Msg) (Arrival, error) {
	meta, err := msg.Metadata()
	if err != nil {
		return Arrival{}, err
	}
	m := Text(msg.Headers().Get(jetstream.MsgIDHeader), string(msg.Data()))
	m.Origin = &dlqv1.Origin{Address: msg.Subject(), Position: strconv.FormatUint(meta.Sequence.Stream, 10)}
	for name := range msg.Headers() {
		if name != jetstream.MsgIDHeader {
			m.Headers = append(m.Headers, envelope.NewHeader(name, []byte(msg.Headers().Get(name))))
		}
	}
	return Arrival{m, meta.Timestamp}, msg.Ack()
}

// ProducerID returns the id that a message had before any replay.
func ProducerID(m *dlqv1.Message) string {
	if header := envelope.Find(m, envelope.MessageIDHeader); header != nil {
		return header.GetText()
	}
	return m.GetId()
}

// Stored counts the messages that the broker has ever accepted.
func (s *Source) Stored() int {
	s.t.Helper()
	info, err := s.Stream.Info(s.t.Context())
	require.NoError(s.t, err)
	return int(info.State.LastSeq)
}

// Waiting counts the messages that have not been delivered yet.
func (s *Source) Waiting() int {
	s.t.Helper()
	info, err := s.Consumer.Info(s.t.Context())
	require.NoError(s.t, err)
	return int(info.NumPending)
}
