package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

func TestBuiltinFrameworksAreValidDeclarations(t *testing.T) {
	table, err := os.ReadFile("../../../policy/frameworks/builtin.yaml")
	require.NoError(t, err)
	file := &source{name: "builtin.yaml", problems: &problems{}}
	declared := map[string]frameworks.Entry{}
	for _, entry := range file.parse(table).entries() {
		declared[entry.key] = readFramework(entry, frameworks.Entry{})
	}
	require.NoError(t, file.problems.err())
	samePattern := cmp.Comparer(func(a, b *regexp.Regexp) bool { return a == b || a != nil && b != nil && a.String() == b.String() })
	assert.Empty(t, cmp.Diff(frameworks.Builtin(), declared, samePattern))
}

func TestDeclaredKeysChangeABuiltinFramework(t *testing.T) {
	config, err := Parse([]byte(`
brokers: {main: {driver: rabbitmq, url: "amqp://127.0.0.1"}}
routes: {orders: {broker: main, source: orders.billing}}
frameworks:
  watermill:
    origin: {header: topic_poisoned, as: $value.billing}
    native_reason: []
`), "dlq.yaml", t.TempDir())
	require.NoError(t, err)
	got, _ := config.Routes["orders"].Frameworks.Read(&dlqv1.Message{Headers: []*dlqv1.Header{
		envelope.NewHeader("reason_poisoned", []byte("boom")),
		envelope.NewHeader("topic_poisoned", []byte("orders")),
		envelope.NewHeader("handler_poisoned", []byte("bill")),
	}})
	assert.Equal(t, "orders.billing", got.Origin.GetAddress())
	assert.Equal(t, "boom", got.Error.GetMessage())
	assert.Empty(t, got.NativeReason)
}

func TestMistakesInADeclaredFramework(t *testing.T) {
	for entry, want := range map[string]string{
		`{origin: q}`:                                       `frameworks.acme: needs when: the header that marks this framework's dead letters`,
		`{when: q}`:                                         `frameworks.acme: reads nothing and removes nothing; add a key such as origin, error_message or remove`,
		`{when: q, orign: q}`:                               `frameworks.acme.orign: unknown key; did you mean "origin"?`,
		`{when: q, origin: }`:                               `frameworks.acme.origin: has no value`,
		`{when: q, partition: p}`:                           `frameworks.acme: consumer, partition and position need origin`,
		`{when: q, attempts: a, retries: r}`:                `frameworks.acme: has both attempts and retries; keep one`,
		`{when: q, stack: s, malformed_types: E}`:           `frameworks.acme: malformed_types needs error_type`,
		`{when: "acme-*", origin: q}`:                       `frameworks.acme.when: must be a whole header name; only remove and always_remove take a *`,
		`{when: q, origin: {path: a}}`:                      `frameworks.acme.origin: needs header`,
		`{when: q, origin: {header: q, path: a..b}}`:        `frameworks.acme.origin.path: must be keys with dots between them, such as error.message`,
		`{when: q, origin: {header: q, match: "("}}`:        `frameworks.acme.origin.match: is not a valid RE2 pattern: missing closing )`,
		`{when: q, origin: {header: q, format: hex}}`:       `frameworks.acme.origin.format: must be one of: text, number, int8, int32, int64, unix_ms, base64, url`,
		`{when: q, attempts: {header: n, add: one}}`:        `frameworks.acme.attempts.add: must be a whole number, such as 1 or -1`,
		`{when: q, remove: "*"}`:                            `frameworks.acme.remove: would remove every header; write a prefix before the *`,
		`{when: q, remove: [a, "a*b"]}`:                     `frameworks.acme.remove[1]: can have a * only at its end`,
		`{when: q, remove: {header: "a*", path: b}}`:        `frameworks.acme.remove: a path needs a whole header name, with no *`,
		`{when: q, reasons: [{when: q, reason: TIMEOUTS}]}`: `frameworks.acme.reasons[0].reason: unknown reason; did you mean "TIMEOUT"?`,
	} {
		_, err := Parse([]byte("frameworks:\n  acme: "+entry), "dlq.yaml", t.TempDir())
		assert.EqualError(t, err, "dlq.yaml:2: "+want, entry)
	}
}
