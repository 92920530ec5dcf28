package replay

import (
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// driverHeaders is how many headers a driver may need for a message's key and
// content type, ahead of the marker.
const driverHeaders = 2

// claim makes a candidate's letter SENDING, and records the send to come.
func (k *checks) claim(c *candidate) {
	l, tx := c.letter, k.tx
	c.before = l.Status
	if c.obstacles.Has(dlqv1.Skip_SKIP_IN_DOUBT) || c.obstacles.Has(dlqv1.Skip_SKIP_DUPLICATE) || c.obstacles.Has(dlqv1.Skip_SKIP_ALREADY_PROCESSED) {
		l.Flags |= store.PossibleDuplicate
	}
	tx.Move(l, policy.Claim, dlqv1.State_STATE_SENDING, "")
	if l.Send++; k.terms.job != 0 {
		l.Replays++
	} else {
		countRetry(tx)
	}
	c.send = &store.Send{
		Letter: l.ID, Number: l.Send, Job: k.terms.job, Item: c.Seq, ClaimTime: tx.Now,
		DedupUntil: tx.Now.Add(c.destination.DedupWindow), Digest: c.outgoingDigest(l), Destination: c.address,
	}
	if c.obstacles.Has(dlqv1.Skip_SKIP_ALREADY_PROCESSED) || c.obstacles.Has(dlqv1.Skip_SKIP_SUPERSEDED) || c.obstacles.Has(dlqv1.Skip_SKIP_DUPLICATE) {
		c.send.Flags |= store.Forced
	}
	if k.terms.destination != "" || k.route.ReplayTo != "" && !c.destination.FansOut || l.Flags.Has(store.Unpublished) {
		c.send.Flags |= store.Handover
	}
	if c.elsewhere {
		c.send.Flags |= store.Elsewhere
	}
	tx.AddSend(c.send)
	k.reserve(l)
	if lookup := c.unmarkedLookup(); lookup != "" {
		tx.Route.Unmarked = true
		tx.Sight(store.Sighting{Lookup: lookup, Letter: l.ID, Send: l.Send})
	}
}

// unmarkedLookup is how to know the send again if the driver has no room for its marker.
func (c *candidate) unmarkedLookup() string {
	limits := c.destination
	switch {
	case limits.MaxHeaders > 0 && len(c.message.GetHeaders())+driverHeaders >= limits.MaxHeaders:
		return identity.OfContent(c.send.Digest, c.message.GetHeaders())
	case limits.MaxBytes > 0 && proto.Size(c.message)+drivers.Headroom > limits.MaxBytes:
		return identity.OfPayload(c.send.Digest)
	}
	return ""
}
