package signin

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// key finds and decrypts one row. Neither of its parts can be worked out from the other.
type key struct {
	id     string
	cipher []byte
}

func sessionKey(secret string) key { return deriveKey("session", secret) }

// handoverKey is for a sign-in that waits for the dlq command to fetch it. It takes both the code
// from the browser and the command's PKCE challenge, and is never the key of a session.
func handoverKey(code, challenge string) key { return deriveKey("handover", code+" "+challenge) }

func deriveKey(purpose, secret string) key {
	derive := func(part string) []byte {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(purpose + " " + part))
		return mac.Sum(nil)
	}
	return key{id: hex.EncodeToString(derive("id")), cipher: derive("cipher")}
}

func (k key) aead() (cipher.AEAD, error) {
	block, err := aes.NewCipher(k.cipher)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (k key) seal(data *session) ([]byte, error) {
	aead, err := k.aead()
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(data)
	return aead.Seal(nil, nil, plain, nil), err
}

func (k key) open(sealed []byte, into *session) error {
	aead, err := k.aead()
	if err != nil {
		return err
	}
	plain, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}
