package intake

import (
	"cmp"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

// ledger is what the store knows about a batch of arrivals. It is kept up to date as each
// arrival is entered, so that the next one sees it.
type ledger struct {
	store    *store.Store
	tx       *store.Tx
	route    *catalog.Route
	arrivals []*arrival

	known  match.Known
	queues map[string]store.Queue
	// origins has the origins of the letters whose place in their key's order can be asked for.
	origins map[int64]*dlqv1.Origin
	// twins and the usage are read when the first letter is created.
	twins                  *twins
	usedLetters, usedBytes int64

	// wakeSender says that the route has something to send soon.
	wakeSender bool
	failures   []dlqv1.Reason
}

// openLedger loads all the facts about a batch, with a few queries for the whole of it.
func (in *Intake) openLedger(tx *store.Tx, route *catalog.Route, arrivals []*arrival) *ledger {
	g := &ledger{store: in.store, tx: tx, route: route, arrivals: arrivals}
	var lookups, orderKeys []string
	var letters []int64
	newcomers := 0
	for _, a := range arrivals {
		a.clues.Content = g.contentLookups(a)
		if tx.Route.Received > tx.Route.Purged {
			lookups = a.clues.AppendLookups(lookups)
		}
		if a.clues.Marker.Letter != 0 {
			letters = append(letters, a.clues.Marker.Letter)
		} else if a.encoded {
			newcomers++
		}
		if route.Holds() && a.orderKey != "" {
			orderKeys = append(orderKeys, identity.Key(a.orderKey))
		}
	}
	sightings := tx.Sightings(lookups)
	for _, found := range sightings {
		for _, s := range found {
			letters = append(letters, s.Letter)
		}
	}
	tx.Load(letters)
	tx.Expect(newcomers)
	g.known = match.Known{Sightings: sightings, Sends: tx.Sends(letters), Status: g.status}
	g.queues = tx.Queues(orderKeys)

	var ordered []int64
	if route.Supersedes() {
		ordered = letters
	}
	for _, queue := range g.queues {
		ordered = append(ordered, queue.Head.ID)
	}
	g.origins = tx.Origins(ordered)
	return g
}

// contentLookups are the keys under which a send with no room for a marker would be.
func (g *ledger) contentLookups(a *arrival) []string {
	if !g.tx.Route.Unmarked || a.clues.Marker.Letter != 0 {
		return nil
	}
	digest := *cmp.Or(a.clues.SentDigest, &a.clues.Digest)
	headers := g.route.Inspector.SentHeaders(a.message.GetHeaders())
	return []string{identity.OfContent(digest, headers), identity.OfPayload(digest)}
}

func (g *ledger) status(letter int64) *lifecycle.Status {
	if l := g.tx.Letter(letter); l != nil {
		return &l.Status
	}
	return nil
}

// find returns what an arrival turned out to be, and its letter, which is nil for a new message.
func (g *ledger) find(a *arrival) (match.Match, *store.Letter) {
	m := g.known.Find(a.clues)
	return m, g.tx.Letter(m.Letter)
}

// remember lets later arrivals find the send of a letter that this one is.
func (g *ledger) remember(a *arrival, letter, send int64) {
	for _, s := range [...]match.Sighting{
		{Lookup: a.clues.Entry, Letter: letter, Send: send, Proof: a.clues.EntryProof()},
		{Lookup: a.clues.Origin, Letter: letter, Send: send, Proof: a.clues.OriginProof},
	} {
		if s.Lookup != "" {
			g.known.Sightings[s.Lookup] = append(g.known.Sightings[s.Lookup], s)
			g.tx.Sight(s)
		}
	}
}

// markOf is a message's place in its key's order. A send has its letter's place.
func (g *ledger) markOf(a *arrival, l *store.Letter) lifecycle.Mark {
	if l != nil {
		return g.letterMark(l)
	}
	return lifecycle.MarkOf(a.message.GetOrigin(), a.seen)
}

func (g *ledger) letterMark(l *store.Letter) lifecycle.Mark {
	return lifecycle.MarkOf(g.origins[l.ID], l.CreateTime)
}
