package seal

import (
	"encoding/base64"
	"strings"
)

// Ring is the keys that values may be sealed with.
//
// A value counts as sealed only if one of the keys authenticates it. Any other is returned
// as it is, so a plain value may hold any bytes. The caller must know that it has every
// key in use, and must notice a damaged value by parsing it or by its digest.
type Ring []*Key

// Named returns the key with an id, or nil.
func (r Ring) Named(id string) *Key {
	for _, k := range r {
		if k.ID() == id {
			return k
		}
	}
	return nil
}

// Open undoes Seal and SealFixed. It returns the key that was used, and then new memory.
func (r Ring) Open(stored []byte) ([]byte, *Key) {
	if len(stored) <= Overhead || stored[0] != 0 {
		return stored, nil
	}
	for _, k := range r {
		if k.id != [idSize]byte(stored[1:]) {
			continue
		}
		plain, err := k.values.Open(nil, stored[headerSize:headerSize+nonceSize], stored[headerSize+nonceSize:], nil)
		if err == nil {
			return plain, k
		}
	}
	return stored, nil
}

// OpenText undoes SealText, and returns the key that was used.
func (r Ring) OpenText(stored string) (string, *Key) {
	encoded, marked := strings.CutPrefix(stored, textMark)
	if !marked {
		return stored, nil
	}
	sealed, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return stored, nil
	}
	plain, key := r.Open(sealed)
	if key == nil {
		return stored, nil
	}
	return string(plain), key
}

// OpenDigest undoes SealDigest, and returns the key that was used.
func (r Ring) OpenDigest(stored []byte) ([]byte, *Key) {
	if len(stored) != SealedDigestSize {
		return stored, nil
	}
	for _, k := range r {
		if k.id == [idSize]byte(stored) {
			digest := make([]byte, DigestSize)
			k.digests.Decrypt(digest, stored[idSize:])
			return digest, k
		}
	}
	return stored, nil
}
