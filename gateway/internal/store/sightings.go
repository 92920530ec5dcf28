package store

import (
	"bytes"
	"context"
	"database/sql"
	"math"
	"slices"

	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/match"
)

// Sightings returns what is known under each lookup key.
func (tx *Tx) Sightings(lookups []string) map[string][]match.Sighting {
	found := make(map[string][]match.Sighting, len(lookups))
	add := func(s match.Sighting) { found[s.Lookup] = append(found[s.Lookup], s) }
	tx.eachPagedSighting(lookups, add)
	lookups = tx.possiblyKnown(tx.lookupForms(lookups))
	if len(lookups) > 0 {
		tx.eachSighting("FROM "+tx.dialect.rowsByKeys("sightings", "lookup"), args(tx.Route.ID, keyList(lookups)), add)
	}
	return found
}

// possiblyKnown leaves out each kind of lookup key, told by its first byte, whose
// whole range is unused. That is the usual case for keys that grow with a queue.
func (tx *Tx) possiblyKnown(lookups []string) (possible []string) {
	const worthAsking = 16
	if len(lookups) < worthAsking {
		return lookups
	}
	kinds := map[byte][]string{}
	for _, lookup := range lookups {
		kinds[lookup[0]] = append(kinds[lookup[0]], lookup)
	}
	for _, kind := range kinds {
		if tx.hasSightingBetween(slices.Min(kind), slices.Max(kind)) {
			possible = append(possible, kind...)
		}
	}
	return possible
}

// HasAnonymous says whether some letter of the route is known by its payload alone.
func (tx *Tx) HasAnonymous() bool {
	last := identity.Digest(bytes.Repeat([]byte{0xff}, len(identity.Digest{})))
	return tx.hasSightingBetween(identity.OfAnonymous(identity.Digest{}), identity.OfAnonymous(last))
}

func (tx *Tx) hasSightingBetween(first, last string) bool {
	return tx.row("SELECT send FROM sightings WHERE route = ? AND lookup BETWEEN ? AND ? LIMIT 1",
		args(tx.Route.ID, []byte(first), []byte(last)), new(int64))
}

// RecentPayloads returns a letter for each payload that the route has among the store's newest letters.
func (tx *Tx) RecentPayloads(newest int) map[identity.Digest]int64 {
	letters := map[identity.Digest]int64{}
	var id int64
	var digest sql.RawBytes
	tx.each("SELECT id, digest FROM letters WHERE id > (SELECT max(id) FROM letters) - ? AND route + 0 = ?",
		args(newest, tx.Route.ID), args(&id, &digest), func() { letters[tx.openDigest(digest)] = id })
	return letters
}

// Sight records a sighting.
func (tx *Tx) Sight(s match.Sighting) {
	l := tx.byID[s.Letter]
	if l == nil || l.content == nil || s.Send != 0 || len(s.Lookup) > math.MaxUint8 {
		tx.laterSightings = append(tx.laterSightings, s)
		return
	}
	if l.content.sightings == nil {
		// Most letters have two.
		l.content.sightings = make([]byte, 0, 96)
	}
	listed := append(l.content.sightings, byte(len(s.Lookup)))
	l.content.sightings = append(append(listed, s.Lookup...), s.Proof[:]...)
	tx.firstSightings = append(tx.firstSightings, s)
}

func (tx *Tx) flushSightings() {
	var rows []any
	var sealed []string
	add := func(sightings []match.Sighting, later bool) {
		for _, s := range sightings {
			rows = append(rows, tx.Route.ID, tx.storedLookup(s.Lookup), s.Letter, s.Send, tx.storedProof(&s.Proof), later)
			if tx.keyState.rewriting() && !identity.IsPosition(s.Lookup) {
				sealed = append(sealed, s.Lookup)
			}
		}
	}
	add(tx.writePages(tx.firstSightings), false)
	add(tx.laterSightings, true)
	tx.rewriteKeys(sightingsTable, "lookup", tx.lookupForms(sealed))
	tx.insert("sightings (route, lookup, letter, send, proof, later)", rows, "ON CONFLICT DO NOTHING")
}

// SightingsOf returns the sightings of each letter.
func (s *Store) SightingsOf(ctx context.Context, ids []int64) (map[int64][]match.Sighting, error) {
	found := map[int64][]match.Sighting{}
	add := func(s match.Sighting) { found[s.Letter] = append(found[s.Letter], s) }
	r := s.reader(ctx)
	r.eachFirstSighting(ids, add)
	r.eachSighting("FROM sightings WHERE letter {in ints} AND later ORDER BY letter, lookup", args(ids), add)
	return found, r.err
}

func (tx *Tx) deleteSightings(ids []int64) {
	var lookups keyList
	tx.eachFirstSighting(ids, func(s match.Sighting) { lookups = append(lookups, s.Lookup) })
	tx.deleteFromPages(lookups, ids)
	tx.exec("DELETE FROM sightings WHERE route = ? AND lookup {in keys} AND letter + 0 {in ints}", tx.Route.ID, tx.lookupForms(lookups), ids)
	tx.exec("DELETE FROM sightings WHERE letter {in ints} AND later", ids)
}

// eachFirstSighting reads what Sight listed: a length, a lookup key and a proof, repeated.
func (s *session) eachFirstSighting(ids []int64, visit func(match.Sighting)) {
	var sighting match.Sighting
	var list sql.RawBytes
	s.each("SELECT letter, sightings FROM contents WHERE letter {in ints}", args(ids), args(&sighting.Letter, &list), func() {
		for rest := s.open(list); len(rest) > 0 && len(rest) > int(rest[0])+len(sighting.Proof); {
			end := 1 + int(rest[0])
			sighting.Lookup = string(rest[1:end])
			rest = rest[end+copy(sighting.Proof[:], rest[end:]):]
			visit(sighting)
		}
	})
}

func (s *session) eachSighting(rest string, values []any, visit func(match.Sighting)) {
	var sighting match.Sighting
	var lookup, proof sql.RawBytes
	s.each("SELECT lookup, letter, send, proof "+rest, values,
		args(&lookup, &sighting.Letter, &sighting.Send, &proof), func() {
			sighting.Lookup, sighting.Proof = s.openLookup(lookup), s.openProof(proof)
			visit(sighting)
		})
}
