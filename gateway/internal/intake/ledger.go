package intake

import (
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// ledger is what the store knows about a batch of arrivals, kept up to date as
// each is entered.
type ledger struct {
	store    *store.Store
	tx       *store.Tx
	route    *catalog.Route
	arrivals []*arrival

	sightings map[string][]store.Sighting
	sends     store.Sends
	queues    map[string]store.Queue
	// twins and the usage are read when the first letter is created.
	twins                  map[twinKey]*store.Letter
	usedLetters, usedBytes int64

	dueSoon  bool
	failures []dlqv1.Reason
}

// match is the letter that an arrival turned out to be.
type match struct {
	letter *store.Letter
	// send is nil for the original.
	send *store.Send
	// repeat says that this very report or queue entry was entered before.
	repeat bool
	// foreign says that it is a send of another route, and has no letter here.
	foreign bool
}

func (m match) number() int64 {
	if m.send == nil {
		return 0
	}
	return m.send.Number
}

// awaited says whether the arrival is the letter's latest send, and the first
// word on how that went.
func (m match) awaited() bool {
	l := m.letter
	return m.send != nil && m.send.Number == l.Send &&
		(policy.InFlight(l.State) || l.State == dlqv1.State_STATE_RESOLVED && l.Flags.Has(store.Unsettled))
}

func (in *Intake) openLedger(tx *store.Tx, route *catalog.Route, arrivals []*arrival) *ledger {
	g := &ledger{store: in.store, tx: tx, route: route, arrivals: arrivals}
	var lookups, orderKeys []string
	var letters []int64
	newcomers := 0
	for _, a := range arrivals {
		if tx.Route.Received > tx.Route.Purged {
			lookups = g.appendLookups(lookups, a)
		}
		if a.marker.Letter != 0 {
			letters = append(letters, a.marker.Letter)
		} else if a.packed {
			newcomers++
		}
		if route.Holds() && a.orderKey != "" {
			orderKeys = append(orderKeys, identity.Key(a.orderKey))
		}
	}
	g.sightings = tx.Sightings(lookups)
	for _, sightings := range g.sightings {
		for _, s := range sightings {
			letters = append(letters, s.Letter)
		}
	}
	tx.Load(letters)
	tx.Expect(newcomers)
	g.sends, g.queues = tx.Sends(letters), tx.Queues(orderKeys)
	return g
}

func (g *ledger) appendLookups(lookups []string, a *arrival) []string {
	for _, lookup := range [...]string{a.exact, a.origin, a.anonymousLookup()} {
		if lookup != "" {
			lookups = append(lookups, lookup)
		}
	}
	return append(lookups, g.unmarkedLookups(a)...)
}

// unmarkedLookups are the keys under which a send with no room for a marker would be.
func (g *ledger) unmarkedLookups(a *arrival) []string {
	if !g.tx.Route.Unmarked || a.marker.Letter != 0 {
		return nil
	}
	headers := g.route.Inspector.SentHeaders(a.message.GetHeaders())
	return []string{identity.OfContent(a.digest, headers), identity.OfPayload(a.digest)}
}

// anonymousLookup is empty unless the payload is all there is to know the arrival by.
func (a *arrival) anonymousLookup() string {
	// A request id tells nothing once the broker has delivered the message again.
	if a.origin != "" || a.businessKey != "" || a.exact != "" && a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED {
		return ""
	}
	return identity.OfAnonymous(a.digest)
}

func (g *ledger) match(a *arrival) match {
	repeat := g.sighted(a.exact, a.exactProof())
	// Consumers forward headers, so a marker counts only with that send's payload.
	if send := g.sends.Get(a.marker.Letter, a.marker.Send); send != nil && send.Digest == a.digest {
		if l := g.tx.Letter(send.Letter); l != nil {
			// A consumer may use one request id for every failure of a message.
			return match{letter: l, send: send, repeat: repeat.letter == l && repeat.send == send}
		}
		// Read anywhere but where it was sent, it was passed on by a consumer, and is new here.
		address := a.message.GetOrigin().GetAddress()
		if repeat.letter == nil && !send.Flags.Has(store.Handover) && (address == "" || address == send.Destination) {
			m := g.sighted(a.origin, a.proof)
			m.foreign = m.letter == nil
			return m
		}
	}
	placed := g.sighted(a.origin, a.proof)
	if l := repeat.letter; l != nil {
		// The same request id from another place in the source is a later send that lost its marker.
		latest := match{letter: l, send: g.sends.Get(l.ID, l.Send)}
		elsewhere := a.origin != "" && (placed.letter == nil || placed == latest)
		if elsewhere && a.event.GetKind() == dlqv1.EventKind_EVENT_KIND_REPORTED && latest.send != repeat.send && latest.awaited() {
			return latest
		}
		repeat.repeat = true
		return repeat
	}
	if placed.letter != nil {
		return placed
	}
	for _, lookup := range g.unmarkedLookups(a) {
		for _, s := range g.sightings[lookup] {
			if m := g.matchOf(s); m.letter != nil && m.awaited() {
				return m
			}
		}
	}
	return match{}
}

// sighted returns the latest send that was seen under a lookup key with this proof.
func (g *ledger) sighted(lookup string, proof identity.Proof) (latest match) {
	for _, s := range g.sightings[lookup] {
		if m := g.matchOf(s); m.letter != nil && s.Proof.Covers(proof) && m.number() >= latest.number() {
			latest = m
		}
	}
	return latest
}

func (g *ledger) matchOf(s store.Sighting) match {
	return match{letter: g.tx.Letter(s.Letter), send: g.sends.Get(s.Letter, s.Send)}
}

func (a *arrival) exactProof() identity.Proof { return identity.ProofOf(a.digest, nil) }

// remember lets later arrivals find the send that this one is.
func (g *ledger) remember(a *arrival, m match) {
	g.sight(a.exact, a.exactProof(), m)
	g.sight(a.origin, a.proof, m)
}

func (g *ledger) sight(lookup string, proof identity.Proof, m match) {
	if lookup != "" {
		s := store.Sighting{Lookup: lookup, Letter: m.letter.ID, Send: m.number(), Proof: proof}
		g.sightings[lookup] = append(g.sightings[lookup], s)
		g.tx.Sight(s)
	}
}
