package store

import (
	"context"
	"database/sql"

	"github.com/dlq-gateway/dlq/gateway/internal/identity"
)

// Sighting says that the message behind a lookup key was one send of a letter.
type Sighting struct {
	Lookup       string
	Letter, Send int64
	Proof        identity.Proof
}

// Sightings returns what is known under each lookup key.
func (tx *Tx) Sightings(lookups []string) map[string][]Sighting {
	found := map[string][]Sighting{}
	if len(lookups) > 0 {
		tx.eachSighting("route = ? AND lookup {in keys}", args(tx.Route.ID, keyList(lookups)), func(s Sighting) {
			found[s.Lookup] = append(found[s.Lookup], s)
		})
	}
	return found
}

// Sight records a sighting.
func (tx *Tx) Sight(s Sighting) {
	tx.sightings = append(tx.sightings, tx.Route.ID, []byte(s.Lookup), s.Letter, s.Send, s.Proof[:])
}

// SightingsOf returns the sightings of each letter.
func (s *Store) SightingsOf(ctx context.Context, ids []int64) (map[int64][]Sighting, error) {
	found := map[int64][]Sighting{}
	r := s.reader(ctx)
	r.eachSighting("letter {in ints} ORDER BY letter, lookup", args(ids), func(s Sighting) {
		found[s.Letter] = append(found[s.Letter], s)
	})
	return found, r.err
}

func (s *session) eachSighting(where string, values []any, visit func(Sighting)) {
	var sighting Sighting
	var proof sql.RawBytes
	s.each("SELECT lookup, letter, send, proof FROM sightings WHERE "+where, values,
		args(&sighting.Lookup, &sighting.Letter, &sighting.Send, &proof), func() {
			copy(sighting.Proof[:], proof)
			visit(sighting)
		})
}
