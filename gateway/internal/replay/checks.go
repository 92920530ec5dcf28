package replay

import (
	"fmt"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// reservations are the letters that are out under each business key and payload.
// Only keys that several letters share are kept.
type reservations map[string]map[identity.Digest][]int64

// checks decide, with the route locked, whether each of a batch may be sent. A
// plan runs the same checks and keeps its reservations from batch to batch.
type checks struct {
	tx          *store.Tx
	route       *catalog.Route
	terms       terms
	completions map[string][]store.Completion
	reserved    reservations
	marks       map[string]store.Mark
	queues      map[string]store.Queue
}

func newChecks(tx *store.Tx, route *catalog.Route, t terms, candidates []*candidate, reserved reservations) *checks {
	ids := make([]int64, len(candidates))
	for i, c := range candidates {
		ids[i] = c.Letter
	}
	tx.Load(ids)
	var businessKeys, shared, orderKeys []string
	for _, c := range candidates {
		if c.checkedIn, c.letter = tx, tx.Letter(c.Letter); c.letter == nil {
			continue
		}
		if c.letter.BusinessKey != "" {
			businessKeys = append(businessKeys, c.letter.BusinessKey)
		}
		if key := c.letter.BusinessKey; c.letter.Flags.Has(store.SharesKey) && reserved[key] == nil {
			shared, reserved[key] = append(shared, key), map[identity.Digest][]int64{}
		}
		if c.letter.OrderKey != "" {
			orderKeys = append(orderKeys, c.letter.OrderKey)
		}
	}
	k := &checks{tx: tx, route: route, terms: t, completions: tx.Completions(businessKeys), reserved: reserved}
	for _, l := range tx.Outstanding(shared) {
		k.reserve(l)
	}
	if route.Supersedes() {
		k.marks = tx.Marks(orderKeys)
	} else if route.Holds() {
		k.queues = tx.Queues(orderKeys)
	}
	return k
}

// reserve notes that a letter is going out.
func (k *checks) reserve(l *store.Letter) {
	if out := k.reserved[l.BusinessKey]; out != nil {
		out[l.Digest] = append(out[l.Digest], l.ID)
	}
}

// ahead returns the letter that must close before this one is sent, or nil.
func (k *checks) ahead(l *store.Letter) *store.Letter {
	if head := k.queues[l.OrderKey].Head; head != nil && head.ID != l.ID {
		return head
	}
	return nil
}

// skip returns why a candidate must not be sent, with details, apart from its
// place in its key's order.
func (k *checks) skip(c *candidate) (dlqv1.Skip, string) {
	l := c.letter
	switch {
	case l == nil:
		return dlqv1.Skip_SKIP_WRONG_STATE, "it was purged"
	case !policy.Claim.AppliesTo(l.State):
		return dlqv1.Skip_SKIP_WRONG_STATE, "it is " + l.State.String()
	case l.Replays != c.Replays:
		return dlqv1.Skip_SKIP_WRONG_STATE, "another replay has sent it since it was selected"
	}
	if l.Flags.Has(store.Unclaimed) && k.terms.destination == "" && !c.obstacles.Has(dlqv1.Skip_SKIP_NO_DESTINATION) {
		c.object(dlqv1.Skip_SKIP_NO_DESTINATION, "it was captured with an origin that is no route's source")
	}
	k.checkBusinessKey(c)
	if mark, ok := k.marks[l.OrderKey]; ok {
		own := store.MarkOf(c.stored.GetOrigin(), l.CreateTime)
		if c.guessedStale = mark.After(own) && !mark.SurelyAfter(own); c.guessedStale {
			c.object(dlqv1.Skip_SKIP_SUPERSEDED, "another message of its key was completed after it failed")
		} else if mark.After(own) {
			c.object(dlqv1.Skip_SKIP_SUPERSEDED, "a later message of its key was completed")
		}
	}
	if limit := k.route.Replay.MaxPerLetter; limit > 0 && l.Replays >= int64(limit) {
		c.object(dlqv1.Skip_SKIP_REPLAY_LIMIT, fmt.Sprintf("replay.max_per_letter is %d", limit))
	}
	if l.State == dlqv1.State_STATE_IN_DOUBT {
		c.object(dlqv1.Skip_SKIP_IN_DOUBT, "its last send may have arrived")
	}
	cause := c.obstacles.Skip(k.terms.force)
	return cause, c.details[cause]
}

func (k *checks) checkBusinessKey(c *candidate) {
	l := c.letter
	completions, out := k.completions[l.BusinessKey], k.reserved[l.BusinessKey]
	if len(completions) == 0 && len(out) == 0 {
		return
	}
	outgoing := c.outgoingDigest(l)
	isOther := func(id int64) bool { return id != l.ID }
	processed := slices.ContainsFunc(completions, func(done store.Completion) bool { return done.Digest == l.Digest || done.Digest == outgoing })
	duplicate := slices.ContainsFunc(out[l.Digest], isOther)
	if processed {
		c.object(dlqv1.Skip_SKIP_ALREADY_PROCESSED, "a consumer completed its key with this payload")
	}
	if duplicate {
		c.object(dlqv1.Skip_SKIP_DUPLICATE, "another letter with its key and payload was sent")
	}
	if !processed && !duplicate && (len(completions) > 0 || len(out) > 1 || len(out[l.Digest]) == 0) {
		c.object(dlqv1.Skip_SKIP_KEY_CONFLICT, "its key was completed or sent with another payload")
	}
}

// waitsForPerson says whether the head of a key will not move by itself.
func waitsForPerson(head *store.Letter) bool {
	return head.State == dlqv1.State_STATE_DEAD || head.State == dlqv1.State_STATE_IN_DOUBT
}
