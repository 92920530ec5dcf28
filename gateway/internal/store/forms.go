package store

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
)

// form is how a column is sealed. Each is the work of one function in sealing.go.
type form int

const (
	bytesForm form = iota
	textForm
	keyForm
	digestForm
	proofForm
	lookupForm
)

// open returns the plain value, and the key that it was sealed with.
func (f form) open(ring seal.Ring, stored []byte) ([]byte, *seal.Key) {
	switch f {
	case textForm:
		plain, key := ring.OpenText(string(stored))
		return []byte(plain), key
	case digestForm:
		return ring.OpenDigest(stored)
	case proofForm:
		return unsealProof(ring, stored)
	case lookupForm:
		return unsealLookup(ring, stored)
	}
	return ring.Open(stored)
}

func (f form) seal(key *seal.Key, plain []byte) []byte {
	switch f {
	case textForm:
		return []byte(key.SealText(string(plain)))
	case keyForm:
		return key.SealFixed(plain)
	case digestForm:
		if len(plain) != seal.DigestSize {
			// It is damaged, and stays so.
			return plain
		}
		return key.SealDigest(plain)
	case proofForm:
		return sealProof(key, plain)
	case lookupForm:
		return sealLookup(key, plain)
	}
	return key.Seal(plain)
}

// sealedColumn is one column of a privateTable.
type sealedColumn struct {
	name string
	form form
	// message is the type that a column of bytesForm holds, or nil.
	message proto.Message
}

func (t privateTable) columns() (columns []sealedColumn) {
	for _, name := range t.texts {
		columns = append(columns, sealedColumn{name: name, form: textForm})
	}
	for _, name := range slices.Sorted(maps.Keys(t.messages)) {
		columns = append(columns, sealedColumn{name: name, form: bytesForm, message: t.messages[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(t.lookups)) {
		columns = append(columns, sealedColumn{name: name, form: t.lookups[name]})
	}
	return columns
}
