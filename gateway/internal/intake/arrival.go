package intake

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// maxLabel bounds keys shown as text, addresses and a broker's reasons.
const maxLabel = 1024

// arrival is a message with all that can be worked out before the route is locked.
type arrival struct {
	message *dlqv1.Message
	seen    policy.Instant
	body    []byte
	payload dlqv1.PayloadState
	// clues say which letter it is.
	clues match.Clues
	// The keys are whole, as the route's expressions gave them.
	businessKey, orderKey string
	// unreadableKeyErr says why the ordering key could not be read from the payload.
	unreadableKeyErr error

	// event is the failure, or the parking, that the arrival stands for.
	event               *dlqv1.Event
	group               policy.Group
	firstTime, lastTime time.Time
	// noRetry says why the ladder must not take it.
	noRetry string
	flags   lifecycle.Flags

	content store.Encoded
	// encoded says that content is ready, and stored that a new letter has taken it.
	encoded, stored bool
	result          Result
}

// examine starts an arrival. missing says that the broker no longer has the body.
func (in *Intake) examine(ctx context.Context, route *catalog.Route, m *dlqv1.Message, missing bool) (*arrival, *payload.Examination) {
	return in.arrive(ctx, route, m, missing, route.Inspector.Examine)
}

func (in *Intake) arrive(ctx context.Context, route *catalog.Route, m *dlqv1.Message, missing bool,
	inspect func(context.Context, *dlqv1.Message) *payload.Examination) (*arrival, *payload.Examination) {
	a := &arrival{message: envelope.Copy(m), seen: store.Now(), body: envelope.Body(m), payload: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT}
	envelope.SetRawBody(a.message, a.body)
	envelope.RestoreID(a.message)
	a.message.ContentType = envelope.Text(m.GetContentType(), len(m.GetContentType())*3)
	a.message.Origin = completeOrigin(ctx, route, m.GetOrigin())

	var exam *payload.Examination
	if missing {
		a.payload, exam = dlqv1.PayloadState_PAYLOAD_STATE_MISSING, route.Inspector.ExamineBodiless(a.message)
	} else {
		a.clues.Digest, exam = identity.DigestOf(a.body), inspect(ctx, a.message)
		if a.body == nil {
			a.payload = dlqv1.PayloadState_PAYLOAD_STATE_NULL
		} else if route.Capture.OmitPayload {
			a.payload = dlqv1.PayloadState_PAYLOAD_STATE_OMITTED
		}
	}
	a.businessKey, a.orderKey = exam.IdempotencyKey(), exam.OrderingKey()
	if errors.Is(exam.Unavailable, payload.ErrUnavailable) && route.Ordering.Key.Source != "" {
		a.unreadableKeyErr = exam.Unavailable
	}
	origin := a.message.GetOrigin()
	a.clues.Marker, a.clues.Origin, a.clues.Address = in.MarkerOf(m), identity.OfOrigin(origin), origin.GetAddress()
	if original := route.Inspector.Original(a.message); original != a.message {
		a.clues.Marker, a.clues.SentDigest = in.MarkerOf(original), new(identity.DigestOf(envelope.Body(original)))
	}
	if a.clues.Origin != "" {
		a.clues.OriginProof = identity.ProofOf(a.clues.Digest, origin)
	}
	return a, exam
}

// MarkerOf returns the send of this store that a message claims to be, or zero.
func (in *Intake) MarkerOf(m *dlqv1.Message) identity.Marker {
	if header := envelope.Find(m, envelope.MarkerHeader); header != nil {
		if marker, ok := identity.ParseMarker(string(envelope.Value(header))); ok && marker.Store == in.store.ID() {
			return marker
		}
	}
	return identity.Marker{}
}

// completeOrigin returns a storable origin, with the source's incarnation if it
// has a position and the broker answers.
func completeOrigin(ctx context.Context, route *catalog.Route, given *dlqv1.Origin) *dlqv1.Origin {
	if given == nil {
		return nil
	}
	origin := &dlqv1.Origin{
		Address: envelope.Text(given.GetAddress(), 4*maxLabel), Partition: given.Partition,
		Position: envelope.Text(given.GetPosition(), maxLabel), Consumer: envelope.Text(given.GetConsumer(), maxLabel),
		Stream: envelope.Text(given.GetStream(), maxLabel), Incarnation: envelope.Text(given.GetIncarnation(), maxLabel),
	}
	if origin.Position != "" && origin.Incarnation == "" {
		if source, err := route.DescribeSource(ctx); err == nil {
			origin.Incarnation = source.Incarnation
		}
	}
	return origin
}

// classify makes the arrival a failure.
func (a *arrival) classify(kind dlqv1.EventKind, exam *payload.Examination, report payload.Report) {
	decision := exam.Classify(report)
	a.group = decision.Group
	a.event = &dlqv1.Event{
		Kind: kind, Time: timestamppb.Now(), Reason: decision.Reason, GivenReason: decision.Given, Error: decision.Error, Violations: decision.Violations,
	}
	if report.Attempts > 0 {
		a.event.Attempts = proto.Int32(int32(min(report.Attempts, 1<<31-1)))
	}
	if kind != dlqv1.EventKind_EVENT_KIND_CAPTURED {
		a.firstTime = a.event.GetTime().AsTime()
		a.lastTime = a.firstTime
	}
}

// checkLadder notes what would stop a retry. If the broker does not answer, the
// sender checks again before it sends.
func (a *arrival) checkLadder(ctx context.Context, route *catalog.Route) {
	if !policy.Retriable(a.event.GetReason()) || len(route.Retry.Delayed) == 0 {
		return
	}
	address, err := route.ReturnAddress(ctx, a.message.GetOrigin())
	var destination drivers.Destination
	if err == nil {
		destination, err = route.DescribeDestination(ctx, address)
	}
	if err == nil {
		a.noRetry = route.NoRetryReason(address, destination)
	} else if errors.Is(err, catalog.ErrNoDestination) {
		a.noRetry = "not retried: " + err.Error()
	}
}

// encode prepares the arrival's content. An error becomes its result.
func (a *arrival) encode() {
	record := &dlqv1.Letter{
		Message: a.message, PayloadState: a.payload, History: []*dlqv1.Event{a.event},
		IdempotencyKey: envelope.Text(a.businessKey, maxLabel), OrderingKey: envelope.Text(a.orderKey, maxLabel),
		FirstFailureTime: policy.At(a.firstTime).Proto(),
	}
	body := a.body
	if a.payload != dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		body = nil
	}
	content, err := store.Encode(record, body)
	if err != nil {
		a.result = Result{Err: fmt.Errorf("encode the message: %w", err)}
		return
	}
	a.content, a.encoded = content, true
}

func (a *arrival) captured() bool { return a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED }

func (a *arrival) anonymous() bool { return a.clues.Anonymous(a.businessKey) }

// answer gives the arrival its verdict. l is its letter, or nil.
func (a *arrival) answer(l *store.Letter, verdict *dlqv1.Verdict) {
	a.result = Result{Verdict: verdict}
	if l != nil {
		verdict.LetterId, a.result.Letter = strconv.FormatInt(l.ID, 10), l.Status
	}
}
