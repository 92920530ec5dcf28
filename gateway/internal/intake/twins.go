package intake

import (
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/match"
)

// backfill is how many of the newest letters are indexed by payload when a route gets
// its first anonymous letter.
const backfill = 10_000

// twins knows the earlier letters that have the same payload as some arrival.
type twins struct {
	tx    *store.Tx
	byKey map[twinKey]*store.Letter
	// payloads has the lookup keys of identity.OfAnonymous and OfIdentified that are in use.
	// It is nil on a route with no anonymous letters, which so spares the index.
	payloads map[string]bool
}

type twinKey struct {
	businessKey string
	digest      identity.Digest
}

func loadTwins(tx *store.Tx, arrivals []*arrival) *twins {
	t := &twins{tx: tx, byKey: make(map[twinKey]*store.Letter, len(arrivals))}
	var keys []string
	var digests []identity.Digest
	for _, a := range arrivals {
		if a.businessKey != "" {
			keys, digests = append(keys, identity.Key(a.businessKey)), append(digests, a.clues.Digest)
		}
	}
	for _, l := range tx.Twins(keys, digests) {
		t.byKey[twinKey{l.BusinessKey, l.Digest}] = l
	}

	indexed := tx.HasAnonymous()
	if !indexed && !slices.ContainsFunc(arrivals, (*arrival).anonymous) {
		return t
	}
	t.payloads = map[string]bool{}
	var lookups []string
	for _, a := range arrivals {
		lookups = append(lookups, identity.OfAnonymous(a.clues.Digest), identity.OfIdentified(a.clues.Digest))
	}
	for lookup := range tx.Sightings(lookups) {
		t.payloads[lookup] = true
	}
	if !indexed {
		for digest, letter := range tx.RecentPayloads(backfill) {
			t.index(identity.OfIdentified(digest), letter, digest)
		}
	}
	return t
}

// beside returns a new letter beside its twins.
func (t *twins) beside(a *arrival, l *store.Letter) match.Newcomer {
	n := match.Newcomer{Anonymous: a.anonymous(), Position: l.Position}
	if twin := t.byKey[twinKey{l.BusinessKey, l.Digest}]; twin != nil {
		n.SameKey = &match.Twin{Position: twin.Position, Sent: twin.Send > 0}
	}
	if t.payloads != nil {
		n.AnonymousTwin, n.IdentifiedTwin = t.payloads[identity.OfAnonymous(l.Digest)], t.payloads[identity.OfIdentified(l.Digest)]
	}
	return n
}

// add makes a letter that was just created a twin of those that follow.
func (t *twins) add(a *arrival, l *store.Letter) {
	if l.BusinessKey != "" {
		t.byKey[twinKey{l.BusinessKey, l.Digest}] = l
	}
	switch {
	case t.payloads == nil:
	case a.anonymous():
		t.index(identity.OfAnonymous(l.Digest), l.ID, l.Digest)
	default:
		t.index(identity.OfIdentified(l.Digest), l.ID, l.Digest)
	}
}

func (t *twins) index(lookup string, letter int64, digest identity.Digest) {
	if !t.payloads[lookup] {
		t.payloads[lookup] = true
		t.tx.Sight(match.Sighting{Lookup: lookup, Letter: letter, Proof: identity.ProofOf(digest, nil)})
	}
}
