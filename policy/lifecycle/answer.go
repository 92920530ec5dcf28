package lifecycle

import (
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Answer is what a broker said to one published message.
type Answer int

const (
	// Silence says that the message may or may not have arrived.
	Silence Answer = iota
	// Stored says that the broker has the message.
	Stored
	// SeenBefore says that the broker dropped it, because it knows the dedup id.
	SeenBefore
	// Refused says that it did not arrive, and would not if sent again.
	Refused
	// TryLater says that it did not arrive, and may later.
	TryLater
)

// Attempt is one publishing of a send, and how it ended.
type Attempt struct {
	Send *Send
	// Before is the letter's status before the claim. It is not known for a resend.
	Before Status
	// Resend says that this send may have been published before.
	Resend bool
	// LeaseLost says that another replica sends for the route by now.
	LeaseLost bool

	Answer Answer
	// Error is the broker's explanation of a refusal.
	Error   string
	EndTime policy.Instant
	// BrokerForgets says that the broker can lose its dedup ids before the window ends.
	BrokerForgets bool
	// ConfirmTimeout is how long to wait for the consumer's completion. Zero is not to wait.
	ConfirmTimeout time.Duration
}

// Settle applies a broker's answer. Its second result says that the send never left, and
// its record must be deleted. After silence, the letter stays SENDING for Recover.
func Settle(s Status, a Attempt, now policy.Instant) (step Step, neverLeft bool) {
	// Flag a repeat if the dedup window has passed, or the broker may have lost its dedup state.
	mayHaveArrived := a.Answer == Stored || a.Answer == Silence
	deduplicated := a.Send.DedupUntil > a.Send.ClaimTime && a.EndTime <= a.Send.DedupUntil && !a.BrokerForgets
	if (a.Resend || a.LeaseLost) && mayHaveArrived && !deduplicated {
		s.Flags |= PossibleDuplicate
	}

	switch {
	case s.State == policy.Resolved && s.Send == a.Send.Number && a.Answer == Stored:
		// An earlier delivery was completed meanwhile. The job did send this one all the same.
		return Step{Status: s, Item: dlqv1.ItemState_ITEM_STATE_SENT}, false
	case a.LeaseLost || s.State != policy.Sending || s.Send != a.Send.Number:
		// The consumer's failure or completion came first, or the letter is another replica's now.
	case a.Answer == Stored, a.Answer == SeenBefore && a.Resend:
		return a.confirm(s, now), false
	case a.Answer == SeenBefore:
		return doubt(s, a.Send, "the broker dropped it as a repeat, though this gateway had not sent it before", now), false
	case a.Answer == Refused && a.Resend:
		return doubt(s, a.Send, "the first try got no answer, and the broker refused the second: "+a.Error, now), false
	case a.Answer == Refused:
		return a.refuse(s, now)
	case a.Answer == TryLater && !a.Resend:
		return a.unclaim(s, now), true
	}
	return Step{Status: s}, false
}

func (a Attempt) confirm(s Status, now policy.Instant) Step {
	step := Move(s, policy.Confirm, policy.Sent, "", now)
	if a.ConfirmTimeout > 0 && !a.Send.Flags.Has(Elsewhere) {
		step.Status.DueTime = now.Add(a.ConfirmTimeout)
	}
	step.Item = dlqv1.ItemState_ITEM_STATE_SENT
	return step
}

func (a Attempt) refuse(s Status, now policy.Instant) (step Step, neverLeft bool) {
	why := "the broker refused it: " + a.Error
	event := &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_REFUSED, Send: int32(s.Send), Destination: a.Send.Destination, Detail: why}
	switch a.Before.State {
	case policy.Sent, policy.Resolved, policy.InDoubt:
		// The send before this one stays the latest, so that its failure can still be heard.
		step, neverLeft = a.unclaim(s, now), true
		step.Status.Detail = why
		event.Send, event.Destination = int32(a.Before.Send), ""
	default:
		step = Move(s, policy.Refuse, policy.Dead, why, now)
		// It was not sent, so this does not count towards replay.max_per_letter.
		step.Status.Replays = a.Before.Replays
	}
	step.Event, step.Item, step.ItemDetail = event, dlqv1.ItemState_ITEM_STATE_FAILED, why
	return step, neverLeft
}

// unclaim puts back what the claim changed. If the letter was waiting to hear of its
// previous send, and that has failed meanwhile, it is dead.
func (a Attempt) unclaim(s Status, now policy.Instant) Step {
	before := a.Before
	if s.Flags.Has(EarlierSendFailed) && before.Awaits(&Send{Number: before.Send}) {
		before.State, before.Detail, before.StateTime, before.DueTime = policy.Dead, "its last send failed", now, 0
		before.Flags &^= Unsettled
	}
	step := Move(s, policy.Unclaim, before.State, before.Detail, before.StateTime)
	step.Status.DueTime, step.Status.Send, step.Status.Replays = before.DueTime, before.Send, before.Replays
	step.Status.Flags |= before.Flags & Unsettled
	return step
}

// doubt is for a send that the broker never confirmed. Its event names the destination,
// which is how the history tells it from a confirmed send.
func doubt(s Status, send *Send, why string, now policy.Instant) Step {
	step := inDoubtStep(s, why, now)
	step.Event.Destination = send.Destination
	return step
}

func inDoubtStep(s Status, why string, now policy.Instant) Step {
	step := Move(s, policy.Doubt, policy.InDoubt, why, now).recorded(dlqv1.EventKind_EVENT_KIND_IN_DOUBT)
	step.Item, step.ItemDetail = dlqv1.ItemState_ITEM_STATE_IN_DOUBT, why
	return step
}
