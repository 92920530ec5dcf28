package lifecycle

import (
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// dedupMargin is the part of a dedup window that is too late to start a resend in.
	dedupMargin = 0.1
	// maxResends bounds how often one send is repeated outside its dedup window.
	maxResends = 5
)

// Unanswered is a send that was claimed and has no answer, after a crash, a takeover or
// a silent broker.
type Unanswered struct {
	Send *Send
	// BrokerAway says that the destination cannot be described now.
	BrokerAway bool
	// DedupWindow is the destination's window today, unless the broker is away.
	DedupWindow time.Duration
	// CannotResend says why the same message cannot be sent again, or is empty.
	CannotResend string
	// PreferDuplicate is the route's choice of a flagged duplicate over doubt, for a job's sends.
	// The ladder always prefers that.
	PreferDuplicate bool
}

// Recovery is what to do about an unanswered send.
type Recovery int

const (
	// LeaveInDoubt sends nothing.
	LeaveInDoubt Recovery = iota
	// WaitForBroker changes nothing. Ask again later.
	WaitForBroker
	// ResendSafely publishes the same dedup id, which the broker drops if it is a repeat.
	ResendSafely
	// ResendFlagged publishes it although it could arrive twice. Count it in Send.Resends.
	ResendFlagged
)

// Recover decides on a SENDING letter that no one is publishing.
func Recover(s Status, u Unanswered, now policy.Instant) (Recovery, Step) {
	window := u.Send.DedupUntil.Sub(u.Send.ClaimTime)
	if !u.BrokerAway {
		window = min(window, u.DedupWindow)
	}
	// Replicas' clocks can differ, so with no window the times say nothing.
	safe := window > 0 && now < u.Send.ClaimTime.Add(time.Duration(float64(window)*(1-dedupMargin)))
	preferred := (u.Send.Job == 0 || u.PreferDuplicate) && u.Send.Resends < maxResends
	switch {
	case !safe && !preferred:
		return LeaveInDoubt, doubt(s, u.Send, "the broker's answer was lost, and sending again could deliver it twice", now)
	case u.BrokerAway:
		return WaitForBroker, Step{Status: s}
	case u.CannotResend != "":
		return LeaveInDoubt, doubt(s, u.Send, "the broker's answer was lost, and "+u.CannotResend, now)
	case safe:
		return ResendSafely, Step{Status: s}
	}
	s.Flags |= PossibleDuplicate
	return ResendFlagged, Step{Status: s}
}

// TimeOut decides on a SENT letter whose wait for its completion is over. confirmTimeout
// is the route's today, and zero if its consumers no longer confirm.
func TimeOut(s Status, confirmTimeout time.Duration, now policy.Instant) Step {
	if confirmTimeout == 0 {
		s.DueTime = 0
		return Step{Status: s}
	}
	return inDoubtStep(s, fmt.Sprintf("the broker took it, but no consumer completed it within %s", words.Duration(confirmTimeout)), now)
}
