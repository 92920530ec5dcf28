package nats

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// relayHold is how long a stream's leader must outlast an advisory before the copy is dropped.
	relayHold = 2 * time.Second
	// relayBytes bounds the copies for one stream, which is room for about 80,000.
	relayBytes = 32 << 20
	// relayBatch keeps a burst within what a stream queues.
	relayBatch  = 1000
	redialPause = 100 * time.Millisecond
)

// relay covers the elections of replicated advisory streams. The server publishes
// an advisory once, and a stream with no leader does not store it. So the relay
// listens too, and publishes its copies again if the leader has changed. A second
// copy does no harm: it has the same identity.
type relay struct {
	connector *connector
	ctx       context.Context
	stop      context.CancelFunc
	running   sync.WaitGroup

	mu      sync.Mutex
	streams map[string]*relayed
	// listening is the session that has the subscriptions.
	listening *session
}

// relayed is one advisory stream.
type relayed struct {
	// info is from before the oldest copy was heard.
	info   *jetstream.StreamInfo
	copies []heardAdvisory
	bytes  int
}

type heardAdvisory struct {
	subject string
	data    []byte
	at      time.Time
}

func newRelay(c *connector) *relay {
	r := &relay{connector: c, streams: map[string]*relayed{}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

// cover starts to relay for a stream, if it is replicated. It lasts until close.
func (r *relay) cover(s *session, stream *jetstream.StreamInfo) error {
	if stream.Config.Replicas <= 1 {
		return nil
	}
	r.mu.Lock()
	if name := stream.Config.Name; r.streams[name] == nil && r.ctx.Err() == nil {
		if len(r.streams) == 0 {
			r.running.Go(r.keepListening)
		}
		state := &relayed{info: stream}
		r.streams[name] = state
		r.running.Go(func() {
			for timing.Sleep(r.ctx, relayHold/4) {
				r.flush(state)
			}
		})
	}
	r.mu.Unlock()
	return r.listen(s)
}

func (r *relay) close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.running.Wait()
}

// keepListening connects again at once: the node that went away may be the leader.
func (r *relay) keepListening() {
	for r.ctx.Err() == nil {
		s, err := r.connector.connect(r.ctx)
		if err != nil || r.listen(s) != nil {
			timing.Sleep(r.ctx, redialPause)
			continue
		}
		select {
		case <-s.closed:
		case <-r.ctx.Done():
		}
	}
}

func (r *relay) listen(s *session) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listening == s {
		return nil
	}
	for _, subject := range advisorySubjects(consumerName{"*", "*"}) {
		if _, err := s.conn.Subscribe(subject, r.hear); err != nil {
			return err
		}
	}
	r.listening = s
	return nil
}

func (r *relay) hear(msg *nats.Msg) {
	if msg.Header.Get(jetstream.MsgIDHeader) != "" {
		return // A relay sent it.
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, state := range r.streams {
		if matchesAny(state.info.Config.Subjects, msg.Subject) && state.bytes < relayBytes {
			state.copies = append(state.copies, heardAdvisory{msg.Subject, msg.Data, time.Now()})
			state.bytes += len(msg.Subject) + len(msg.Data)
		}
	}
}

// flush drops the copies that the stream must have stored, or publishes them all
// if it may not have. After a failure it keeps them for the next try.
func (r *relay) flush(state *relayed) {
	r.mu.Lock()
	before, copies := state.info, state.copies
	r.mu.Unlock()
	old := 0
	for old < len(copies) && time.Since(copies[old].at) > relayHold {
		old++
	}
	if old == 0 {
		return
	}
	s, err := r.connector.connect(r.ctx)
	if err != nil {
		return
	}
	now, err := s.streamInfo(r.ctx, before.Config.Name)
	if errors.Is(err, drivers.ErrNotFound) {
		now = before
	} else if err != nil {
		return
	}
	if leaderOf(now) != leaderOf(before) {
		// A new leader answers a moment before it takes messages.
		timing.Sleep(r.ctx, askInterval)
		r.mu.Lock()
		copies = state.copies
		r.mu.Unlock()
		if !republish(r.ctx, s, now, copies) {
			return
		}
		old = len(copies)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, heard := range copies[:old] {
		state.bytes -= len(heard.subject) + len(heard.data)
	}
	state.info, state.copies = now, slices.Clone(state.copies[old:])
}

// republish says whether the stream has given a final answer for every copy.
func republish(ctx context.Context, s *session, stream *jetstream.StreamInfo, copies []heardAdvisory) bool {
	bySubject := map[string][]drivers.Outgoing{}
	for _, heard := range copies {
		var a advisory
		if json.Unmarshal(heard.data, &a) == nil && a.ID != "" && a.Domain == stream.Domain {
			// The id makes one entry of what several gateways relay.
			message := &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: a.ID}, Body: &dlqv1.Message_Text{Text: string(heard.data)}}
			bySubject[heard.subject] = append(bySubject[heard.subject], drivers.Outgoing{Message: message})
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		for batch := range slices.Chunk(bySubject[subject], relayBatch) {
			for _, outcome := range s.publish(ctx, subject, stream, batch) {
				if outcome.Status != drivers.Confirmed && outcome.Status != drivers.Rejected {
					return false
				}
			}
		}
	}
	return true
}
