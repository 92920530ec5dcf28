package lifecycle

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

// maxRepeats is the length of history past which a failure that is already known is not added.
const maxRepeats = 200

// Failure is one failure of a message, with the route's rules for retrying it.
type Failure struct {
	// Event has its kind, reason, error and attempts.
	Event *dlqv1.Event
	Group int64
	// Time is zero if the broker does not tell.
	Time policy.Instant
	// Payload says whether the letter has a body to send.
	Payload dlqv1.PayloadState
	// NoRetry says why the ladder must not send the message, or is empty.
	NoRetry string

	Ladder policy.Ladder
	// RetryCaptured lets the ladder take what was read from a dead-letter queue.
	RetryCaptured bool
	// InOutage says that a failed retry does not use up its rung.
	InOutage bool
	// Jitter is a random number in [0, 1).
	Jitter float64
}

// FirstFailure returns the status of a new letter.
func FirstFailure(f Failure, now policy.Instant) Status {
	s := Status{Reason: f.Event.GetReason(), Group: f.Group, Attempts: int64(f.Event.GetAttempts()), FailureTime: f.Time}
	return f.retryOrBury(s, nil, now).Status
}

// LaterFailure returns what a failure does to a letter that exists. send is nil for
// the original message. Each send fails once: later news of it only adds to the history.
func LaterFailure(s Status, send *Send, f Failure, now policy.Instant) Step {
	event := proto.CloneOf(f.Event)
	event.Send, event.Time = int32(send.number()), nil
	if !s.Awaits(send) {
		if send.number() == s.Send {
			s.Flags &^= Unsettled
		}
		if s.overtakes(send) {
			s.Flags |= EarlierSendFailed
		}
		if s.Events >= maxRepeats {
			event = nil
		}
		return Step{Status: s, Event: event}
	}

	s.Reason, s.Group, s.FailureEvent = event.GetReason(), f.Group, s.Events+1
	s.Attempts += int64(event.GetAttempts())
	s.FailureTime = cmp.Or(f.Time, now)
	s.Flags &^= Unsettled | Unpublished
	step := f.retryOrBury(s, send, now)
	step.Event, step.Item, step.ItemDetail = event, dlqv1.ItemState_ITEM_STATE_RETURNED, words.Enum(s.Reason)
	return step
}

// retryOrBury puts a letter on its next rung, or makes it dead.
func (f Failure) retryOrBury(s Status, send *Send, now policy.Instant) Step {
	bury := func(why string) Step { return Move(s, policy.Fail, policy.Dead, why, now) }
	captured := f.Event.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED
	switch {
	case send != nil && send.Job != 0:
		return bury(fmt.Sprintf("it failed again after replay %d", send.Job))
	case !policy.Retriable(s.Reason), len(f.Ladder.Delayed) == 0, captured && !f.RetryCaptured:
		return bury("")
	case f.Payload == dlqv1.PayloadState_PAYLOAD_STATE_MISSING, f.Payload == dlqv1.PayloadState_PAYLOAD_STATE_OMITTED:
		return bury("not retried, because the gateway does not have its payload")
	case f.NoRetry != "":
		return bury(f.NoRetry)
	}

	rung := s.Rung
	if rung > 0 && f.InOutage {
		rung--
	}
	wait, ok := f.Ladder.Wait(int(rung), f.Jitter)
	if !ok {
		return bury("it failed on every rung of the retry ladder")
	}
	step := Move(s, policy.Fail, policy.Retrying, "", now)
	step.Status.Rung, step.Status.DueTime = rung+1, now.Add(wait)
	return step
}

// CustodyVerdict tells a consumer that the gateway has its message, as a letter with this status.
func CustodyVerdict(s Status, now policy.Instant) *dlqv1.Verdict {
	verdict := &dlqv1.Verdict{Ack: true, Reason: s.Reason, Detail: s.Detail}
	switch s.State {
	case policy.Retrying:
		verdict.Action, verdict.RetryAfter = dlqv1.Action_ACTION_RETRY_SCHEDULED, durationpb.New(max(s.DueTime.Sub(now), 0))
	case policy.Parked:
		verdict.Action = dlqv1.Action_ACTION_PARKED
	case policy.Dead, policy.InDoubt, policy.Discarded:
		verdict.Action = dlqv1.Action_ACTION_DEAD_LETTERED
	default:
		verdict.Action, verdict.Detail = dlqv1.Action_ACTION_SKIP, "this failure is known, and its letter has since been sent again or resolved"
	}
	return verdict
}
