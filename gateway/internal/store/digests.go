package store

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/policy/identity"
)

// EachWithDigest visits a route's letters, in any state, that have one of some payloads. No
// index has digests, so the database looks at every letter of the route.
func (s *Store) EachWithDigest(ctx context.Context, route int64, digests []identity.Digest, visit func(*Letter)) error {
	const batch = 1000
	if len(digests) == 0 {
		return nil
	}
	r := s.reader(ctx)
	for ids := range slices.Chunk(r.ints("SELECT id FROM letters WHERE route = ? AND digest {in keys}", route, r.digestForms(digests...)), batch) {
		for _, l := range r.letters("WHERE id {in ints}", ids) {
			visit(l)
		}
	}
	return r.err
}
