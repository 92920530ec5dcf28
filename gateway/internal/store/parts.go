package store

import (
	"context"
	"database/sql"

	"github.com/dlq-gateway/dlq/policy/identity"
)

// SavePart keeps a piece of a body that is being imported. Any replica can then finish the import.
func (tx *Tx) SavePart(digest identity.Digest, offset int64, data []byte) {
	tx.rewriteKeys(partsTable, "digest", tx.digestForms(digest))
	tx.insert("import_parts (route, digest, start, expire_time, data)",
		args(tx.Route.ID, tx.storedDigest(&digest), offset, int64(tx.Now.Add(uploadLife)), tx.seal(data)),
		"ON CONFLICT (route, digest, start) DO UPDATE SET expire_time = excluded.expire_time, data = excluded.data")
}

// ReadParts returns the start of a body, as far as its saved pieces leave no gap.
func (s *Store) ReadParts(ctx context.Context, route int64, digest identity.Digest) (body []byte, err error) {
	var offset int64
	var stored sql.RawBytes
	r := s.reader(ctx)
	r.each("SELECT start, data FROM import_parts WHERE route = ? AND digest {in keys} ORDER BY start", args(route, r.digestForms(digest)), args(&offset, &stored),
		func() {
			data := r.open(stored)
			if known := int64(len(body)) - offset; known >= 0 && known < int64(len(data)) {
				body = append(body, data[known:]...)
			}
		})
	return body, r.err
}

// DropParts deletes the pieces of a body.
func (tx *Tx) DropParts(digest identity.Digest) {
	tx.exec("DELETE FROM import_parts WHERE route = ? AND digest {in keys}", tx.Route.ID, tx.digestForms(digest))
}

// ForgetParts deletes the pieces of imports that were never finished.
func (tx *Tx) ForgetParts() {
	tx.exec("DELETE FROM import_parts WHERE route = ? AND expire_time < ?", tx.Route.ID, int64(tx.Now))
}
