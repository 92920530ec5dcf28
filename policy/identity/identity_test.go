package identity_test

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

func header(name, value string) *dlqv1.Header { return envelope.NewHeader(name, []byte(value)) }

// Existing stores hold these values, so a change here needs a migration. Each
// digest is the start of what sha256sum prints.
func TestStoredFormats(t *testing.T) {
	raw := func(digits string) string {
		data, err := hex.DecodeString(digits)
		require.NoError(t, err)
		return string(data)
	}
	digest := func(body []byte) string { d := identity.DigestOf(body); return string(d[:]) }
	abc, abcSum := identity.DigestOf([]byte("abc")), raw("ba7816bf8f01cfea414140de5dae2223")
	long, shortened := strings.Repeat("k", 64), strings.Repeat("k", 48)+raw("2519b49bcf69feac270ac3c8631539e8")
	origin := &dlqv1.Origin{Address: "orders.created", Partition: proto.Int32(258), Position: "1187", Incarnation: "first"}
	proof, bareProof := identity.ProofOf(abc, origin), identity.ProofOf(abc, nil)
	marker := identity.Marker{Store: "a1b2", Letter: 1187, Send: 37}

	page := func(lookup string) string {
		name, slot := identity.PageOf(lookup)
		return name.String() + " " + hex.EncodeToString([]byte{slot})
	}
	for _, tt := range []struct{ name, got, want string }{
		{"digest", digest([]byte("abc")), abcSum},
		{"digest of an empty body", digest([]byte{}), raw("e3b0c44298fc1c149afbf4c8996fb924")},
		{"digest of a null body", digest(nil), raw("00000000000000000000000000000001")},
		{"key of 63 bytes", identity.Key(long[:63]), long[:63]},
		{"key of 64 bytes", identity.Key(long), shortened},
		{"request", identity.OfRequest("req-1"), "rreq-1"},
		{"long request", identity.OfRequest(long), "r" + shortened},
		{"queue entry", identity.OfEntry("ORDERS_DLQ", []byte{0, 7}), "e" + raw("570168a8") + "\x00\x07"},
		{"import", identity.OfImport(42, 1700000000000000), "i42.1700000000000000"},
		{"payload", identity.OfPayload(abc), "p" + abcSum},
		{"anonymous", identity.OfAnonymous(abc), "a" + abcSum},
		{"content", identity.OfContent(abc, []*dlqv1.Header{header("tenant", "acme"), header("region", "eu")}),
			"c" + raw("1e813b00774d715569044f60ac0b01de")},
		{"origin", identity.OfOrigin(origin), "o\x00\x00\x01\x02\x041187"},
		{"origin with no position", identity.OfOrigin(&dlqv1.Origin{Address: "orders.created"}), ""},
		{"log", identity.Log(origin), "258/first"},
		{"log of no origin", identity.Log(nil), "0/"},
		{"proof", string(proof[:]), abcSum + raw("18d455b7") + raw("a7937b64")},
		{"proof with no origin", string(bareProof[:]), abcSum + raw("0000000000000000")},
		{"page of an origin", page(identity.OfOrigin(origin)), "o\x00\x00\x01\x02\x0411 87"},
		{"page of a NATS entry", page("eQQQQkTTTTTTTT1234567\x08"), "eQQQQk1234567 08"},
		{"page of a Kafka entry", page("eQQQQ0123456789abcdefPPPP1234567\x08"), "eQQQQ0123456789abcdefPPPP1234567 08"},
		{"page of a request", page("rreq-1234567"), " 00"},
		{"marker", marker.String(), "1.a1b2.1187.37"},
		{"dedup id", marker.DedupID(1700000000000000), "dlq1-a1b2-wz-gqll7vatq8-11"},
	} {
		assert.Equal(t, tt.want, tt.got, tt.name)
	}
}

func TestPosition(t *testing.T) {
	for position, want := range map[string]int64{
		"0": 1, "1187": 1188, "4611686018427387903": 1 << 62,
		"": 0, "-1": 0, "4611686018427387904": 0, "7f3c-uuid": 0,
	} {
		assert.Equal(t, want, identity.Position(&dlqv1.Origin{Position: position}), "%q", position)
	}
}

func TestKeysAreBoundedAndStayDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := strings.Repeat("k", rapid.IntRange(0, 100).Draw(t, "shared"))
		a, b := prefix+rapid.String().Draw(t, "a"), prefix+rapid.String().Draw(t, "b")
		require.LessOrEqual(t, len(identity.Key(a)), 64)
		require.Equal(t, a == b, identity.Key(a) == identity.Key(b))
		if short := identity.Key(a); short != a {
			require.NotEqual(t, short, identity.Key(short), "a key that looks like a shortened one must not collide with it")
		}
	})
}

func TestOriginKeysSortByPartitionThenPosition(t *testing.T) {
	key := func(partition int32, position uint64) string {
		return identity.OfOrigin(&dlqv1.Origin{Partition: &partition, Position: strconv.FormatUint(position, 10)})
	}
	rapid.Check(t, func(t *rapid.T) {
		partitions := rapid.SliceOfN(rapid.SampledFrom([]int32{0, 1, 256}), 2, 2).Draw(t, "partitions")
		positions := rapid.SliceOfN(rapid.Uint64(), 2, 2).Draw(t, "positions")
		require.Equal(t, cmp.Or(cmp.Compare(partitions[0], partitions[1]), cmp.Compare(positions[0], positions[1])),
			strings.Compare(key(partitions[0], positions[0]), key(partitions[1], positions[1])))
	})
}

func TestContentKeyIgnoresOnlyTheOrderOfHeaders(t *testing.T) {
	of := func(headers ...*dlqv1.Header) string { return identity.OfContent(identity.DigestOf(nil), headers) }
	assert.Equal(t, of(header("a", "1"), header("b", "2")), of(header("b", "2"), header("a", "1")))
	assert.NotEqual(t, of(header("a", "1"), header("b", "2")), of(header("a", "2"), header("b", "1")))
	assert.NotEqual(t, of(header("ab", "c")), of(header("a", "bc")))
	assert.NotEqual(t, of(header("a", "1")), of(header("a", "1"), header("a", "1")))
}

func TestCovers(t *testing.T) {
	// An empty part is one that the sighting did not tell.
	proof := func(body, address, incarnation string) identity.Proof {
		var digest identity.Digest
		if body != "" {
			digest = identity.DigestOf([]byte(body))
		}
		return identity.ProofOf(digest, &dlqv1.Origin{Address: address, Incarnation: incarnation})
	}
	whole := proof("abc", "orders", "first")
	for _, tt := range []struct {
		name         string
		first, later identity.Proof
		want         bool
	}{
		{"the same", whole, whole, true},
		{"another payload", whole, proof("abd", "orders", "first"), false},
		{"another address", whole, proof("abc", "refunds", "first"), false},
		{"a source created again", whole, proof("abc", "orders", "second"), false},
		{"the later one tells less", whole, proof("abc", "", ""), true},
		{"the first one tells less", proof("abc", "", ""), whole, true},
		{"the later one lost its payload", whole, proof("", "orders", "first"), true},
		{"only the later one has the payload", proof("", "orders", "first"), whole, false},
	} {
		assert.Equal(t, tt.want, tt.first.Covers(tt.later), tt.name)
	}
}
