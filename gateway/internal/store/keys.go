package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// The table letter_keys finds letters by their business keys. As an index of letters it
// would be written in random order, and PostgreSQL would write it again at each change of state.

const keyColumns = "letter_keys (key_hash, letter, route)"

// keyHash is what business keys are indexed by, and is stored. Its 48 bits make an
// index of random keys a third of the size. Two keys can share a hash, so a lookup
// by hash finds candidates. key is in its stored form.
func keyHash(route int64, key string) int64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(make([]byte, 0, 72), uint64(route)), key...))
	return int64(binary.BigEndian.Uint64(sum[:])) >> 16
}

func (tx *Tx) keyHashes(keys keyList) []int64 {
	hashes := make([]int64, len(keys))
	for i, key := range keys {
		hashes[i] = keyHash(tx.Route.ID, key)
	}
	return hashes
}

// indexKeys adds new letters to letter_keys, in the order of its pages.
func (tx *Tx) indexKeys(letters []*Letter) {
	type entry struct{ hash, letter int64 }
	entries := make([]entry, 0, len(letters))
	for _, l := range letters {
		if l.BusinessKey != "" {
			entries = append(entries, entry{l.keyHash, l.ID})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.hash, b.hash) })
	rows := make([]any, 0, 3*len(entries))
	for _, e := range entries {
		rows = append(rows, e.hash, e.letter, tx.Route.ID)
	}
	tx.insert(keyColumns, rows, "")
}

// unindexKeys takes stored letters out of letter_keys.
func (tx *Tx) unindexKeys(ids []int64) {
	tx.exec("DELETE FROM letter_keys WHERE (key_hash, letter) IN (SELECT key_hash, id FROM letters WHERE id {in ints})", ids)
}

// reindexKeys keeps letter_keys true while change gives stored letters new key hashes.
func (tx *Tx) reindexKeys(ids []int64, change func()) {
	tx.unindexKeys(ids)
	change()
	tx.exec("INSERT INTO "+keyColumns+" SELECT key_hash, id, route FROM letters WHERE id {in ints} AND key_hash IS NOT NULL", ids)
}

// holderOfHash is some letter of a route with the hash k.value.
const holderOfHash = "(SELECT letter FROM letter_keys WHERE key_hash = k.value AND route + 0 = ? LIMIT 1)"

// taken returns those of the key hashes that a stored letter of the route has.
func (tx *Tx) taken(hashes []int64) (taken []int64) {
	if tx.takenHashes == nil {
		tx.takenHashes = make(map[int64]bool, len(hashes))
	}
	var unasked []int64
	for _, hash := range hashes {
		if _, asked := tx.takenHashes[hash]; !asked {
			tx.takenHashes[hash], unasked = false, append(unasked, hash)
		}
	}
	if len(unasked) > 0 {
		slices.Sort(unasked)
		for _, hash := range tx.ints("SELECT k.value FROM {ints} k WHERE "+holderOfHash+" IS NOT NULL", unasked, tx.Route.ID) {
			tx.takenHashes[hash] = true
		}
	}
	for _, hash := range hashes {
		if tx.takenHashes[hash] {
			taken = append(taken, hash)
		}
	}
	return taken
}

// flagSharedKeys sets SharesKey where new letters call for it. Most keys are never
// shared, and a claim then need not look for duplicates.
func (tx *Tx) flagSharedKeys() {
	var hashes []int64
	var firsts map[int64]*Letter
	note := func(l *Letter, hash int64) {
		if first := firsts[hash]; first != nil {
			first.Flags, l.Flags = first.Flags|lifecycle.SharesKey, l.Flags|lifecycle.SharesKey
		} else {
			firsts[hash], hashes = l, append(hashes, hash)
		}
	}
	for _, l := range tx.tracked {
		if l.content == nil || l.BusinessKey == "" {
			continue
		}
		if firsts == nil {
			firsts = make(map[int64]*Letter, len(tx.tracked))
		}
		note(l, l.keyHash)
		for _, form := range tx.oldKeyForms([]string{l.BusinessKey}) {
			note(l, keyHash(l.Route, form))
		}
	}
	if taken := tx.taken(hashes); len(taken) > 0 {
		// If a hash has several stored letters, all of them are flagged already.
		for _, l := range tx.track(tx.letters("WHERE id IN (SELECT "+holderOfHash+" FROM {ints} k)", tx.Route.ID, taken)) {
			l.Flags |= lifecycle.SharesKey
		}
		for _, hash := range taken {
			firsts[hash].Flags |= lifecycle.SharesKey
		}
	}
}

// withKeys is the condition for a route's letters with some business keys. Its
// arguments are their hashes, the route and the keys.
const withKeys = "{has key hash} AND route + 0 = ? AND business_key {in keys}"

// Outstanding returns the letters with these business keys that were sent and
// have neither come back nor been completed.
func (tx *Tx) Outstanding(keys []string) []*Letter {
	if len(keys) == 0 {
		return nil
	}
	forms := tx.keyForms(keys)
	return tx.track(tx.letters("WHERE "+withKeys+" AND (state + 0 IN ({STATE_SENDING}, {STATE_IN_DOUBT}, {STATE_SENT}) OR flags & ? > 0)",
		tx.keyHashes(forms), tx.Route.ID, forms, int64(lifecycle.Unsettled)))
}

// Twins returns the letters that have one of the business keys and one of the digests.
func (tx *Tx) Twins(keys []string, digests []identity.Digest) []*Letter {
	forms := tx.keyForms(keys)
	taken := tx.taken(tx.keyHashes(forms))
	if len(taken) == 0 {
		return nil
	}
	return tx.track(tx.letters("WHERE id IN (SELECT max(id) FROM letters WHERE "+withKeys+" AND digest {in keys} GROUP BY business_key, digest) ORDER BY id + 0",
		taken, tx.Route.ID, forms, tx.digestForms(digests...)))
}
