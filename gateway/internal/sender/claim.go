package sender

import (
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

// driverHeaders is how many headers a driver may need for a message's key and
// content type, ahead of the marker.
const driverHeaders = 2

// claimed is a letter that is SENDING.
type claimed struct {
	*preflight.Candidate
	letter *store.Letter
	send   *lifecycle.Send
	// before is the letter's status before the claim. It is not known for a resend.
	before lifecycle.Status
	resend bool
	// tx is the write that claimed it.
	tx *store.Tx
}

// claim makes a checked letter SENDING, and records the send to come.
func (s *routeSender) claim(tx *store.Tx, t preflight.Terms, c *preflight.Candidate, finding preflight.Finding) *claimed {
	l := finding.Letter
	before := l.Status
	step, send := lifecycle.Claim(before, lifecycle.Dispatch{
		Letter: l.ID, Job: t.Job, Item: c.Seq, Overridden: finding.Skips,
		Digest: c.Digest(l), Address: c.Address, DedupWindow: c.Destination.DedupWindow, Elsewhere: c.Elsewhere,
		Redirected: t.Destination != "" || s.route.ReplayTo != "" && !c.Destination.FansOut,
	}, tx.Now)
	tx.Apply(l, send, step)
	tx.AddSend(send)
	if lookup := unmarkedLookup(c, send.Digest); lookup != "" {
		tx.Route.Unmarked = true
		tx.Sight(match.Sighting{Lookup: lookup, Letter: l.ID, Send: send.Number})
	}
	return &claimed{Candidate: c, letter: l, send: send, before: before, tx: tx}
}

// unmarkedLookup is how to know a send again if the driver has no room for its marker.
func unmarkedLookup(c *preflight.Candidate, digest identity.Digest) string {
	limits := c.Destination
	switch {
	case limits.MaxHeaders > 0 && len(c.Message.GetHeaders())+driverHeaders >= limits.MaxHeaders:
		return identity.OfContent(digest, c.Message.GetHeaders())
	case limits.MaxBytes > 0 && proto.Size(c.Message)+drivers.Headroom > limits.MaxBytes:
		return identity.OfPayload(digest)
	}
	return ""
}

func lettersOf(batch []*claimed) []int64 {
	ids := make([]int64, len(batch))
	for i, c := range batch {
		ids[i] = c.Letter
	}
	return ids
}
