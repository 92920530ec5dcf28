// Package preflight gathers the facts about letters that are about to be sent, and asks
// package lifecycle what speaks against each. A plan and a real send share it, so they agree.
//
// Prepare does the slow part with no lock: bodies, patches, schemas and destinations.
// A Checker does the rest with the route locked.
package preflight

import (
	"context"
	"errors"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// Terms are the conditions under which a job or the ladder sends.
type Terms struct {
	// Job is zero for the ladder, and for a plan.
	Job                int64
	Force              []dlqv1.Skip
	Patch, Destination string
	Repair             []*dlqv1.RepairStep
}

// Changes says whether the terms have a patch or a repair.
func (t Terms) Changes() bool { return t.Patch != "" || len(t.Repair) > 0 }

// LadderTerms are those of a retry.
var LadderTerms = Terms{Force: lifecycle.LadderForce}

// JobTerms returns the terms of a job, or of its plan.
func JobTerms(route *catalog.Route, job *store.Job) Terms {
	request := job.Request
	t := Terms{Job: job.ID, Force: request.GetForce(), Patch: request.GetPatch(), Repair: request.GetRepair(), Destination: request.GetDestination()}
	if route.Replay.ResendInDoubt {
		t.Force = append(slices.Clone(t.Force), dlqv1.Skip_SKIP_IN_DOUBT)
	}
	return t
}

// Candidate is a letter on its way out.
type Candidate struct {
	store.Item
	// Stored is the message as the store has it. It is nil if the letter was purged.
	Stored *dlqv1.Message
	// Outgoing has the message to send, which is nil if there is no body to make it from.
	payload.Outgoing
	Address     string
	Destination drivers.Destination
	// Elsewhere says that the address is outside the route's source.
	Elsewhere bool
	// Unreachable is why the broker could not describe the destination.
	Unreachable error
	// Found has the causes against sending that need no lock to see.
	Found policy.Skips
}

// Prepare reads as many of the items as fit in one batch, and builds their messages.
func Prepare(ctx context.Context, letters *store.Store, route *catalog.Route, t Terms, items []store.Item) ([]*Candidate, error) {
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
	steps, err := payload.CompileRepair(t.Repair)
	if err != nil {
		return nil, err
	}
	elsewhere := isElsewhere(ctx, route, t.Destination)
	candidates := make([]*Candidate, len(items))
	for i, item := range items {
		candidates[i] = &Candidate{Item: item, Elsewhere: elsewhere}
		if content := contents[item.Letter]; content != nil {
			candidates[i].build(ctx, route, t, steps, content)
		}
	}
	return candidates, nil
}

func isElsewhere(ctx context.Context, route *catalog.Route, address string) bool {
	if address == "" || address == route.ReplayTo {
		return false
	}
	_, err := route.SourceAddress(ctx, &dlqv1.Origin{Address: address})
	return errors.Is(err, catalog.ErrNoDestination)
}

func (c *Candidate) build(ctx context.Context, route *catalog.Route, t Terms, steps *repair.Repair, content *dlqv1.Letter) {
	c.Stored = content.GetMessage()
	switch content.GetPayloadState() {
	case dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE:
		c.Found.Add(dlqv1.Skip_SKIP_UNREADABLE, content.GetPayloadProblem())
		return
	case dlqv1.PayloadState_PAYLOAD_STATE_MISSING, dlqv1.PayloadState_PAYLOAD_STATE_OMITTED:
		c.Found.Add(dlqv1.Skip_SKIP_NO_PAYLOAD, "the gateway does not have its payload")
		return
	}

	c.Outgoing = route.Inspector.Repaired(ctx, c.Stored, t.Patch, steps)
	c.note(dlqv1.Skip_SKIP_NOT_A_MESSAGE, c.NotAMessage)
	c.note(dlqv1.Skip_SKIP_PATCH_FAILED, c.PatchProblem)
	c.note(dlqv1.Skip_SKIP_REPAIR_FAILED, c.RepairProblem)
	c.note(dlqv1.Skip_SKIP_STILL_INVALID, c.Invalid)

	c.Locate(ctx, route, t.Destination)
	c.note(dlqv1.Skip_SKIP_WOULD_BE_DROPPED, c.Destination.Drops)
	if c.Destination.Drops == "" && c.Destination.DropsMessage != nil && c.Message != nil {
		c.note(dlqv1.Skip_SKIP_WOULD_BE_DROPPED, c.Destination.DropsMessage(c.Message))
	}
	// A route that tracks the order of its keys knows better whether a newer message exists.
	if c.Destination.Compacts && envelope.Key(c.Message) != nil && !route.Holds() && !route.Supersedes() {
		c.note(dlqv1.Skip_SKIP_SUPERSEDED, c.Address+" is compacted, so this letter would replace any newer message of its key")
	}
	// A consumer that talks to the gateway reports its failure before the broker could lose it.
	reports := route.Confirms || content.GetHistory()[0].GetKind() != dlqv1.EventKind_EVENT_KIND_CAPTURED
	if c.Destination.LosesFailure != nil && !reports && !c.Elsewhere {
		c.note(dlqv1.Skip_SKIP_NO_WAY_BACK, c.Destination.LosesFailure(c.Stored))
	}
}

// note adds a cause, unless there is nothing to say.
func (c *Candidate) note(cause dlqv1.Skip, detail string) {
	if detail != "" {
		c.Found.Add(cause, detail)
	}
}

// Locate describes where the candidate goes: to an address, or if that is empty, back to its source.
func (c *Candidate) Locate(ctx context.Context, route *catalog.Route, address string) {
	if address == "" {
		var err error
		address, err = c.returnAddress(ctx, route)
		if errors.Is(err, catalog.ErrNoDestination) {
			c.Found.Add(dlqv1.Skip_SKIP_NO_DESTINATION, err.Error())
			return
		} else if err != nil {
			c.Unreachable = err
			return
		}
	}
	c.Address = address
	c.Destination, c.Unreachable = route.DescribeDestination(ctx, address)
}

// hasNewOrigin says whether the message now names another origin than the stored one.
func (c *Candidate) hasNewOrigin() bool {
	address := c.Message.GetOrigin().GetAddress()
	return address != "" && address != c.Stored.GetOrigin().GetAddress()
}

func (c *Candidate) returnAddress(ctx context.Context, route *catalog.Route) (string, error) {
	origin := c.Message.GetOrigin()
	if c.hasNewOrigin() {
		// Capture did not see this origin, so it could not mark the letter as unclaimed.
		if err := route.RequireOwnOrigin(ctx, origin); err != nil {
			return "", err
		}
	}
	return route.ReturnAddress(ctx, origin)
}

// Digest returns the digest of the body that would be sent.
func (c *Candidate) Digest(l *store.Letter) identity.Digest {
	if c.BodyChanged {
		return identity.DigestOf(envelope.Body(c.Message))
	}
	return l.Digest
}

// Blocker returns the first reason to try these candidates later. A destination that does
// not exist is none: publishing to it gets the broker's own refusal.
func Blocker(candidates []*Candidate, t Terms) error {
	for _, c := range candidates {
		if c.Found.First(t.Force) != dlqv1.Skip_SKIP_UNSPECIFIED {
			continue
		}
		if errors.Is(c.Unreachable, catalog.ErrBroker) {
			return c.Unreachable
		}
		// The ladder never waits for a registry, and a job need not if it would send anyway.
		needsRegistry := t.Changes() && !c.Patched || !slices.Contains(t.Force, dlqv1.Skip_SKIP_STILL_INVALID)
		if c.Unchecked != nil && t.Job != 0 && needsRegistry {
			return c.Unchecked
		}
	}
	return nil
}
