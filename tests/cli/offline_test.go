package cli_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// offlineShell has a dlq.yaml whose broker is down.
func offlineShell(t *testing.T) (s shell, config string) {
	s = newShell(t)
	config = fmt.Sprintf(`brokers:
  main: {driver: nats, url: "nats://127.0.0.1:%d"}
routes:
  notes: {broker: main, source: NOTES/reader}
  orders:
    broker: main
    source: ORDERS/billing
    schema: {json: order.json}
    idempotency_key: payload.order_id
    rules:
      - {when: 'error.type == "DiscountNotFound"', reason: missing_entity}
`, testbed.FreePort(t))
	s.write("order.json", orderSchema)
	s.write("dlq.yaml", config)
	return s, config
}

func TestConfigCheck(t *testing.T) {
	t.Parallel()
	s, config := offlineShell(t)
	assert.Equal(t, "dlq.yaml is valid: 1 broker, 2 routes.\n", s.ok("config", "check", "dlq.yaml"))
	for want, change := range map[string][2]string{
		`bad.yaml:8: routes.orders.shema: unknown key; did you mean "schema"?`: {"schema:", "shema:"},
		"bad.yaml:8":                       {"order.json", "absent.json"},
		"bad.yaml:11":                      {"==", "==="},
		"bad.yaml:2":                       {"driver: nats", "driver: natz"},
		"bad.yaml:2: brokers.main.pasword": {"driver: nats", "driver: nats, pasword: hunter2"},
		"bad.yaml:4":                       {"NOTES/reader", "a/b/c"},
	} {
		stderr := s.fails(failed, "config", "check", s.write("bad.yaml", strings.Replace(config, change[0], change[1], 1)))
		assert.Contains(t, stderr, want)
		assert.NotContains(t, stderr, "hunter2")
	}
}

func TestClassify(t *testing.T) {
	t.Parallel()
	s, _ := offlineShell(t)
	const valid = `{"order_id":42,"currency":"EUR"}`
	classify := []string{"classify", "payload.json", "--config", "dlq.yaml", "--route", "orders"}
	for _, c := range []struct {
		payload, flags, want string
	}{
		{`{"order_id":"x","currency":"EUR"}`, "--reason timeout", `Valid +false\nReason +schema_violation, permanent\nAction +dead_lettered\n(?s:.*)/order_id`},
		{`{"order_id":`, "", `malformed_payload, permanent`},
		{valid, "--error-type DiscountNotFound", `Valid +true\nReason +missing_entity, permanent\n.*\nWhy +\S`},
		{valid, "--reason timeout --attempt 1", `timeout, transient\nAction +retry_inline\n(?s:.*)Idempotency key +42`},
	} {
		s.write("payload.json", c.payload)
		assert.Regexp(t, c.want, s.ok(append(classify, strings.Fields(c.flags)...)...))
	}
	var result struct {
		Valid  bool
		Reason string
	}
	require.NoError(t, json.Unmarshal([]byte(s.ok(append(classify, "-o", "json")...)), &result))
	assert.True(t, result.Valid)
	assert.Equal(t, "REASON_HANDLER_ERROR", result.Reason)

	assert.Contains(t, s.fails(usage, "classify", "payload.json", "-c", "dlq.yaml"), "--route")
	assert.Contains(t, s.fails(failed, "classify", "payload.json", "-c", "dlq.yaml", "-r", "order"), "notes, orders")
	assert.Regexp(t, `Route +default\nValid +false`, s.withInput("{").ok("classify"))
	assert.NoDirExists(t, filepath.Join(s.dir, "dlq-data"))
}

func TestDiscoverThenCheck(t *testing.T) {
	t.Parallel()
	bed, s := natsbed.New(t), newShell(t)
	safe := bed.NewSource(t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.Name = "Safe${X}" }})
	bed.NewSource(t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.Name = "SAFE#X#" }})
	bed.NewSource(t, natsbed.Spec{
		Stream:   func(c *jetstream.StreamConfig) { c.Name = "LOSSY" },
		Consumer: func(c *jetstream.ConsumerConfig) { c.AckPolicy = jetstream.AckAllPolicy },
	})
	safe.Send(t, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: "waiting"}})
	s.write("dlq.yaml", fmt.Sprintf("brokers: {main: {driver: nats, url: %q}}\ninclude: ['routes*.yaml']\n", bed.URL()))

	routes := s.ok("discover", "--config", "dlq.yaml")
	assert.Equal(t, 3, strings.Count(routes, "capture: {paused: true}"), routes)
	assert.Equal(t, routes, strings.ReplaceAll(s.ok("discover", "--nats", strings.TrimPrefix(bed.URL(), "nats://")), "broker: embedded", "broker: main"))
	assert.Contains(t, s.ok("discover", "--nats", bed.URL()), "source: LOSSY/billing")
	s.write("routes.yaml", routes)
	assert.Contains(t, s.ok("config", "check", "dlq.yaml"), "3 routes")

	assert.NotContains(t, s.ok("check", "-c", "dlq.yaml", "safe-x-billing", "safe-x-billing-2"), "DANGER")
	s.fails(attention, "check", "-c", "dlq.yaml", "safe-x-billing", "--strict")
	stdout, stderr := s.exits(attention, "check", "-c", "dlq.yaml")
	assert.Regexp(t, `lossy-billing: DANGER acks-not-explicit\n  .*\n  Fix: `, stdout)
	assert.Contains(t, stderr, "1 danger,")
	stdout, _ = s.exits(attention, "check", "-c", "dlq.yaml", "-o", "json")
	assert.Equal(t, "lossy-billing", decode[*dlqv1.CheckRouteResponse](t, stdout).GetFindings()[0].GetRoute())

	info, err := safe.Consumer.Info(t.Context())
	require.NoError(t, err)
	assert.Zero(t, info.Delivered.Consumer, "nothing is consumed")
}

func TestABrokerThatIsDownIsNotCalledHealthy(t *testing.T) {
	t.Parallel()
	s, _ := offlineShell(t)
	stdout, stderr := s.exits(attention, "check", "-c", "dlq.yaml", "--strict")
	assert.Contains(t, stdout, "orders: UNKNOWN")
	assert.Contains(t, stderr, "2 settings not read")
	assert.Contains(t, s.fails(failed, "discover", "main", "-c", "dlq.yaml"), "main")
}

func TestCheckThroughAGateway(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("check")
	require.NoError(t, w.notes.Stream.DeleteConsumer(t.Context(), "billing"))
	stdout, _ := w.exits(attention, "check")
	assert.Contains(t, stdout, "notes: DANGER source-not-found")
}

func TestBackupOfARunningStore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 3, timeout)
	config := filepath.Join(w.gateway.Dir, "dlq.yaml")
	w.ok("backup", "copy.db", "--config", config)
	w.fail("orders", 1, timeout)
	w.fails(failed, "backup", "copy.db", "--config", config)
	w.fails(failed, "backup", "empty.db", "--data", "absent")
	assert.NoFileExists(t, filepath.Join(w.dir, "empty.db"))

	restored := newWorldWith(t, gatewaybed.Options{Config: "store: sqlite:" + filepath.Join(w.dir, "copy.db")})
	assert.EqualValues(t, 3, restored.counts("orders").GetDead())
}
