package healthy

import (
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// rareCopies is how often one message can be in a sample: once published, and once screened.
const rareCopies = 2

// suspects are messages that passed, and may have failed since. A wrong answer here only
// blurs a statistic, so less proof will do than for merging letters.
type suspects struct {
	all      []*suspect
	byDigest map[identity.Digest][]*suspect
	byPlace  map[clue][]*suspect
	byKey    map[clue][]*suspect
	// keyOf is costly, and is called only for the payloads that some letter has.
	keyOf func(*dlqv1.Message) string
	keyed map[identity.Digest]bool
}

type suspect struct {
	message  *dlqv1.Message
	position int64
	key      string
	failed   bool
}

// clue is a payload with a place in the source, or with a key.
type clue struct {
	digest   identity.Digest
	position int64
	key      string
}

func newSuspects(messages []*dlqv1.Message, keyOf func(*dlqv1.Message) string) *suspects {
	s := &suspects{
		byDigest: map[identity.Digest][]*suspect{}, byPlace: map[clue][]*suspect{}, byKey: map[clue][]*suspect{},
		keyOf: keyOf, keyed: map[identity.Digest]bool{},
	}
	seen := map[clue]bool{}
	for _, m := range messages {
		digest := identity.DigestOf(envelope.Body(m))
		name := clue{digest: digest, key: string(envelope.ID(m))}
		if name.key == "" {
			name.key = identity.OfOrigin(m.GetOrigin())
		}
		if name.key != "" && seen[name] {
			continue
		}
		seen[name] = true
		added := &suspect{message: m, position: identity.Position(m.GetOrigin())}
		s.all, s.byDigest[digest] = append(s.all, added), append(s.byDigest[digest], added)
		if place := (clue{digest: digest, position: added.position}); added.position != 0 {
			s.byPlace[place] = append(s.byPlace[place], added)
		}
	}
	return s
}

func (s *suspects) digests() []identity.Digest { return slices.Collect(maps.Keys(s.byDigest)) }

// strike marks the message that a letter is. It goes by their places if both have one, or
// else by their keys. With neither, the payload decides if few messages have it.
func (s *suspects) strike(l *store.Letter) {
	s.readKeys(l.Digest)
	for _, m := range s.byPlace[clue{digest: l.Digest, position: l.Position}] {
		m.failed = true
	}
	candidates := s.byDigest[l.Digest]
	if len(candidates) > rareCopies {
		candidates = s.byKey[clue{digest: l.Digest, key: l.BusinessKey}]
	}
	for _, m := range candidates {
		bothPlaced, bothKeyed := m.position != 0 && l.Position != 0, m.key != "" && l.BusinessKey != ""
		if !bothPlaced && (!bothKeyed || m.key == l.BusinessKey) {
			m.failed = true
		}
	}
}

func (s *suspects) readKeys(digest identity.Digest) {
	if s.keyed[digest] {
		return
	}
	s.keyed[digest] = true
	for _, m := range s.byDigest[digest] {
		m.key = identity.Key(s.keyOf(m.message))
		if name := (clue{digest: digest, key: m.key}); m.key != "" {
			s.byKey[name] = append(s.byKey[name], m)
		}
	}
}

func (s *suspects) remaining() (messages []*dlqv1.Message) {
	for _, m := range s.all {
		if !m.failed {
			messages = append(messages, m.message)
		}
	}
	return messages
}
