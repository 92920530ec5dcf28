package platform_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/tests/testbed/bucketbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	encrypted      = dlqv1.EncryptionState_ENCRYPTION_STATE_ENCRYPTED
	waitingForKeys = dlqv1.EncryptionState_ENCRYPTION_STATE_WAITING
)

var (
	firstKey  = base64.StdEncoding.EncodeToString(bytes.Repeat([]byte("1"), 32))
	secondKey = base64.StdEncoding.EncodeToString(bytes.Repeat([]byte("2"), 32))
)

// secrets are a customer's values, the error's type, the keys, and the digest that would confirm a guess of a body.
func (c customer) secrets() []string {
	digest := identity.DigestOf([]byte(c.body(0)))
	return append(c.values(), "Declined", string(digest[:]), firstKey, secondKey)
}

func (v *vault) leaks(c customer) []string {
	places := v.places()
	delete(places, "the file dlq.yaml")
	return holders(places, c.secrets()...)
}

func (v *vault) encryption() *dlqv1.GetEncryptionResponse {
	return must(v.Platform.GetEncryption(v.t.Context(), &dlqv1.GetEncryptionRequest{}))(v.t)
}

func (v *vault) awaitEncrypted(keys int) *dlqv1.GetEncryptionResponse {
	v.t.Helper()
	return gatewaybed.Await(v.t, "all data to use the first key", v.encryption,
		func(e *dlqv1.GetEncryptionResponse) bool {
			return e.GetState() == encrypted && len(e.GetKeys()) == keys
		})
}

func (v *vault) restartWith(keys ...string) {
	v.WriteFile("dlq.yaml", v.expand(v.t, v.config(keys...)))
	v.Restart()
}

func (v *vault) exported() *dlqv1.ExportLettersResponse {
	return must(v.Letters.ExportLetters(v.t.Context(), &dlqv1.ExportLettersRequest{Route: "-", PageSize: 1000}))(v.t)
}

func TestAnEncryptedStoreHoldsNoPlantedValue(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		v := startVault(t, store, firstKey)
		require.Equal(t, encrypted, v.encryption().GetState())
		replays := append(v.plant(zoe), v.plant(other)...)
		require.Len(t, v.bucket.Keys(), 2)
		require.Empty(t, v.leaks(zoe))

		for _, filter := range []*dlqv1.Filter{{Contains: &zoe.email}, {Where: new(fmt.Sprintf("payload.name == %q", zoe.name))}} {
			require.Len(t, v.AllLetters(t, "orders", filter), plantedLetters-1)
		}
		groups := must(v.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: "orders", Filter: &dlqv1.Filter{ErrorType: new("Declined"), Contains: &zoe.email}}))(t)
		require.Equal(t, "no credit for "+zoe.name, groups.GetGroups()[0].GetPattern())
		require.Equal(t, "asked by "+zoe.name, v.Replay(t, replays[0]).GetNote())
		require.Contains(t, v.cli("export"), strings.Repeat(".", 5000))
		v.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: []string{"2"}}})
		require.Equal(t, []string{zoe.body(5000)}, v.take("orders", 1))

		require.EqualValues(t, plantedLetters, v.erase("-", &dlqv1.Filter{Contains: &zoe.account}, "").GetCount())
		require.Empty(t, holders(v.responses(replays), zoe.values()...))
		require.Empty(t, v.leaks(other))
	})
}

func TestEncryptionIsTurnedOnAndRotatedWhileTheGatewayRuns(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		v := startVault(t, store)
		require.Contains(t, v.cli("encryption"), "Encryption: off")
		v.plant(zoe)
		repeated := v.failure("orders", zoe, "repeated", 0)
		id := v.report("orders", repeated)
		before := v.exported()
		require.NotEmpty(t, v.leaks(zoe))

		v.reload(v.config(firstKey))
		v.awaitEncrypted(1)
		require.Empty(t, v.leaks(zoe))
		require.Equal(t, id, v.report("orders", repeated))

		// While a body cannot be read, the old key is still needed.
		object := v.bucket.Keys()[0]
		v.bucket.FailKey(object, bucketbed.Forbidden)
		v.reload(v.config(secondKey, firstKey))
		heldUp := gatewaybed.Await(t, "the rewriting to be held up", v.encryption,
			func(e *dlqv1.GetEncryptionResponse) bool {
				return strings.Contains(e.GetDetail(), "the body of letter 2 cannot be read")
			})
		code, shown, _ := v.run("encryption", "--exit-code")
		require.Equal(t, 3, code)
		require.Contains(t, shown, "rewriting, 90% done")
		require.Contains(t, shown, heldUp.GetKeys()[1].GetId()+"  still needed")
		v.reload(v.config(secondKey))
		v.awaitOutput("the store needs the key with id " + heldUp.GetKeys()[1].GetId())
		v.bucket.FailKey(object, bucketbed.Fault{})
		require.False(t, v.awaitEncrypted(2).GetKeys()[1].GetNeeded())
		require.NotContains(t, v.bucket.Keys(), object)

		v.Stop()
		for _, wrong := range [][]string{nil, {firstKey}} {
			code, _, problems := v.run("serve", "--config", v.WriteFile("dlq.yaml", v.expand(t, v.config(wrong...))), "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0")
			require.NotZero(t, code)
			require.Contains(t, problems, "an encryption key is missing: the store needs the key with id "+heldUp.GetKeys()[0].GetId())
		}
		v.restartWith(secondKey)
		after := v.exported()
		require.True(t, proto.Equal(before, after), "before: %v\nafter: %v", before, after)
		require.Equal(t, id, v.report("orders", repeated))
		require.Len(t, v.auditEntries("encryption.finish"), 4, "two changes on two routes")
		v.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: []string{"2"}}})
		require.Equal(t, []string{zoe.body(5000)}, v.take("orders", 1))
	})
}

func TestReplicasChangeKeysOneAtATime(t *testing.T) {
	t.Parallel()
	a := startVault(t, pgbed.Start(t).NewDatabase(t))
	b := a.replica()
	var bodies []string
	// Each replica must read what the other wrote, and know its repeats.
	exchange := func() {
		t.Helper()
		for _, pair := range [][2]*vault{{a, b}, {b, a}} {
			padding := 5000*(len(bodies)%2) + len(bodies)
			failure := a.failure("hidden", zoe, "key", padding)
			ids := pair[0].report("hidden", failure)
			require.Equal(t, ids, pair[1].report("hidden", failure))
			require.Equal(t, zoe.body(padding), string(must(pair[1].Letters.GetPayload(t.Context(), &dlqv1.GetPayloadRequest{Id: ids[0]}))(t).GetData()))
			bodies = append(bodies, zoe.body(padding))
		}
	}
	for _, keys := range [][]string{{firstKey}, {secondKey, firstKey}} {
		a.restartWith(keys...)
		exchange()
		require.Equal(t, []dlqv1.EncryptionState{waitingForKeys, waitingForKeys}, []dlqv1.EncryptionState{a.encryption().GetState(), b.encryption().GetState()})
		b.restartWith(keys...)
		exchange()
		a.awaitEncrypted(len(keys))
	}
	b.Stop()
	a.restartWith(secondKey)
	require.Empty(t, a.leaks(zoe))
	require.Equal(t, slices.Sorted(slices.Values(bodies)), slices.Sorted(slices.Values(a.replayed("hidden"))))
}

func TestABadKeyIsRefusedWithoutBeingShown(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	for keys, problem := range map[string]string{
		"[c2hvcnQta2V5]":                      "has 9 bytes, not 32; make a key with: openssl rand -base64 32",
		"[c2hvcnQta2V5!]":                     "is not base64",
		"[" + firstKey + "," + firstKey + "]": "is in the list twice",
		"[]":                                  "needs 1 to 8 keys",
		`["${DLQ_NO_SUCH_KEY}"]`:              "DLQ_NO_SUCH_KEY is not set",
	} {
		code, out, problems := s.run("config", "check", s.WriteFile("bad.yaml", "encryption: {keys: "+keys+"}"))
		require.NotZero(t, code)
		require.Contains(t, problems, problem)
		require.Empty(t, holders(map[string][]byte{"the output": []byte(out + problems)}, "c2hvcnQta2V5", firstKey))
	}
}
