package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// terms are the conditions under which a job or the ladder sends.
type terms struct {
	// job is zero for the ladder.
	job                int64
	force              []dlqv1.Skip
	patch, destination string
}

// ladderTerms leave out the checks that are about jobs. A retry of a message that
// its consumer calls failed is wanted whatever other payloads share its key.
var ladderTerms = terms{force: []dlqv1.Skip{dlqv1.Skip_SKIP_REPLAY_LIMIT, dlqv1.Skip_SKIP_KEY_CONFLICT}}

func jobTerms(route *catalog.Route, job int64, request *dlqv1.CreateReplayRequest) terms {
	t := terms{job: job, force: request.GetForce(), patch: request.GetPatch(), destination: request.GetDestination()}
	if route.Replay.ResendInDoubt {
		t.force = append(slices.Clone(t.force), dlqv1.Skip_SKIP_IN_DOUBT)
	}
	return t
}

// candidate is a letter on its way out, with all that can be worked out before
// the route is locked.
type candidate struct {
	store.Item
	// stored is the message as the store has it, and message what would be sent.
	stored, message      *dlqv1.Message
	patched, bodyChanged bool
	violations           []*dlqv1.Violation
	address              string
	destination          drivers.Destination
	// elsewhere says that the address is outside the route's source.
	elsewhere bool
	// unreachable is why the broker could not describe the destination, and
	// unchecked why the schema could not be applied.
	unreachable, unchecked error
	obstacles              policy.Obstacles
	details                map[dlqv1.Skip]string

	// The rest is set by the claim. guessedStale says that it seems superseded by times alone.
	guessedStale bool
	checkedIn    *store.Tx
	letter       *store.Letter
	before       store.Status
	send         *store.Send
	resend       bool
}

func (c *candidate) object(cause dlqv1.Skip, detail string) {
	c.obstacles.Note(cause, true)
	if c.details == nil {
		c.details = map[dlqv1.Skip]string{}
	}
	c.details[cause] = detail
}

// prepare reads as many of the items as fit in one batch, and builds their messages.
func prepare(ctx context.Context, letters *store.Store, route *catalog.Route, t terms, items []store.Item) ([]*candidate, error) {
	items = items[:store.Fitting(items, drivers.BatchBytes, func(item store.Item) int64 { return item.Size })]
	ids := make([]int64, len(items))
	var size int64
	for i, item := range items {
		ids[i], size = item.Letter, size+item.Size
	}
	if err := budget.ReserveBodies(ctx, size); err != nil {
		return nil, err
	}
	contents, err := letters.Contents(ctx, ids, true)
	if err != nil {
		return nil, err
	}
	candidates := make([]*candidate, len(items))
	for i, item := range items {
		c, content := &candidate{Item: item}, contents[item.Letter]
		if candidates[i] = c; content == nil {
			c.object(dlqv1.Skip_SKIP_WRONG_STATE, "it was purged")
			continue
		}
		c.stored = content.GetMessage()
		switch content.GetPayloadState() {
		case dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE:
			c.object(dlqv1.Skip_SKIP_UNREADABLE, content.GetPayloadProblem())
			continue
		case dlqv1.PayloadState_PAYLOAD_STATE_MISSING, dlqv1.PayloadState_PAYLOAD_STATE_OMITTED:
			c.object(dlqv1.Skip_SKIP_NO_PAYLOAD, "the gateway does not have its payload")
			continue
		}
		c.build(ctx, route, t.patch)
		if c.locate(ctx, route, t.destination); t.destination != "" && t.destination != route.ReplayTo {
			_, err := route.SourceAddress(ctx, &dlqv1.Origin{Address: t.destination})
			c.elsewhere = errors.Is(err, catalog.ErrNoDestination)
		}
	}
	return candidates, nil
}

// build makes the message to send, and checks it against the schema in force now.
func (c *candidate) build(ctx context.Context, route *catalog.Route, patch string) {
	out := route.Inspector.Outgoing(ctx, c.stored, patch)
	c.message, c.patched, c.bodyChanged, c.violations, c.unchecked = out.Message, out.Patched, out.BodyChanged, out.Violations, out.Unchecked
	if out.NotAMessage != "" {
		c.object(dlqv1.Skip_SKIP_NOT_A_MESSAGE, out.NotAMessage)
	}
	if out.PatchProblem != "" {
		c.object(dlqv1.Skip_SKIP_PATCH_FAILED, out.PatchProblem)
	}
	if out.Invalid != "" {
		c.object(dlqv1.Skip_SKIP_STILL_INVALID, out.Invalid)
	}
}

func (c *candidate) locate(ctx context.Context, route *catalog.Route, address string) {
	var err error
	origin := c.message.GetOrigin()
	if address == "" && origin.GetAddress() != c.stored.GetOrigin().GetAddress() {
		// Capture did not see this origin, so it could not mark the letter as unclaimed.
		err = route.RequireOwnOrigin(ctx, origin)
	}
	if address == "" && err == nil {
		address, err = route.ReturnAddress(ctx, origin)
	}
	if c.address = address; err == nil {
		c.destination, err = route.DescribeDestination(ctx, address)
	}
	if errors.Is(err, catalog.ErrNoDestination) {
		c.object(dlqv1.Skip_SKIP_NO_DESTINATION, err.Error())
	} else {
		c.unreachable = err
	}
}

// outgoingDigest is the digest of the payload that would be sent.
func (c *candidate) outgoingDigest(l *store.Letter) identity.Digest {
	if c.bodyChanged {
		return identity.DigestOf(envelope.Body(c.message))
	}
	return l.Digest
}

// impediment returns the first reason to try these candidates later. A missing
// destination is none: publishing to it gets the broker's own refusal.
func impediment(candidates []*candidate, t terms) error {
	for _, c := range candidates {
		if c.obstacles.Skip(t.force) != dlqv1.Skip_SKIP_UNSPECIFIED {
			continue
		}
		if errors.Is(c.unreachable, catalog.ErrBroker) {
			return c.unreachable
		}
		// The ladder never waits for a registry, and a job need not if it would send anyway.
		if c.unchecked != nil && t.job != 0 && (t.patch != "" && !c.patched || !slices.Contains(t.force, dlqv1.Skip_SKIP_STILL_INVALID)) {
			return c.unchecked
		}
	}
	return nil
}
