// Package seal encrypts stored values with AES-256-GCM. It knows nothing of SQL or buckets.
//
// A sealed value is a zero byte, the id of its key, a nonce, the ciphertext and a tag.
// These formats are stored, so a released one never changes.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
	"sync"
)

const (
	secretSize = 32
	idSize     = 4
	headerSize = 1 + idSize
	nonceSize  = 12
	tagSize    = 16

	// Overhead is how much longer a sealed value is than its plain text.
	Overhead = headerSize + nonceSize + tagSize
	// DigestSize is the length of a digest, and SealedDigestSize that of a sealed one.
	DigestSize       = aes.BlockSize
	SealedDigestSize = idSize + DigestSize

	// textMark starts a sealed text. PostgreSQL allows no zero byte in one.
	textMark = "\x01"
)

// Key is one configured key, safe for concurrent use. A nil Key stands for no
// encryption: its methods return what they are given.
type Key struct {
	id      [idSize]byte
	values  cipher.AEAD
	digests cipher.Block
	// nonceMakers holds HMACs, which are costly to set up.
	nonceMakers sync.Pool
}

// ParseKey reads 32 bytes in base64. Its error does not quote the text.
func ParseKey(text string) (*Key, error) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(strings.TrimSpace(text), "="))
	secret, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return nil, errors.New("is not base64")
	}
	if len(secret) != secretSize {
		return nil, fmt.Errorf("has %d bytes, not %d", len(secret), secretSize)
	}
	return newKey(secret)
}

// newKey derives a separate secret for each use.
func newKey(secret []byte) (*Key, error) {
	derived, err := hkdf.Key(sha256.New, secret, nil, "dlq store 1", 3*secretSize+idSize)
	if err != nil {
		return nil, err
	}
	forValues, forDigests, forNonces := derived[:secretSize], derived[secretSize:2*secretSize], derived[2*secretSize:3*secretSize]
	k := &Key{id: [idSize]byte(derived[3*secretSize:])}
	k.nonceMakers.New = func() any { return hmac.New(sha256.New, forNonces) }
	k.digests, err = aes.NewCipher(forDigests)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(forValues)
	if err != nil {
		return nil, err
	}
	k.values, err = cipher.NewGCM(block)
	return k, err
}

// ID is a fingerprint that is safe to show. It is empty for no key.
func (k *Key) ID() string {
	if k == nil {
		return ""
	}
	return hex.EncodeToString(k.id[:])
}

// String keeps the secret out of anything that prints a key.
func (k *Key) String() string { return k.ID() }

// Seal encrypts with a random nonce. Empty stays empty.
func (k *Key) Seal(plain []byte) []byte {
	if k == nil || len(plain) == 0 {
		return plain
	}
	return k.AppendSealed(nil, plain)
}

// AppendSealed appends what Seal would return. It needs a key, and a value that is not empty.
func (k *Key) AppendSealed(buffer, plain []byte) []byte {
	buffer, nonce := k.start(buffer, len(plain))
	_, _ = rand.Read(nonce) // It never fails.
	return k.values.Seal(buffer, nonce, plain, nil)
}

// SealFixed always gives the same result for the same value, so that SQL can look it up.
// Its nonce is an HMAC of the value. Without the key, nobody can check a guess.
func (k *Key) SealFixed(plain []byte) []byte {
	if k == nil || len(plain) == 0 {
		return plain
	}
	mac := k.nonceMakers.Get().(hash.Hash)
	defer k.nonceMakers.Put(mac)
	mac.Reset()
	mac.Write(plain)
	sealed, nonce := k.start(nil, len(plain))
	copy(nonce, mac.Sum(nil))
	return k.values.Seal(sealed, nonce, plain, nil)
}

// start appends a header and room for a nonce, and makes capacity for the rest.
func (k *Key) start(buffer []byte, plainSize int) (started, nonce []byte) {
	started = append(append(slices.Grow(buffer, plainSize+Overhead), 0), k.id[:]...)
	end := len(started) + nonceSize
	return started[:end], started[len(started):end]
}

// SealText is Seal with a result that is valid text.
func (k *Key) SealText(plain string) string {
	if k == nil || plain == "" {
		return plain
	}
	return textMark + base64.RawStdEncoding.EncodeToString(k.Seal([]byte(plain)))
}

// SealDigest is SealFixed for a hash of DigestSize bytes. One AES block hides it in far
// fewer bytes, and the body that it belongs to is authenticated already.
func (k *Key) SealDigest(digest []byte) []byte {
	if k == nil {
		return digest
	}
	sealed := make([]byte, SealedDigestSize)
	copy(sealed, k.id[:])
	k.digests.Encrypt(sealed[idSize:], digest)
	return sealed
}
