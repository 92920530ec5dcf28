package layers_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const order = `{"id": 9007199254740993, "city": "Z\u00fcrich <HB>"}`

// message takes a body, then the name and the value of each header.
func message(body string, headers ...string) *dlqv1.Message {
	m := &dlqv1.Message{Body: &dlqv1.Message_Data{Data: []byte(body)}}
	for i := 0; i < len(headers); i += 2 {
		m.Headers = append(m.Headers, envelope.NewHeader(headers[i], []byte(headers[i+1])))
	}
	return m
}

func open(t require.TestingT, m *dlqv1.Message, unwrap ...string) layers.Stack {
	options, err := layers.ParseOptions(unwrap)
	require.NoError(t, err)
	return layers.Open(m, nil, options)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func written[W io.WriteCloser](newWriter func(io.Writer) W) func(string) string {
	return func(inner string) string {
		var body bytes.Buffer
		writer := newWriter(&body)
		_, _ = io.WriteString(writer, inner)
		_ = writer.Close()
		return body.String()
	}
}

var (
	gzipped = written(gzip.NewWriter)
	zlibbed = written(zlib.NewWriter)
	zstded  = written(func(w io.Writer) *zstd.Encoder {
		encoder, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
		return encoder
	})
	deflated = written(func(w io.Writer) *flate.Writer {
		writer, _ := flate.NewWriter(w, flate.BestSpeed)
		return writer
	})
)

func snappyBlock(inner string) string { return string(snappy.Encode(nil, []byte(inner))) }

func xerial(inner string) string {
	body := []byte("\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01")
	for _, half := range []string{inner[:len(inner)/2], inner[len(inner)/2:]} {
		body = append(binary.BigEndian.AppendUint32(body, uint32(len(snappyBlock(half)))), snappyBlock(half)...)
	}
	return string(body)
}

func filled(template string, spell func(string) string) func(string) string {
	return func(inner string) string { return strings.Replace(template, "BODY", spell(inner), 1) }
}

func asItIs(text string) string       { return text }
func quotedBase64(text string) string { return quote(inBase64(text)) }

// wrapper writes one kind of layer, without the package's help.
type wrapper struct {
	kind layers.Kind
	wrap func(string) string
	// takes and gives are "json" or "bytes".
	takes, gives string
}

var (
	sns = filled("{\n \"Type\" : \"Notification\",\n \"MessageId\" : \"m-1\", \"TopicArn\" : \"arn:aws:sns:eu-west-1:1:orders\",\n"+
		` "Message" : BODY, "MessageAttributes": {"tenant": {"Type": "String", "Value": "acme"}}}`, quote)
	kombu = filled(`{"body": BODY, "content-encoding": "utf-8", "content-type": "application/json", "headers": {"task": "shop.bill", "id": "t-1"},`+
		` "properties": {"body_encoding": "base64", "delivery_info": {"exchange": "", "routing_key": "orders"}}}`, quotedBase64)
	lambda = filled(`{"version": "1.0", "timestamp": "2026-03-01T10:00:00.123Z", "requestContext": {"functionArn": "arn:aws:lambda:eu-west-1:1:function:bill",`+
		` "condition": "RetriesExhausted", "approximateInvokeCount": 3}, "requestPayload": BODY,`+
		` "responsePayload": {"errorType": "NoDiscount", "errorMessage": "gone", "trace": ["a", "b"]}}`, asItIs)
	cloudEvent = filled(`{"specversion": "1.0", "id": "e-1", "source": "/shop", "type": "placed", "data": BODY}`, asItIs)
)

var wrappers = []wrapper{
	{layers.Gzip, gzipped, "bytes", "bytes"},
	{layers.Deflate, zlibbed, "bytes", "bytes"},
	{layers.Zstd, zstded, "bytes", "bytes"},
	{layers.Snappy, written(snappy.NewBufferedWriter), "bytes", "bytes"},
	{layers.Snappy, xerial, "bytes", "bytes"},
	{layers.SNS, sns, "json", "json"},
	{layers.SNS, filled(`{"Records": [{"EventSource": "aws:sns", "Sns": {"Type": "Notification", "TopicArn": "arn:t", "Message": BODY}}]}`, quote), "json", "json"},
	{layers.Kombu, kombu, "bytes", "json"},
	{layers.Kombu, func(inner string) string { return inBase64(kombu(inner)) }, "bytes", "bytes"},
	{layers.NServiceBus, filled(`{"Headers": {"NServiceBus.MessageId": "n-1"}, "Body": BODY, "S3BodyKey": null}`, quotedBase64), "bytes", "json"},
	{layers.CloudEvents, cloudEvent, "json", "json"},
	{layers.CloudEvents, filled(`{"specversion": "1.0", "id": "e-1", "source": "/shop", "type": "placed", "data_base64": BODY}`, quotedBase64), "bytes", "json"},
	{layers.Dapr, filled(`{"data": BODY, "specversion": "1.0", "source": "shop", "type": "com.dapr.event.sent", "pubsubname": "p", "topic": "t"}`, asItIs), "json", "json"},
	{layers.EventBridge, filled(`{"version": "0", "id": "e", "detail-type": "Placed", "source": "shop", "detail": BODY }`, asItIs), "json", "json"},
	{layers.MassTransit, filled(`{"messageType": ["urn:message:Shop:Placed"], "message": BODY, "headers": {}}`, asItIs), "json", "json"},
	{layers.Connect, filled(`{"schema": {"type": "struct", "fields": []}, "payload": BODY}`, asItIs), "json", "json"},
	{layers.Lambda, lambda, "json", "json"},
	{layers.EasyNetQ, filled(`{"RoutingKey": "k", "Exchange": "x", "Queue": "q", "Exception": "A.B: c", "Message": BODY, "BasicProperties": {}}`, quote), "json", "json"},
}

func drawPayload(t *rapid.T) string {
	payload, _ := json.Marshal(rapid.MapOf(rapid.StringMatching(`[a-z]{1,3}`), rapid.String()).Draw(t, "payload"))
	return string(payload)
}

func TestAnyStackOpensAndClosesAroundItsPayload(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payload := drawPayload(t)
		body, form := payload, "json"
		var names []string
		for range rapid.IntRange(0, layers.MaxDepth/2).Draw(t, "depth") {
			w := wrappers[rapid.IntRange(0, len(wrappers)-1).Draw(t, "wrapper")]
			if w.takes == "bytes" || form == "json" {
				body, form, names = w.wrap(body), w.gives, append([]string{string(w.kind)}, names...)
			}
		}
		m := message(body)
		stack := layers.Open(m, nil, layers.Everything)
		require.NoError(t, stack.Err)
		require.Equal(t, names, stack.Names())
		require.Equal(t, payload, string(stack.Body))

		for _, inner := range []string{payload, drawPayload(t)} {
			closed, err := stack.Close([]byte(inner))
			require.NoError(t, err)
			again := layers.Open(message(string(closed)), nil, layers.Everything)
			require.Equal(t, inner, string(again.Body))
			require.Equal(t, names, again.Names())
			require.Equal(t, stack.Fields(), again.Fields())
		}
		require.Equal(t, body, string(m.GetData()), "opening changes nothing")
	})
}

func TestWhatIsOpened(t *testing.T) {
	task := `[[1, 2], {"order": 7}, {"callbacks": null}]`
	for name, tc := range map[string]struct {
		message *dlqv1.Message
		unwrap  []string
		want    string
		body    string
	}{
		"plain":                  {message(order), nil, "", order},
		"declared gzip":          {message(gzipped(order), "Content-Encoding", "gzip:UTF-8"), nil, "gzip", order},
		"declared zstd":          {message(zstded(order), "content-encoding", "zstd"), nil, "zstd", order},
		"declared raw deflate":   {message(deflated(order), "Content-Encoding", "deflate"), nil, "deflate", order},
		"declared snappy":        {message(snappyBlock(order), "Content-Encoding", "snappy"), nil, "snappy", order},
		"kombu's gzip is zlib":   {message(zlibbed(order), "compression", "application/x-gzip"), nil, "deflate", order},
		"gzip in base64":         {message(inBase64(gzipped(order)), "contentEncoding", "gzip"), nil, "gzip", order},
		"declared, but plain":    {message(" "+order, "Content-Encoding", "gzip"), nil, "", " " + order},
		"declared once":          {message(gzipped(gzipped(order)), "Content-Encoding", "gzip"), nil, "gzip", gzipped(order)},
		"undeclared gzip":        {message(gzipped(order)), nil, "", gzipped(order)},
		"named gzip":             {message(gzipped(order)), []string{"gzip"}, "gzip", order},
		"a word that is base64":  {message("ping"), nil, "", "ping"},
		"sns":                    {message(sns(order)), nil, "sns", order},
		"none":                   {message(sns(order)), []string{"none"}, "", sns(order)},
		"inline stays closed":    {message(sns(cloudEvent(order))), nil, "sns", cloudEvent(order)},
		"named adds to defaults": {message(sns(cloudEvent(order))), []string{"cloudevents"}, "sns cloudevents", order},
		"kombu":                  {message(inBase64(kombu(task))), nil, "kombu", task},
		"celery in kombu":        {message(inBase64(kombu(task))), []string{"celery"}, "kombu celery", `{"args":[1, 2],"kwargs":{"order": 7}}`},
		"not a task":             {message(task), []string{"celery"}, "", task},
		"connect has two fields": {message(`{"schema": null, "payload": 1, "x": 2}`), []string{"connect"}, "", `{"schema": null, "payload": 1, "x": 2}`},
		"packed headers":         {message(inBase64("\x00\x01"), "NServiceBus.AmazonSQS.Headers", `{"a": "b"}`), nil, "nservicebus", "\x00\x01"},
	} {
		stack := open(t, tc.message, tc.unwrap...)
		assert.NoError(t, stack.Err, name)
		assert.Equal(t, tc.want, strings.Join(stack.Names(), " "), name)
		assert.Equal(t, tc.body, string(stack.Body), name)
	}
	_, err := layers.ParseOptions([]string{"none", "gzip"})
	assert.ErrorContains(t, err, `"none" is not an envelope`)
}

func TestClosingChangesOnlyTheBody(t *testing.T) {
	closed, err := open(t, message(sns(order))).Close([]byte(`{"a":1}`))
	require.NoError(t, err)
	assert.Equal(t, sns(`{"a":1}`), string(closed))

	task := open(t, message(`[[1], {"a": 1}, {"chain": null}]`, "task", "shop.bill", "id", "t-1"), "celery")
	closed, err = task.Close([]byte(`{"args":[],"kwargs":{"a":2}}`))
	require.NoError(t, err)
	assert.Equal(t, `[[], {"a":2}, {"chain": null}]`, string(closed))
	_, err = task.Close([]byte(`{"args":[],"kwargs":{},"a":2}`))
	assert.ErrorContains(t, err, "does not fit the celery envelope")
}

func TestPointersHaveNoBody(t *testing.T) {
	for want, m := range map[string]*dlqv1.Message{
		"s3-pointer":             message(`["software.amazon.payloadoffloading.PayloadS3Pointer",{"s3BucketName":"b","s3Key":"k"}]`),
		"nservicebus s3-pointer": message(`{"Headers": {"NServiceBus.MessageId": "n"}, "Body": "", "S3BodyKey": "k"}`),
		"lambda-batch":           message(`{"requestContext": {"functionArn": "arn:f", "condition": "RetryAttemptsExhausted"}, "KinesisBatchInfo": {}}`),
		"truncated-event":        message(`{"a": `, "IS_PAYLOAD_TRUNCATED", "true"),
	} {
		stack := open(t, m)
		assert.Equal(t, want, strings.Join(stack.Names(), " "))
		assert.NotEmpty(t, stack.Pointer(), want)
		_, err := stack.Close([]byte("{}"))
		assert.ErrorContains(t, err, "holds no body")
	}
}

func TestARecordThatFailedInAQueueIsThatQueuesMessage(t *testing.T) {
	m := message(lambda(order))
	assert.Len(t, open(t, m).Records(), 1)
	m.Origin = &dlqv1.Origin{Address: "lambda-failures"}
	assert.Empty(t, open(t, m).Layers)
}

func TestLimits(t *testing.T) {
	var limit layers.LimitError
	large := strings.Repeat("0", layers.MaxBytes+1)
	// Two streams in a row end with the size of the second alone.
	for i, bomb := range []string{gzipped(large), gzipped(large) + gzipped("0"), zlibbed(large), zstded(large), snappyBlock(large)} {
		stack := open(t, message(bomb, "Content-Encoding", []string{"gzip", "gzip", "deflate", "zstd", "snappy"}[i]))
		assert.ErrorAs(t, stack.Err, &limit, i)
		assert.Equal(t, len(bomb), len(stack.Body), i)
	}

	deep := order
	for range layers.MaxDepth {
		deep = cloudEvent(deep)
	}
	assert.Equal(t, order, string(open(t, message(deep), "cloudevents").Body))
	assert.ErrorAs(t, open(t, message(cloudEvent(deep)), "cloudevents").Err, &limit)

	whole := gzipped(order)
	for size := 3; size < len(whole); size++ {
		assert.EqualError(t, open(t, message(whole[:size], "Content-Encoding", "gzip")).Err, "not valid gzip: it is damaged or cut short", size)
	}
}

func TestAPlainBodyIsNotParsedOrCopied(t *testing.T) {
	m := message(order, "tenant", "acme")
	assert.Zero(t, testing.AllocsPerRun(10, func() { layers.Open(m, nil, layers.Options{}) }))
}

func FuzzOpen(f *testing.F) {
	for _, w := range wrappers {
		f.Add([]byte(w.wrap(order)), "gzip")
	}
	f.Add([]byte(`[[1], {"a": 1}, null]`), `{"NServiceBus.FailedQ": "q"}`)
	f.Add([]byte(`{"routingKey": "", "exception": "System.AggregateException: x ---> A: b", "message": "e30=", "basicProperties": {"headers":
		{"a": {"type": 14, "value": "AA=="}, "b": {"type": 16, "value": {"c": {"type": 15, "value": [{"type": 6, "value": 1}]}}}, "d": 1.5}}}`), "snappy")
	f.Fuzz(func(t *testing.T, body []byte, header string) {
		m := message(string(body), "Content-Encoding", header, "task", "t", "id", "i", "NServiceBus.AmazonSQS.Headers", header)
		stack := layers.Open(m, nil, layers.Everything)
		require.LessOrEqual(t, len(stack.Layers), layers.MaxDepth)
		stack.KeepHeaders(m, func([]*dlqv1.Header) []*dlqv1.Header { return nil })
		_, _ = layers.Expand(body, 1<<20)
		require.Equal(t, string(body), string(m.GetData()))
		if stack.Err != nil || stack.Pointer() != "" || len(stack.Body) == 0 {
			return
		}
		closed, err := stack.Close(stack.Body)
		require.NoError(t, err)
		envelope.SetRawBody(m, closed)
		require.Equal(t, stack.Body, layers.Open(m, nil, layers.Everything).Body)
	})
}

func BenchmarkOpenPlainJSON(b *testing.B) {
	m := message(fmt.Sprintf(`{"event_id":"e-1","items":[%s{}]}`, strings.Repeat(`{"sku":"SKU-000123","unit_price":19.99,"name":"A Plain Thing"},`, 16)))
	for b.Loop() {
		layers.Open(m, nil, layers.Options{})
	}
}
