package lifecycle

import (
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Dispatch is how to send a letter that has passed its checks.
type Dispatch struct {
	Letter int64
	// Job and Item are zero for the ladder.
	Job, Item int64
	// Overridden has the causes that were found and forced.
	Overridden policy.Skips
	// Digest is that of the body to send.
	Digest      identity.Digest
	Address     string
	DedupWindow time.Duration
	// Redirected says that a person or replay_to chose an address that only one route reads.
	Redirected bool
	// Elsewhere says that the address is outside the route's source.
	Elsewhere bool
}

// Claim makes a letter SENDING, and returns the send to record before it is published.
func Claim(s Status, d Dispatch, now policy.Instant) (Step, *Send) {
	repeats := d.Overridden.Has(dlqv1.Skip_SKIP_ALREADY_SENT, dlqv1.Skip_SKIP_ALREADY_PROCESSED, dlqv1.Skip_SKIP_DUPLICATE)
	if repeats || d.Overridden.Has(dlqv1.Skip_SKIP_IN_DOUBT) {
		s.Flags |= PossibleDuplicate
	}
	s.Flags &^= Unsettled | EarlierSendFailed
	s.Send++
	if d.Job != 0 {
		s.Replays++
	}

	send := &Send{
		Letter: d.Letter, Number: s.Send, Job: d.Job, Item: d.Item, ClaimTime: now, Flags: DedupByClaim,
		DedupUntil: now.Add(d.DedupWindow), Digest: d.Digest, Destination: d.Address,
	}
	if repeats || d.Overridden.Has(dlqv1.Skip_SKIP_SUPERSEDED) {
		send.Flags |= Forced
	}
	if d.Redirected || s.Flags.Has(Unpublished) {
		send.Flags |= Handover
	}
	if d.Elsewhere {
		send.Flags |= Elsewhere
	}
	return Move(s, policy.Claim, policy.Sending, "", now), send
}
