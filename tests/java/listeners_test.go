package java

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

const (
	route = "orders"
	// springPatience allows for the start of Spring Boot on a starved machine.
	springPatience = 3 * testbed.StartTimeout
)

// outcome is what should become of one message of a typed listener.
type outcome struct {
	body  string
	calls int
	// reason is unspecified if the message leaves no letter.
	reason dlqv1.Reason
}

// order has spaces that Jackson would not write, so a letter that was serialized again would differ.
func order(id int, action string) string {
	return fmt.Sprintf(`{ "id" : %d,  "action" : %q }`, id, action)
}

// common are the outcomes on both brokers. The id of each order is its place.
func common() []outcome {
	return []outcome{
		{order(0, "fail"), 2, dlqv1.Reason_REASON_HANDLER_ERROR},
		{order(1, "nack"), 2, dlqv1.Reason_REASON_HANDLER_ERROR},
		{order(2, "forget"), 2, dlqv1.Reason_REASON_HANDLER_ERROR},
		{`{"id": "not a number"}`, 0, dlqv1.Reason_REASON_MALFORMED_PAYLOAD},
		{order(4, "ack"), 1, dlqv1.Reason_REASON_UNSPECIFIED},
	}
}

// existing is an application with typed listeners in manual mode. Its gateway needs mutual TLS, and lacks the route at first.
type existing struct {
	t       *testing.T
	queue   drivertest.Queue
	gateway *gatewaybed.Gateway
	config  string
	pki     testbed.PKI
}

func newExisting(t *testing.T, broker drivertest.Harness) *existing {
	e := &existing{t: t, queue: broker.NewQueue(t), pki: testbed.Certificates(t)}
	settings := broker.Settings()
	settings["driver"] = broker.Driver().Name
	encoded, err := json.Marshal(settings)
	require.NoError(t, err)
	e.config = fmt.Sprintf("brokers: {main: %s}\nroutes: {%%s: {broker: main, source: %s, confirms: true, retry: {inline: [1ms], delayed: []}}}",
		strings.ReplaceAll(string(encoded), "%", "%%"), e.queue.Route().Source)
	e.config += fmt.Sprintf("\nlisten: {tls: {cert: %q, key: %q, client_ca: %q}}", e.pki.ServerCert, e.pki.ServerKey, e.pki.CA)
	e.gateway = gatewaybed.Start(t, gatewaybed.Options{Config: fmt.Sprintf(e.config, "another"), TLS: e.pki.Client})
	return e
}

func (e *existing) awaitOutput(app *testbed.Process, text string, times int) {
	e.t.Helper()
	deadline := time.After(springPatience)
	for strings.Count(app.Output(), text) < times {
		select {
		case <-app.Done():
			e.t.Fatalf("the application ended before it said %q", text)
		case <-deadline:
			e.t.Fatalf("waited in vain for %q", text)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// run requires the outcomes, and returns the running application and its letters.
func (e *existing) run(classPath string, args []string, outcomes []outcome) (*testbed.Process, []*dlqv1.Letter) {
	t := e.t
	const bundle = "--spring.ssl.bundle.pem.gateway."
	app := testbed.StartProcess(t, testbed.Java(t, classPath, slices.Concat(args, []string{
		"--spring.profiles.active=typed", "--dlq.address=" + e.gateway.GRPCAddr, "--dlq.ssl-bundle=gateway", bundle + "truststore.certificate=file:" + e.pki.CA,
		bundle + "keystore.certificate=file:" + e.pki.ClientCert, bundle + "keystore.private-key=file:" + e.pki.ClientKey,
	})...))
	e.awaitOutput(app, "the gateway refuses the call", 3)
	require.NotContains(t, app.Output(), "bill ")
	e.gateway.Reload(fmt.Sprintf(e.config, route))
	e.awaitOutput(app, fmt.Sprintf("bill %d\n", len(outcomes)-1), outcomes[len(outcomes)-1].calls)

	var want, got []outcome
	for id, o := range outcomes {
		assert.Equal(t, o.calls, strings.Count(app.Output(), fmt.Sprintf("bill %d\n", id)), "calls for %s", o.body)
		if o.reason != dlqv1.Reason_REASON_UNSPECIFIED {
			want = append(want, outcome{body: o.body, reason: o.reason})
		}
	}
	letters := e.gateway.AllLetters(t, route, nil)
	for _, letter := range letters {
		got = append(got, outcome{body: string(envelope.Body(letter.GetMessage())), reason: letter.GetReason()})
	}
	require.Equal(t, want, got)
	require.Equal(t, "IllegalStateException", letters[0].GetError().GetType())
	require.Equal(t, "cannot bill", letters[0].GetError().GetMessage())
	return app, letters
}

// finish replays the first letter, which must reach the listener as an order and come back as the same letter.
func (e *existing) finish(app *testbed.Process, letters []*dlqv1.Letter) {
	e.gateway.StartReplay(e.t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Ids: []string{letters[0].GetId()}}})
	e.awaitOutput(app, "bill 0\n", 4)
	e.gateway.AwaitCounts(e.t, route, &dlqv1.Counts{Received: int64(len(letters)), Dead: int64(len(letters))})
	require.NoError(e.t, app.Signal(syscall.SIGTERM))
	require.ErrorContains(e.t, awaitExit(e.t, app), "143")
	gatewaybed.Await(e.t, "the broker to have nothing left", func() bool { return e.queue.Empty(e.t) }, func(empty bool) bool { return empty })
}

func TestAnExistingKafkaListenerGoesThroughTheGateway(t *testing.T) {
	testbed.Full(t)
	bed := kafkabed.New(t)
	tombstone := outcome{reason: dlqv1.Reason_REASON_SCHEMA_VIOLATION}
	const serializers, consumer = "org.springframework.kafka.support.serializer.", "--spring.kafka.consumer."
	run := func(t *testing.T, b boot, settings ...string) {
		classPath, e := shop(t, b, notKafka), newExisting(t, bed)
		topic, group, _ := strings.Cut(e.queue.Route().Source, "/")
		outcomes := append(common(), outcome{body: order(5, "filter")}, tombstone, outcome{body: order(7, "ack"), calls: 1})
		for _, o := range outcomes {
			record := &kgo.Record{Topic: topic}
			if o != tombstone {
				record.Key, record.Value = []byte{0xff}, []byte(o.body)
				record.Headers = []kgo.RecordHeader{{Key: "__TypeId__", Value: []byte("shop.Order")}}
			}
			bed.Produce(t, record)
		}
		app, letters := e.run(classPath, append([]string{
			"shop.kafka.KafkaShop", "--spring.kafka.bootstrap-servers=" + bed.Bootstrap(), "--source=" + topic, "--group=" + group,
			"--spring.kafka.listener.ack-mode=manual", consumer + "properties.spring.json.trusted.packages=shop", "--dlq.routes.orders=billing",
		}, settings...), outcomes)
		// The deserializers turn this key into other text, and remove the header.
		require.Equal(t, []byte{0xff}, envelope.Key(letters[0].GetMessage()))
		require.Equal(t, "shop.Order", envelope.Find(letters[0].GetMessage(), "__TypeId__").GetText())
		require.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_NULL, letters[len(letters)-1].GetPayloadState())
		// The listener that has no route reads every payload, as it did before.
		e.awaitOutput(app, "audit "+order(7, "ack"), 1)
		e.finish(app, letters)
	}
	t.Run("Spring Boot 4", func(t *testing.T) { run(t, boot4, consumer+"value-deserializer="+serializers+boot4.jsonDeserializer) })
	for _, b := range []boot{boot4, boot3} {
		t.Run("Spring Boot "+b.version+" with an ErrorHandlingDeserializer and retry topics", func(t *testing.T) {
			run(t, b, "--spring.profiles.include=retrying", consumer+"value-deserializer="+serializers+"ErrorHandlingDeserializer",
				consumer+"properties.spring.deserializer.value.delegate.class="+serializers+b.jsonDeserializer)
		})
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return packed.String()
}

func TestAnExistingRabbitListenerGoesThroughTheGateway(t *testing.T) {
	testbed.Full(t)
	bed := rabbitmqbed.New(t)
	run := func(t *testing.T, b boot, container string) {
		classPath, e := shop(t, b, notRabbit), newExisting(t, bed)
		queue := e.queue.Route().Source
		outcomes := append(common(),
			outcome{order(5, "refuse"), 1, dlqv1.Reason_REASON_REJECTED}, outcome{order(6, "reject"), 1, dlqv1.Reason_REASON_REJECTED},
			outcome{body: order(7, "ack"), calls: 1})
		outcomes[0].body = gzipped(t, outcomes[0].body)
		numbers := amqp.Table{"int8": int8(-1), "int16": int16(-2), "int32": int32(-3), "float32": float32(0.1), "odd": "\xff\"\n"}
		headers := amqp.Table{"nested": numbers, "int32": int32(7), "float32": float32(0.1), "odd": "\xff", "quoted": []any{"\"\\\n"}}
		for i, o := range outcomes {
			message := amqp.Publishing{Body: []byte(o.body), ContentType: "application/json", DeliveryMode: amqp.Persistent, Headers: headers}
			if i == 0 {
				message.ContentEncoding = "gzip"
			}
			bed.Publish(t, queue, message)
		}
		listener := "--spring.rabbitmq.listener."
		app, letters := e.run(classPath, []string{
			"shop.rabbit.RabbitShop", "--spring.rabbitmq.addresses=" + strings.TrimSuffix(bed.URL(), "/"), "--source=" + queue,
			"--converter=org.springframework.amqp.support.converter." + b.converter, listener + "type=" + container,
			listener + container + ".acknowledge-mode=manual", listener + container + ".retry.enabled=true", "--dlq.routes.orders=" + queue,
		}, outcomes)
		stored, err := wire.Encode(letters[0].GetMessage())
		require.NoError(t, err)
		require.Equal(t, "gzip", stored.ContentEncoding)
		require.Subset(t, stored.Headers, headers)
		e.finish(app, letters)
		require.Zero(t, bed.Depth(t, e.queue.Route().DeadLetters), "the broker dead-lettered a message too")
	}
	t.Run("Spring Boot 4", func(t *testing.T) { run(t, boot4, "simple") })
	t.Run("Spring Boot 4 with a direct container", func(t *testing.T) { run(t, boot4, "direct") })
	t.Run("Spring Boot 3", func(t *testing.T) { run(t, boot3, "simple") })
}

func TestAListenerThatCannotBeRoutedStopsTheApplication(t *testing.T) {
	testbed.Full(t)
	nowhere := fmt.Sprint("127.0.0.1:", testbed.FreePort(t))
	kafka := []string{"shop.kafka.KafkaShop", "--spring.kafka.bootstrap-servers=" + nowhere, "--group=billers"}
	rabbit := []string{"shop.rabbit.RabbitShop", "--spring.rabbitmq.addresses=" + nowhere}
	for want, c := range map[string]struct {
		program                 []string
		without, profile, extra string
	}{
		`route other is for "odrers", but no listener has that`: {kafka, notKafka, "steered", "--dlq.routes.other=odrers"},
		`"orders" is given to both`:                             {kafka, notKafka, "steered", "--dlq.routes.other=orders"},
		"Name the listener by its id":                           {kafka, notKafka, "typed", "--debug=false"},
		"takes batches":                                         {kafka, notKafka, "batch", "--debug=false"},
		"runs in its container's transaction":                   {kafka, notKafka, "steered", "--spring.kafka.producer.transaction-id-prefix=tx"},
		"has the acknowledge mode NONE":                         {rabbit, notRabbit, "steered", "--spring.rabbitmq.listener.simple.acknowledge-mode=none"},
	} {
		app := testbed.StartProcess(t, testbed.Java(t, shop(t, boot4, c.without), slices.Concat(c.program, []string{
			"--source=orders", "--dlq.routes.orders=orders", "--dlq.address=" + nowhere, "--spring.profiles.active=" + c.profile, c.extra,
		})...))
		require.Error(t, awaitExit(t, app))
		require.Regexp(t, "dlq.routes: .*"+regexp.QuoteMeta(want), app.Output())
	}
}
