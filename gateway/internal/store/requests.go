package store

// Request is how far a change of many letters has come. It is kept with the change's audit entry.
type Request struct {
	// Entry is the id of that entry. It is zero until a letter has changed.
	Entry    int64
	Letters  int64
	Finished bool
}

// Request returns the progress of the request with this key.
func (tx *Tx) Request(key []byte) (r Request) {
	tx.row("SELECT id, letters, finished FROM audit WHERE request_key {in keys} AND request_key IS NOT NULL AND route + 0 = ?",
		args(tx.keyForms([]string{string(key)}), tx.Route.ID), &r.Entry, &r.Letters, &r.Finished)
	return r
}

// SaveRequest ties an audit entry to the key of its request.
func (tx *Tx) SaveRequest(key []byte, entry int64, finished bool) {
	tx.exec("UPDATE audit SET request_key = ?, finished = ? WHERE id = ?", nullKey(tx.storedKey(string(key))), finished, entry)
}
