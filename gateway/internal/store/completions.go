package store

import (
	"database/sql"

	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

type completion struct {
	key    string
	digest identity.Digest
}

// Complete records a completion. One that repeats a key and payload from another place
// leaves the place unknown.
func (tx *Tx) Complete(key string, c lifecycle.Completion) {
	if tx.completions == nil {
		tx.completions = map[completion]lifecycle.Completion{}
	}
	if earlier, found := tx.completions[completion{key, c.Digest}]; found && earlier.Place != c.Place {
		c.Place = 0
	}
	tx.completions[completion{key, c.Digest}] = c
}

func (tx *Tx) flushCompletions() {
	if tx.keyState.rewriting() {
		var keys []string
		for of := range tx.completions {
			keys = append(keys, of.key)
		}
		tx.rewriteKeys(completionsTable, "business_key", tx.oldKeyForms(keys))
	}
	rows := make([]any, 0, 6*len(tx.completions))
	for of, c := range tx.completions {
		key := tx.storedKey(of.key)
		rows = append(rows, tx.Route.ID, []byte(key), tx.storedDigest(&c.Digest), keyHash(tx.Route.ID, key), int64(c.Time), int64(c.Place))
	}
	tx.insert("completions (route, business_key, digest, key_hash, time, place)", rows, `ON CONFLICT (route, business_key, digest)
		DO UPDATE SET time = excluded.time, place = CASE WHEN completions.place = excluded.place THEN excluded.place ELSE 0 END`)
}

// Completions returns the completions of each business key.
func (tx *Tx) Completions(keys []string) map[string][]lifecycle.Completion {
	found := map[string][]lifecycle.Completion{}
	// A route whose consumers do not confirm has none at all.
	if len(keys) == 0 || len(keys) > 100 && !tx.row("SELECT time FROM completions WHERE route = ? LIMIT 1", args(tx.Route.ID), new(int64)) {
		return found
	}
	var stored, digest sql.RawBytes
	var c lifecycle.Completion
	tx.each("SELECT business_key, digest, time, place FROM "+tx.dialect.rowsByKeys("completions", "business_key"),
		args(tx.Route.ID, tx.keyForms(keys)), args(&stored, &digest, &c.Time, &c.Place), func() {
			key := tx.openKey(stored)
			c.Digest = tx.openDigest(digest)
			found[key] = append(found[key], c)
		})
	return found
}
