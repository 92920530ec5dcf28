package relay

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// KeyLength is the length of every Key.
const KeyLength = 26

// Key names one run of one replica. The store never sees it: it gets only the address
// that is derived from it. So mail, which can quote a message, is unreadable in the store.
type Key string

// NewKey returns a random key.
func NewKey() Key { return Key(rand.Text()[:KeyLength]) }

func (k Key) address() string {
	sum := sha256.Sum256([]byte("address " + k))
	return hex.EncodeToString(sum[:16])
}

// cipher returns a cipher that is used for one mail only.
func (k Key) cipher(mailID string) (cipher.AEAD, error) {
	secret := sha256.Sum256([]byte("mail " + string(k) + mailID))
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (k Key) seal(mailID string, body []byte) ([]byte, error) {
	aead, err := k.cipher(mailID)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, body, nil), nil
}

func (k Key) open(mailID string, sealed []byte) ([]byte, error) {
	aead, err := k.cipher(mailID)
	if err != nil {
		return nil, err
	}
	return aead.Open(nil, nil, sealed, nil)
}
