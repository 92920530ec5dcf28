// Package identity defines how the gateway recognises a message it has seen:
// digests, markers, dedup ids and lookup keys. Every format here is stored or
// travels with messages, so a released one never changes.
package identity

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Digest is the first half of a payload's SHA-256. The zero value stands for a
// payload that the gateway never saw.
type Digest [16]byte

// DigestOf returns the digest of a body. A null body differs from an empty one.
func DigestOf(body []byte) Digest {
	if body == nil {
		return Digest{15: 1}
	}
	sum := sha256.Sum256(body)
	return Digest(sum[:16])
}

// Key shortens a business or ordering key to at most 64 bytes. It keeps the
// start, so that keys which grow in order are also indexed in order.
func Key(key string) string {
	if len(key) < 64 {
		return key
	}
	digest := DigestOf([]byte(key))
	return key[:48] + string(digest[:])
}

// OfRequest is the lookup key of a report's request id.
func OfRequest(id string) string { return "r" + Key(id) }

// OfEntry is the lookup key of an entry of a dead-letter queue.
func OfEntry(queue string, entry []byte) string {
	digest := DigestOf([]byte(queue))
	return "e" + string(digest[:4]) + Key(string(entry))
}

// IsTransferEntry says that a lookup key is of an entry in a Service Bus transfer
// dead-letter queue. No other driver's entries have this length.
func IsTransferEntry(lookup string) bool {
	return len(lookup) == 23 && lookup[0] == 'e' && lookup[22] == 't'
}

// IsPosition says that a lookup key names a place in a broker or in an export. Other
// lookup keys are made from a payload, or from what a caller wrote.
func IsPosition(lookup string) bool { return lookup[0] == 'e' || lookup[0] == 'o' || lookup[0] == 'i' }

// OfImport is the lookup key of a letter that was imported under another id.
func OfImport(id, createTime int64) string {
	return "i" + strconv.FormatInt(id, 10) + "." + strconv.FormatInt(createTime, 10)
}

// OfPayload is the lookup key of a send that was too large to carry a marker.
func OfPayload(digest Digest) string { return "p" + string(digest[:]) }

// OfAnonymous is the lookup key of a payload that came with nothing else to know it by.
func OfAnonymous(digest Digest) string { return "a" + string(digest[:]) }

// OfIdentified is the lookup key of a payload that came with an id or an origin. It is
// stored only on routes that also have anonymous letters, which could be the same message.
func OfIdentified(digest Digest) string { return "k" + string(digest[:]) }

// OfContent is the lookup key of a send whose headers left no room for a marker.
func OfContent(digest Digest, headers []*dlqv1.Header) string {
	fields := make([]string, len(headers))
	for i, header := range headers {
		fields[i] = strconv.Quote(envelope.Name(header)) + strconv.Quote(string(envelope.Value(header)))
	}
	slices.Sort(fields)
	sum := DigestOf(append(digest[:], strings.Join(fields, "")...))
	return "c" + string(sum[:])
}

// OfOrigin is the lookup key of a place in a source, or empty if it is unknown.
func OfOrigin(origin *dlqv1.Origin) string {
	if origin.GetPosition() == "" {
		return ""
	}
	key := binary.BigEndian.AppendUint32([]byte{'o'}, uint32(origin.GetPartition()))
	// With the length first, decimal positions sort as numbers.
	position := Key(origin.GetPosition())
	return string(append(key, byte(len(position)))) + position
}

// Position returns an origin's place in source order, from 1, or 0 if it has none.
func Position(origin *dlqv1.Origin) int64 {
	position, err := strconv.ParseUint(origin.GetPosition(), 10, 62)
	if err != nil {
		return 0
	}
	return int64(position) + 1
}

// Log names the sequence that an origin's position counts in. Positions compare
// only within one.
func Log(origin *dlqv1.Origin) string {
	return strconv.Itoa(int(origin.GetPartition())) + "/" + Key(origin.GetIncarnation())
}

// Proof is what must agree, besides the lookup key, for two sightings to be one
// message: the payload's digest, then four bytes each for the address and the
// incarnation. A part is zero when it is unknown.
type Proof [24]byte

// ProofOf returns the proof of a sighting.
func ProofOf(digest Digest, origin *dlqv1.Origin) Proof {
	var proof Proof
	copy(proof[:], digest[:])
	for i, part := range []string{origin.GetAddress(), origin.GetIncarnation()} {
		if part != "" {
			sum := DigestOf([]byte(part))
			copy(proof[16+4*i:], sum[:4])
		}
	}
	return proof
}

// Covers says whether a later sighting is of the same message, and brings no
// payload that this one lacks.
func (p Proof) Covers(later Proof) bool {
	if digest := Digest(later[:16]); digest != (Digest{}) && digest != Digest(p[:16]) {
		return false
	}
	for _, at := range []int{16, 20} {
		a, b := [4]byte(p[at:]), [4]byte(later[at:])
		if a != b && a != [4]byte{} && b != [4]byte{} {
			return false
		}
	}
	return true
}
