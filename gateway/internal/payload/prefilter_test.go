package payload_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestThePrefilterRulesOutOnlyWhatDoesNotMatch(t *testing.T) {
	withProperties, err := payload.Compile(&config.Route{}, drivers.Driver{ReadProperties: func(*dlqv1.Message) map[string]string {
		return map[string]string{"priority": "Urgent"}
	}})
	require.NoError(t, err)
	inspectors := []*payload.Inspector{
		payload.Plain(), payload.Plain(), withProperties,
		compile(t, config.Route{Redact: []string{"payload.city"}}),
		compile(t, config.Route{Schema: &config.Schema{Avro: schemaFile(t, avroOrder)}}),
	}
	cities := []string{"Bern", "ZÜRICH", "\u212aiel", "\u0130zmir", `say "AZ@[`, "a/b <c>"}
	texts := append([]string{
		"bern", "kiel", "izmir", "rich", "az@", "urgent", "redacted", "4711", "2020-01", "true", "letter 42", "42", "Slow: took", "/amount is",
		`"city":"bern"`, `"city" : "Bern",`, "[ 1,2 ]", "a test", "nowhere", "card",
	}, cities...)
	wrappers := []func(string) string{
		func(body string) string { return body }, func(body string) string { return body }, strings.ToUpper, gzipped, inSNS, inBase64, inCloudEvent,
		func(body string) string { return inKombu(body, "{}") },
		func(body string) string { return inSNS(inBase64(gzipped(body))) },
		func(body string) string { return strings.ReplaceAll(body, "e", `\u0065`) },
		func(body string) string {
			return `{"x": 1, "specversion": "1.0", "type": "t", "source": "s", "data_base64": "` + inBase64(body) + `"}`
		},
	}
	headers := []*dlqv1.Header{
		{Name: "n", Value: &dlqv1.Header_Integer{Integer: 4711}}, {Name: "n", Value: &dlqv1.Header_Boolean{Boolean: true}},
		{Name: "n", Value: &dlqv1.Header_Time{Time: &timestamppb.Timestamp{Seconds: 1578000000}}}, envelope.NewHeader("n", []byte("\u212aiel")),
		envelope.NewHeader("NServiceBus.AmazonSQS.Headers", []byte(`{"a": "\u0062ern"}`)), envelope.NewHeader("n", nil), envelope.NewHeader("n", nil),
	}
	ruledOut := 0
	rapid.Check(t, func(rt *rapid.T) {
		city, _ := json.Marshal(rapid.SampledFrom(cities).Draw(rt, "city"))
		letter := stored(message(rapid.SampledFrom(wrappers).Draw(rt, "wrapper")(`{"city": ` + string(city) + `, "n": [1, 2]}`)))
		letter.Id, letter.Message.Headers = "42", []*dlqv1.Header{rapid.SampledFrom(headers).Draw(rt, "header")}
		letter.Error, letter.StateDetail = &dlqv1.Error{Type: "Slow", Message: "took long"}, "a TEST order"
		letter.Violations = []*dlqv1.Violation{{Path: "/amount", Message: "is text"}}
		in := rapid.SampledFrom(inspectors).Draw(rt, "route")
		bare := envelope.Copy(letter.GetMessage())
		bare.Body = nil
		record, err := proto.Marshal(&dlqv1.Letter{Message: bare, History: []*dlqv1.Event{{Error: letter.GetError(), Violations: letter.GetViolations()}}})
		require.NoError(rt, err)

		for _, text := range texts {
			filter := &dlqv1.Filter{Contains: &text}
			matcher, err := payload.NewSearch(filter, "", in.Redacts())
			require.NoError(rt, err)
			if p := matcher.Prefilter(); p != nil && p.RulesOut(in, 42, record, envelope.Body(letter.GetMessage()), letter.GetStateDetail()) {
				ruledOut++
				require.Zero(rt, search(t, in, letter, filter), text)
			}
		}
	})
	assert.Positive(t, ruledOut)
}
