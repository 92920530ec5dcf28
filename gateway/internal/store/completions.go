package store

import (
	"database/sql"

	"github.com/dlq-gateway/dlq/policy/identity"
)

type completion struct {
	key    string
	digest identity.Digest
}

// Completion says that a consumer handled a business key with this payload.
type Completion struct {
	Digest identity.Digest
	Time   Instant
}

// Complete records a completion.
func (tx *Tx) Complete(key string, c Completion) {
	if tx.completions == nil {
		tx.completions = map[completion]Instant{}
	}
	tx.completions[completion{key, c.Digest}] = c.Time
}

func (tx *Tx) flushCompletions() {
	rows := make([]any, 0, 5*len(tx.completions))
	for c, time := range tx.completions {
		rows = append(rows, tx.Route.ID, []byte(c.key), c.digest[:], keyHash(tx.Route.ID, c.key), int64(time))
	}
	tx.insert("completions (route, business_key, digest, key_hash, time)", rows,
		"ON CONFLICT (route, business_key, digest) DO UPDATE SET time = excluded.time")
}

// Completions returns the completions of each business key.
func (tx *Tx) Completions(keys []string) map[string][]Completion {
	found := map[string][]Completion{}
	// A route whose consumers do not confirm has none at all.
	if len(keys) == 0 || len(keys) > 100 && !tx.row("SELECT time FROM completions WHERE route = ? LIMIT 1", args(tx.Route.ID), new(int64)) {
		return found
	}
	var key string
	var digest sql.RawBytes
	var c Completion
	tx.each("SELECT business_key, digest, time FROM "+tx.dialect.rowsByKeys("completions", "business_key"),
		args(tx.Route.ID, keyList(keys)), args(&key, &digest, &c.Time), func() {
			copy(c.Digest[:], digest)
			found[key] = append(found[key], c)
		})
	return found
}
