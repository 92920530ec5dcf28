package drivers

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Headroom is more than the gateway's stamps and dedup id add to a message,
// apart from the producer's id. A driver may leave them off a message only when
// they would take it over the destination's MaxBytes or MaxHeaders.
const Headroom = 512

// Outgoing is a message to publish.
type Outgoing struct {
	// Message can come from a caller or from another driver, so wire types and
	// properties can be absent or foreign. Its origin names the partition to use.
	Message *dlqv1.Message
	// Stored is the letter's message as it was captured, with the failure headers
	// that Message no longer has. It is for facts that only they hold, such as a
	// routing key. It can be nil.
	Stored *dlqv1.Message
	// DedupID replaces the producer's id wherever the broker deduplicates. It has
	// up to 64 letters, digits and hyphens. It is empty on a first publish, which
	// keeps the producer's id.
	DedupID string
	// Marker is the value of the dlq-replay header. It is empty on a first publish.
	Marker string
}

// Stamps returns the headers to add after the message's own, the most important
// first. brokerCarriesID says whether the broker has a field for a producer's id.
func (o Outgoing) Stamps(brokerCarriesID bool) []*dlqv1.Header {
	var stamps []*dlqv1.Header
	if o.Marker != "" {
		stamps = append(stamps, envelope.NewHeader(envelope.MarkerHeader, []byte(o.Marker)))
	}
	if id := envelope.ID(o.Message); len(id) > 0 && (o.Marker != "" || !brokerCarriesID) {
		stamps = append(stamps, envelope.NewHeader(envelope.MessageIDHeader, id))
	}
	return stamps
}

// Status is a broker's answer to one published message.
type Status int

const (
	// Unknown means that the message may or may not have arrived.
	Unknown Status = iota
	// Confirmed means that the broker has the message.
	Confirmed
	// Rejected means that it did not arrive, and would not if sent again.
	Rejected
	// Retryable means that it certainly did not arrive, and may later.
	Retryable
)

// String returns the status in lower case.
func (s Status) String() string {
	return [...]string{"unknown", "confirmed", "rejected", "retryable"}[s]
}

// Outcome is what became of one published message.
type Outcome struct {
	Status Status
	// Err explains any status but Confirmed. It holds no payload and no secret.
	Err error
	// Duplicate says that the broker confirmed without storing, having seen the id.
	Duplicate bool
	// Origin is where the message landed. A driver sets it only if a dead letter
	// for the message could later arrive as Missing, with no headers to know it by.
	Origin *dlqv1.Origin
}

// Outcomes returns the same outcome for n messages.
func Outcomes(n int, status Status, err error) []Outcome {
	outcomes := make([]Outcome, n)
	for i := range outcomes {
		outcomes[i] = Outcome{Status: status, Err: err}
	}
	return outcomes
}
