package store

// Occupants returns the letters, of any route, that have these ids. An import may
// keep an id that has none, after calling SkipIDs.
func (tx *Tx) Occupants(ids []int64) map[int64]*Letter {
	occupants := map[int64]*Letter{}
	for _, l := range tx.letters("WHERE id {in ints}", ids) {
		occupants[l.ID] = l
	}
	return occupants
}

// SkipIDs makes the ids that Create hands out from now on greater than id.
func (tx *Tx) SkipIDs(id int64) { tx.exec(tx.dialect.skipIDs, id) }
