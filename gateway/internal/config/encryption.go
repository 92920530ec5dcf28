package config

import "github.com/dlq-gateway/dlq/gateway/internal/seal"

// maxKeys bounds the forms that a lookup must ask for during a change of key.
const maxKeys = 8

func readEncryption(v *value) (ring seal.Ring) {
	v.read(keys{"keys": func(list *value) {
		for _, item := range list.items() {
			key, err := seal.ParseKey(item.text())
			switch {
			case err != nil:
				item.fail("%v; make a key with: openssl rand -base64 32", err)
			case ring.Named(key.ID()) != nil:
				item.fail("is in the list twice")
			default:
				ring = append(ring, key)
			}
		}
		if n := len(list.items()); n == 0 || n > maxKeys {
			list.fail("needs 1 to %d keys", maxKeys)
		}
	}})
	v.require("keys")
	return ring
}
