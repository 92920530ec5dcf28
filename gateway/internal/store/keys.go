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
	// A route whose consumers do not confirm has none at all.
	if len(keys) == 0 || len(keys) > 100 && !tx.row("SELECT time FROM completions WHERE route = ? LIMIT 1", args(tx.Route.ID), new(int64)) {
		return found
	}
	var key string
	var digest sql.RawBytes
	var c Completion
	tx.each("SELECT business_key, digest, time {from} completions {by route and} business_key {among keys}",
		args(tx.Route.ID, keyList(keys)), args(&key, &digest, &c.Time), func() {
			copy(c.Digest[:], digest)
			found[key] = append(found[key], c)
		})
	return found
}

// taken returns those of the business keys that a stored letter has.
func (tx *Tx) taken(keys []string) (taken keyList) {
	if tx.takenKeys == nil {
		tx.takenKeys = make(map[string]bool, len(keys))
	}
	var unasked keyList
	for _, key := range keys {
		if _, asked := tx.takenKeys[key]; !asked {
			tx.takenKeys[key], unasked = false, append(unasked, key)
		}
	}
	if len(unasked) > 0 {
		var key string
		tx.each("SELECT k.value FROM {keys} k WHERE (SELECT 1 FROM letters WHERE route + 0 = ? AND business_key = k.value LIMIT 1) = 1",
			args(unasked, tx.Route.ID), args(&key), func() { tx.takenKeys[key] = true })
	}
	for _, key := range keys {
		if tx.takenKeys[key] {
			taken = append(taken, key)
		}
	}
	return taken
}

// flagSharedKeys sets SharesKey where new letters call for it. Most keys are never
// shared, and a claim then need not look for duplicates.
func (tx *Tx) flagSharedKeys() {
	var keys []string
	var firsts map[string]*Letter
	for _, l := range tx.tracked {
		if l.content == nil || l.BusinessKey == "" {
			continue
		}
		if firsts == nil {
			firsts = make(map[string]*Letter, len(tx.tracked))
		}
		if first := firsts[l.BusinessKey]; first != nil {
			first.Flags, l.Flags = first.Flags|SharesKey, l.Flags|SharesKey
		} else {
			firsts[l.BusinessKey], keys = l, append(keys, l.BusinessKey)
		}
	}
	if taken := tx.taken(keys); len(taken) > 0 {
		// If a key has several stored letters, all of them are flagged already.
		for _, l := range tx.track(tx.letters(`WHERE id IN (SELECT (SELECT id FROM letters
			WHERE route + 0 = ? AND business_key = k.value LIMIT 1) FROM {keys} k)`, tx.Route.ID, taken)) {
			l.Flags |= SharesKey
			firsts[l.BusinessKey].Flags |= SharesKey
		}
	}
}

// Outstanding returns the letters with these business keys that were sent and
// have neither come back nor been completed.
func (tx *Tx) Outstanding(keys []string) []*Letter {
	if len(keys) == 0 {
		return nil
	}
	return tx.track(tx.letters("WHERE route + 0 = ? AND business_key {in keys} AND (state + 0 BETWEEN 4 AND 6 OR flags & ? > 0)",
		tx.Route.ID, keyList(keys), int64(Unsettled)))
}

// Twins returns the letters that have one of the business keys and one of the digests.
func (tx *Tx) Twins(keys []string, digests []identity.Digest) []*Letter {
	taken := tx.taken(keys)
	if len(taken) == 0 {
		return nil
	}
	payloads := make(keyList, len(digests))
	for i, digest := range digests {
		payloads[i] = string(digest[:])
	}
	return tx.track(tx.letters(`WHERE id IN (SELECT max(id) FROM letters
		WHERE route + 0 = ? AND business_key {in keys} AND digest {in keys} GROUP BY business_key, digest)`,
		tx.Route.ID, taken, payloads))
}
