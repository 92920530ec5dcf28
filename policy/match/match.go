// Package match decides which letter a message is. It merges only on proof. When two
// letters may be one message, both are kept and the later one is flagged.
package match

import (
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// Sighting says that the message behind a lookup key was one send of a letter.
type Sighting struct {
	Lookup       string
	Letter, Send int64
	Proof        identity.Proof
}

// Clues are what a message can be recognised by. Lookup keys are empty when unknown.
type Clues struct {
	Digest identity.Digest
	// SentDigest is set if a framework rewrote the body when it failed. It is the digest of
	// the body that the consumer was sent.
	SentDigest *identity.Digest
	// Marker is zero unless the message names a send of this store.
	Marker identity.Marker
	// Entry is the lookup key of a report's request id, or of a dead-letter queue's entry.
	Entry string
	// Reported says that Entry is a request id.
	Reported bool
	// Origin is the lookup key of its place in the source, with its proof.
	Origin      string
	OriginProof identity.Proof
	// Address is where the consumer read it.
	Address string
	// Content has the lookup keys of a send that had no room for a marker.
	Content []string
}

func (c Clues) hasBodyOf(send *lifecycle.Send) bool {
	return send.Digest == c.Digest || c.SentDigest != nil && send.Digest == *c.SentDigest
}

// EntryProof is what must agree, besides Entry, for two messages to be one.
func (c Clues) EntryProof() identity.Proof { return identity.ProofOf(c.Digest, nil) }

// AppendLookups adds the keys to load Known.Sightings by.
func (c Clues) AppendLookups(lookups []string) []string {
	for _, lookup := range [...]string{c.Entry, c.Origin} {
		if lookup != "" {
			lookups = append(lookups, lookup)
		}
	}
	return append(lookups, c.Content...)
}

// Known is what the store has under the clues of some messages.
type Known struct {
	Sightings map[string][]Sighting
	// Sends include those of other routes' letters.
	Sends lifecycle.Sends
	// Status returns nil unless the letter exists on this route.
	Status func(letter int64) *lifecycle.Status
}

// Match is the letter that a message turned out to be.
type Match struct {
	// Letter is zero for a message that is new to this route.
	Letter int64
	// Send is nil for the original message.
	Send *lifecycle.Send
	// Repeat says that this very report or queue entry was entered before.
	Repeat bool
	// ForAnotherRoute says that it is a send of another route, and has no letter here.
	ForAnotherRoute bool
}

// SendNumber is zero for the original message.
func (m Match) SendNumber() int64 {
	if m.Send == nil {
		return 0
	}
	return m.Send.Number
}

// Find returns the letter that a message is. It tries the marker, the request id or queue
// entry, the place in the source, and last the content of a send that is still out.
func (k Known) Find(c Clues) Match {
	byEntry, byOrigin := k.latest(c.Entry, c.EntryProof()), k.latest(c.Origin, c.OriginProof)

	// Consumers forward headers, so a marker counts only with that send's payload.
	if send := k.Sends.Get(c.Marker.Letter, c.Marker.Send); send != nil && c.hasBodyOf(send) {
		if k.Status(send.Letter) != nil {
			// A consumer may use one request id for every failure of a message.
			return Match{Letter: send.Letter, Send: send, Repeat: byEntry.Send == send}
		}
		// If it was read anywhere but where it was sent, a consumer passed it on, and it is new here.
		readWhereSent := c.Address == "" || c.Address == send.Destination
		if byEntry.Letter == 0 && readWhereSent && !send.Flags.Has(lifecycle.Handover) {
			byOrigin.ForAnotherRoute = byOrigin.Letter == 0
			return byOrigin
		}
	}

	switch {
	case byEntry.Letter != 0:
		return k.repeatOrLaterSend(c, byEntry, byOrigin)
	case byOrigin.Letter != 0:
		return byOrigin
	}
	for _, lookup := range c.Content {
		for _, s := range k.Sightings[lookup] {
			if m := k.matchOf(s); k.awaited(m) {
				return m
			}
		}
	}
	return Match{}
}

// repeatOrLaterSend is for an entry that was seen before. The same request id from another
// place in the source is a later send that lost its marker.
func (k Known) repeatOrLaterSend(c Clues, byEntry, byOrigin Match) Match {
	latest := Match{Letter: byEntry.Letter, Send: k.Sends.Get(byEntry.Letter, k.Status(byEntry.Letter).Send)}
	newPlace := c.Origin != "" && (byOrigin.Letter == 0 || byOrigin == latest)
	if c.Reported && newPlace && latest.Send != byEntry.Send && k.awaited(latest) {
		return latest
	}
	byEntry.Repeat = true
	return byEntry
}

// latest returns the latest send that was seen under a lookup key with this proof.
func (k Known) latest(lookup string, proof identity.Proof) (latest Match) {
	for _, s := range k.Sightings[lookup] {
		if m := k.matchOf(s); m.Letter != 0 && s.Proof.Covers(proof) && m.SendNumber() >= latest.SendNumber() {
			latest = m
		}
	}
	return latest
}

func (k Known) matchOf(s Sighting) Match {
	if k.Status(s.Letter) == nil {
		return Match{}
	}
	return Match{Letter: s.Letter, Send: k.Sends.Get(s.Letter, s.Send)}
}

func (k Known) awaited(m Match) bool { return m.Letter != 0 && k.Status(m.Letter).Awaits(m.Send) }
