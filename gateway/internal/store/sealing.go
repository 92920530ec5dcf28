package store

import (
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Values are sealed where a row is built, and opened where it is scanned. All other
// code sees plain values. With no key, each function here returns what it is given.
//
// A value that SQL looks up has one stored form for each key. While rows are being
// rewritten to a new key, a query must ask for every form.

// textPair is a text with its stored form. A batch often has one text many times.
type textPair struct{ plain, stored string }

// seal returns the stored form of bytes that can quote a message.
func (tx *Tx) seal(data []byte) []byte { return tx.keyState.current.Seal(data) }

// maxPooledBytes bounds the memory that a sealBuffer keeps between writes.
const maxPooledBytes = 4 << 20

// sealBuffer holds the sealed contents of one INSERT. Reusing it spares the garbage
// collector a copy of every body.
type sealBuffer struct{ data []byte }

// spareBuffers is no sync.Pool, which the garbage collector would empty between batches.
var spareBuffers = make(chan *sealBuffer, 4)

func takeSealBuffer() *sealBuffer {
	select {
	case b := <-spareBuffers:
		return b
	default:
		return &sealBuffer{}
	}
}

// sealInto is seal with a result that is valid until the buffer is released.
func (tx *Tx) sealInto(b *sealBuffer, data []byte) []byte {
	if !tx.keyState.encrypts() || len(data) == 0 || len(b.data)+len(data) > maxPooledBytes {
		return tx.seal(data)
	}
	start := len(b.data)
	b.data = tx.keyState.current.AppendSealed(b.data, data)
	return b.data[start:]
}

func (b *sealBuffer) release() {
	b.data = b.data[:0]
	select {
	case spareBuffers <- b:
	default:
	}
}

// sealText is seal for a TEXT column.
func (tx *Tx) sealText(text string) string {
	if tx.keyState.current == nil || text == "" {
		return text
	}
	if tx.lastSealed.plain != text {
		tx.lastSealed = textPair{text, tx.keyState.current.SealText(text)}
	}
	return tx.lastSealed.stored
}

// open undoes seal. The result may share memory with stored.
func (s *session) open(stored []byte) []byte {
	plain, _ := s.keys.ring().Open(stored)
	return plain
}

// openCopy is open with a result that never shares memory with stored.
func (s *session) openCopy(stored []byte) []byte {
	plain, key := s.keys.ring().Open(stored)
	if key == nil {
		return slices.Clone(stored)
	}
	return plain
}

// openText undoes sealText.
func (s *session) openText(stored string) string {
	if stored == "" {
		return ""
	}
	if s.lastOpened.stored != stored {
		plain, _ := s.keys.ring().OpenText(stored)
		s.lastOpened = textPair{plain, stored}
	}
	return s.lastOpened.plain
}

// storedKey returns the form in which a business key, an ordering key or a request id is written.
func (tx *Tx) storedKey(key string) string {
	if tx.keyState.current == nil || key == "" {
		return key
	}
	stored, known := tx.storedKeys[key]
	if !known {
		if tx.storedKeys == nil {
			tx.storedKeys = make(map[string]string, tx.expected)
		}
		stored = string(tx.keyState.current.SealFixed([]byte(key)))
		tx.storedKeys[key] = stored
	}
	return stored
}

// keyForms returns every form in which the keys may be stored.
func (tx *Tx) keyForms(keys []string) keyList {
	if !tx.keyState.encrypts() {
		return keys
	}
	forms := make(keyList, len(keys))
	for i, key := range keys {
		forms[i] = tx.storedKey(key)
	}
	return append(forms, tx.oldKeyForms(keys)...)
}

// oldKeyForms returns the forms of the keys that are yet to be rewritten.
func (tx *Tx) oldKeyForms(keys []string) (forms keyList) {
	for _, old := range tx.keyState.old {
		for _, key := range keys {
			forms = append(forms, string(old.SealFixed([]byte(key))))
		}
	}
	return forms
}

// openKey undoes storedKey.
func (s *session) openKey(stored []byte) string { return string(s.open(stored)) }

// storedDigest returns the form in which a digest is written. The result may point into the digest.
func (tx *Tx) storedDigest(digest *identity.Digest) []byte {
	return tx.keyState.current.SealDigest(digest[:])
}

// digestForms returns every form in which the digests may be stored, by any key of this replica.
func (s *session) digestForms(digests ...identity.Digest) (forms keyList) {
	for _, key := range append(seal.Ring{nil}, s.keys.ring()...) {
		for _, digest := range digests {
			forms = append(forms, string(key.SealDigest(digest[:])))
		}
	}
	return forms
}

// openDigest undoes storedDigest.
func (s *session) openDigest(stored []byte) (digest identity.Digest) {
	plain, _ := s.keys.ring().OpenDigest(stored)
	copy(digest[:], plain)
	return digest
}

// storedProof returns the form in which a proof is written. The result may point into the proof.
func (tx *Tx) storedProof(proof *identity.Proof) []byte {
	return sealProof(tx.keyState.current, proof[:])
}

// sealProof hides the digest at the start of a proof.
func sealProof(key *seal.Key, proof []byte) []byte {
	if key == nil || len(proof) != len(identity.Proof{}) {
		return proof
	}
	return append(key.SealDigest(proof[:seal.DigestSize]), proof[seal.DigestSize:]...)
}

// openProof undoes storedProof.
func (s *session) openProof(stored []byte) (proof identity.Proof) {
	plain, _ := unsealProof(s.keys.ring(), stored)
	copy(proof[:], plain)
	return proof
}

func unsealProof(ring seal.Ring, stored []byte) ([]byte, *seal.Key) {
	if len(stored) <= len(identity.Proof{}) {
		return stored, nil
	}
	digest, key := ring.OpenDigest(stored[:seal.SealedDigestSize])
	if key == nil {
		return stored, nil
	}
	return append(digest, stored[seal.SealedDigestSize:]...), key
}

// storedLookup returns the form in which a sighting's lookup key is written.
func (tx *Tx) storedLookup(lookup string) []byte {
	return sealLookup(tx.keyState.current, []byte(lookup))
}

// sealLookup keeps the first byte, which is the kind of lookup key. A position tells
// nothing about a message. It stays plain, so that its index stays in order.
func sealLookup(key *seal.Key, lookup []byte) []byte {
	if key == nil || identity.IsPosition(string(lookup)) {
		return lookup
	}
	return append(lookup[:1:1], key.SealFixed(lookup[1:])...)
}

// lookupForms returns every form in which the lookup keys may be stored.
func (tx *Tx) lookupForms(lookups []string) keyList {
	if !tx.keyState.encrypts() {
		return lookups
	}
	forms := make(keyList, 0, len(lookups))
	for _, lookup := range lookups {
		if identity.IsPosition(lookup) {
			forms = append(forms, lookup)
			continue
		}
		forms = append(forms, string(tx.storedLookup(lookup)))
		for _, old := range tx.keyState.old {
			forms = append(forms, string(sealLookup(old, []byte(lookup))))
		}
	}
	return forms
}

// openLookup undoes storedLookup.
func (s *session) openLookup(stored []byte) string {
	plain, _ := unsealLookup(s.keys.ring(), stored)
	return string(plain)
}

func unsealLookup(ring seal.Ring, stored []byte) ([]byte, *seal.Key) {
	rest, key := ring.Open(stored[1:])
	if key == nil {
		return stored, nil
	}
	return append(stored[:1:1], rest...), key
}
