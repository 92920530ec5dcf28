package store

import (
	"database/sql"

	"github.com/dlq-gateway/dlq/gateway/internal/identity"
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
	rows := make([]any, 0, 4*len(tx.completions))
	for c, time := range tx.completions {
		rows = append(rows, tx.Route.ID, []byte(c.key), c.digest[:], int64(time))
	}
	tx.insert("completions (route, business_key, digest, time)", rows,
		"ON CONFLICT (route, business_key, digest) DO UPDATE SET time = excluded.time")
}

// Completions returns the completions of each business key.
func (tx *Tx) Completions(keys []string) map[string][]Completion {
	found := map[string][]Completion{}
	if len(keys) == 0 {
		return found
	}
	var key string
	var digest sql.RawBytes
	var c Completion
	tx.each("SELECT business_key, digest, time FROM completions WHERE route = ? AND business_key {in keys}",
		args(tx.Route.ID, keyList(keys)), args(&key, &digest, &c.Time), func() {
			copy(c.Digest[:], digest)
			found[key] = append(found[key], c)
		})
	return found
}

// SharedKeys returns those business keys that more than one letter has.
func (tx *Tx) SharedKeys(keys []string) (shared []string) {
	if len(keys) == 0 {
		return nil
	}
	var key string
	tx.each(`SELECT business_key FROM letters WHERE route = ? AND business_key {in keys}
		GROUP BY business_key HAVING count(*) > 1`, args(tx.Route.ID, keyList(keys)), args(&key),
		func() { shared = append(shared, key) })
	return shared
}

// Outstanding returns the letters with these business keys that were sent and
// have neither come back nor been completed.
func (tx *Tx) Outstanding(keys []string) []*Letter {
	if len(keys) == 0 {
		return nil
	}
	return tx.track(tx.letters("WHERE route = ? AND business_key {in keys} AND (state + 0 BETWEEN 4 AND 6 OR flags & ? > 0)",
		tx.Route.ID, keyList(keys), int64(Unsettled)))
}

// Twins returns the letters that have one of the business keys and one of the digests.
func (tx *Tx) Twins(keys []string, digests []identity.Digest) []*Letter {
	if len(keys) == 0 {
		return nil
	}
	// Most keys are new, which the index alone can tell.
	var one int64
	if !tx.row("SELECT 1 FROM letters WHERE route = ? AND business_key {in keys} LIMIT 1", args(tx.Route.ID, keyList(keys)), &one) {
		return nil
	}
	payloads := make(keyList, len(digests))
	for i, digest := range digests {
		payloads[i] = string(digest[:])
	}
	return tx.track(tx.letters(`WHERE id IN (SELECT max(id) FROM letters
		WHERE route = ? AND business_key {in keys} AND digest {in keys} GROUP BY business_key, digest)`,
		tx.Route.ID, keyList(keys), payloads))
}
