// Package drivers is the contract between the gateway and a message broker.
//
// A driver is thin. It translates messages, moves them in batches and says what
// the broker answered. It never retries, paces or deduplicates: the gateway does
// those once, for every broker. Each driver must pass package drivertest.
package drivers

import (
	"context"
	"errors"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ErrNotFound marks an error that says a stream, consumer, queue or topic does
// not exist, as opposed to the broker being out of reach.
var ErrNotFound = errors.New("not found")

// Driver opens brokers of one kind.
type Driver struct {
	// Name is the value of a broker's `driver` key.
	Name string
	// Open checks the settings and returns without waiting for the network, so
	// that the gateway starts while a broker is down.
	Open func(Config) (Broker, error)
	// ReadProperties returns a stored message's broker properties by name, such as
	// correlation_id. It does no I/O, ignores other drivers' properties, and can be nil.
	ReadProperties func(*dlqv1.Message) map[string]string
	// WriteProperties is the reverse, for a message that is taken out of a failure
	// record. It can be nil.
	WriteProperties func(map[string]string) *dlqv1.BrokerProperties
}

// Config is one entry of the `brokers` section.
type Config struct {
	// URL is the connection string, endpoint or seed list. It can hold secrets
	// and must not appear in errors.
	URL string
	// Dir is the folder that relative paths start from.
	Dir string
	// Options decodes the driver's own keys into a struct with yaml tags, and
	// refuses keys that the struct lacks. Nil means there are none.
	Options func(into any) error
}

// DecodeOptions calls Options, if there are any.
func (c Config) DecodeOptions(into any) error {
	if c.Options == nil {
		return nil
	}
	return c.Options(into)
}

// Route is the part of a route's configuration that names things on a broker.
type Route struct {
	Name string
	// Source is what the consumer reads: stream/consumer, topic/subscription,
	// topic/group, or a queue.
	Source string
	// DeadLetters is the queue to drain. Empty selects the driver's default.
	DeadLetters string
	// ReplayTo overrides the address that letters are sent to.
	ReplayTo string
	// Advice is a line for the person who reads a proposed route. Only Discover sets it.
	Advice string
}

// Broker is a connection to one broker, safe for concurrent use. A call made
// while the broker is away fails promptly; a later call connects again.
type Broker interface {
	// DeadLetterQueue checks the spelling of a route, without I/O, and names the
	// queue that Drain would read. Routes with the same name share one drain.
	// The name is empty when the route has nothing to drain.
	DeadLetterQueue(Route) (string, error)

	// Drain starts reading a route's dead letters. It creates only what the
	// gateway itself needs, such as a durable consumer, never the user's queues.
	Drain(context.Context, Route) (Receiver, error)

	// Consume starts reading a route's source in place of its consumer.
	Consume(context.Context, Route) (Receiver, error)

	// Source describes a route's source as it is now.
	Source(context.Context, Route) (Source, error)

	// Destination describes an address as it is now. If the broker is reachable
	// but hides its settings, the answer is the cautious one: no dedup window.
	Destination(ctx context.Context, address string) (Destination, error)

	// Publish sends messages to an address in order and waits for the broker's
	// answers, or for the context. It returns one outcome per message, and one
	// refused message does not hold back the others. It leaves off the broker's
	// own failure and control headers, and does not modify its arguments.
	Publish(ctx context.Context, address string, messages []Outgoing) []Outcome

	// Check reads the settings behind a route and reports what could lose or
	// duplicate messages. It consumes and changes nothing. What it cannot read
	// is a finding of unknown severity.
	Check(context.Context, Route) []*dlqv1.Finding

	// Discover proposes a route for each consumer or queue that it can list.
	// Names can be left empty. It consumes and changes nothing.
	Discover(context.Context) ([]Route, error)

	// Close ends the connection. Close its receivers first.
	Close() error
}

// Source is a snapshot of a route's source.
type Source struct {
	// Address reaches the source, for a message with no known origin. It is
	// empty when there are several, such as the subjects of a wildcard.
	Address string
	// Incarnation changes when the source is deleted and created again, and
	// sorts by age. It is empty when the broker does not tell.
	Incarnation string
	// RedeliveryTime is how long the broker may go on redelivering a message that
	// fails every time, before it dead-letters it. Zero is at once, or unknown.
	RedeliveryTime time.Duration
	// Resolve says whether an origin lies within the source, and which address
	// sends a message back there. It does no I/O. Origins come from headers and
	// callers, so it must never return an address outside the source.
	Resolve func(*dlqv1.Origin) (address string, ok bool)
}

// Destination is a snapshot of the limits of an address.
type Destination struct {
	// DedupWindow is how long the broker drops a repeated Outgoing.DedupID.
	// Zero means that it does not, or is not known to.
	DedupWindow time.Duration
	// MaxBytes bounds a message's body and headers together. Zero is unknown.
	MaxBytes int
	// MaxHeaders bounds the number of headers. Zero is no limit.
	MaxHeaders int
	// FansOut says that consumers other than the route's can get the message.
	FansOut bool
	// FanOutAssumed says that FansOut is only a precaution, because the broker cannot
	// list its readers. The route's own settings then overrule it.
	FanOutAssumed bool
	// MaxRate is how many sends a second the broker can take without throttling its
	// other users. It caps a route that sets no rate of its own. Zero is no cap.
	MaxRate float64
	// Compacts says that a message replaces the earlier ones of its key. A replay could
	// then replace a newer message.
	Compacts bool
	// Drops says why the broker would confirm a send and then deliver it to no one.
	// It is empty unless that is known.
	Drops string
	// DropsMessage is like Drops, for a broker that routes by a message's content. It
	// takes the message to be replayed, with its origin. It does no I/O, and can be nil.
	DropsMessage func(*dlqv1.Message) string
	// LosesFailure says why a message would vanish, and not reach a dead-letter
	// queue, if it were sent here and failed again. Its answer is empty unless that
	// is known. It does no I/O, and can be nil.
	LosesFailure func(*dlqv1.Message) string
}

// ErrUnknown marks an error that says the broker does not tell, or does not let
// this user ask.
var ErrUnknown = errors.New("the broker does not tell")

// BacklogCounter is a Broker that can count waiting dead letters.
type BacklogCounter interface {
	// Backlog returns about how many dead letters the broker holds for a route that
	// Drain has not acknowledged. It consumes nothing. Its error can be ErrUnknown.
	Backlog(context.Context, Route) (int64, error)
}

// Recorder is a Broker that keeps no dead letters until it is told to.
type Recorder interface {
	// Record makes the broker keep a route's dead letters for a later Drain. Drain
	// does the same, so the gateway calls this only while capture is not running.
	Record(context.Context, Route) error
}

// LogReader is a Broker whose sources keep messages after they have been handled.
type LogReader interface {
	// ReadLog returns up to limit messages of a route's source, oldest first, with their
	// origins. It starts about back messages before the place that the consumer has reached,
	// or before the end if it has no place yet. It stops at that place, or at about BatchBytes.
	// It consumes nothing. A source that keeps no handled messages gives none. Its error can
	// be ErrUnknown.
	ReadLog(ctx context.Context, route Route, back int64, limit int) (_ []*dlqv1.Message, hasOlder bool, _ error)
}

// SideDrainer is a Broker on which a route can get dead letters in a second queue,
// besides the one that Route.DeadLetters names.
type SideDrainer interface {
	// SideQueue names that queue as DeadLetterQueue would, without I/O. It is empty
	// if the route has none.
	SideQueue(Route) string
	// DrainSide is Drain for that queue.
	DrainSide(context.Context, Route) (Receiver, error)
}

// PositionSplitter is a Broker whose positions also name the log that they count
// in. Positions in different logs say nothing about order.
type PositionSplitter interface {
	// SplitPosition returns the log of an Origin.Position, and its place in that log.
	SplitPosition(position uint64) (log, ordinal uint64)
}

// Receiver reads one queue. One goroutine calls Receive, while others may call
// Ack and Extend. After an error from any of them, the gateway closes the
// receiver and opens another.
type Receiver interface {
	// Receive waits for at least one delivery and returns up to limit, without
	// waiting to fill the batch. It stops early once the batch holds about
	// BatchBytes. A message that cannot be decoded is returned as it came. When
	// the context ends it returns that error and the receiver stays usable.
	Receive(ctx context.Context, limit int) ([]Delivery, error)

	// Ack tells the broker that these deliveries need not come again. Any subset
	// can be acknowledged, in any order, and the others must stay with the broker.
	Ack(context.Context, []Delivery) error

	// Extend renews the broker's locks on deliveries that are not yet acknowledged.
	Extend(context.Context, []Delivery) error

	// LockPeriod is how long a delivery stays locked without Extend. Zero means
	// until the receiver closes.
	LockPeriod() time.Duration

	// Close hands unacknowledged deliveries back to the broker, at once or when
	// their locks run out. It is safe to call twice.
	Close() error
}

// PendingReporter is a Receiver whose broker hands out later messages of an ordered source
// while earlier ones are still locked for a reader that has gone.
type PendingReporter interface {
	Receiver
	// LockedAtOpen is how many messages were locked when the receiver opened. They
	// come back, as redeliveries, within a LockPeriod.
	LockedAtOpen() int
}

// BatchBytes is the size at which a received batch is full.
const BatchBytes = 8 << 20

// Delivery is a message that the broker holds until it is acknowledged.
type Delivery struct {
	// Message is never nil, and keeps every header. Its origin is the place where
	// the consumer read it, never the dead-letter queue, and stays unset if the
	// broker does not tell.
	Message *dlqv1.Message
	// Missing says that the broker has only a pointer to a message that is gone.
	Missing bool
	// Identity is the same for every redelivery of this entry and differs for any
	// other entry of the queue, across incarnations. It is stored: keep it short,
	// stable between releases, and growing with the queue's order where possible.
	// It is nil on a broker that gives messages no identity.
	Identity []byte
	// Redelivered says that the broker may have handed this entry out before.
	Redelivered bool
	// Count is which delivery this is, from 1, or 0 if unknown. Only Consume sets it.
	Count int
	// Failure is the broker's account of a dead letter. Only Drain sets it.
	Failure Failure
	// Handle belongs to the driver.
	Handle any
}

// Failure is what a broker says about a dead letter. What it does not say stays
// zero and is never guessed.
type Failure struct {
	Reason       dlqv1.Reason
	NativeReason string
	Error        *dlqv1.Error
	Attempts     int
	FirstTime    time.Time
	LastTime     time.Time
}
