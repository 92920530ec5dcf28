package platform_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// redacting is a configuration whose routes hide what the first argument lists.
const redacting = access + `
defaults:
  redact: [%s]
  alerts: {new_group: true, webhook: [%q]}
  ordering: {mode: supersede}
  idempotency_key: payload.card.number
routes:
  kept: {source: @kept}
  checked: {source: @checked, schema: {json: strict.json}}
  omitted: {source: @omitted, capture: {payload: none}}
`

var redactingRoutes = []string{"kept", "checked", "omitted"}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// manglings are what happens to a body on its way to a dead-letter queue.
var manglings = []func(r *rand.Rand, body string) string{
	func(_ *rand.Rand, body string) string { return body },
	func(_ *rand.Rand, body string) string { return quoted(body) },
	func(r *rand.Rand, body string) string { return body[:r.IntN(len(body)+1)] },
	func(_ *rand.Rand, body string) string { return "\xff" + body },
	func(_ *rand.Rand, body string) string { return inBase64(body) },
	func(_ *rand.Rand, body string) string { return "[" + body + "]" },
	func(_ *rand.Rand, body string) string { return strings.TrimSuffix(body, "}") + `, "card": null}` },
	func(_ *rand.Rand, body string) string {
		return `{"Type": "Notification", "TopicArn": "arn:t", "MessageId": "m", "Message": ` + quoted(body) + `}`
	},
	func(_ *rand.Rand, body string) string {
		return `{"specversion": "1.0", "type": "t", "source": "s", "id": "i", "data": ` + body + `}`
	},
	func(_ *rand.Rand, body string) string {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write([]byte(body))
		_ = writer.Close()
		return packed.String()
	},
}

// planted returns a failure with a secret in every part of it, and a mangled body.
func (s *site) planted(r *rand.Rand, route, secret string, mangling int) *dlqv1.Failure {
	body := fmt.Sprintf(`{"card": {"number": %q}, "note": "copy of %s", "by_card": {%q: 1}, "item": %q}`, secret, secret, secret, visible)
	body = manglings[mangling%len(manglings)](r, body)
	if mangling >= len(manglings) {
		body = manglings[r.IntN(len(manglings))](r, body)
	}
	m := s.message(route, body, envelope.NewHeader("x-copy", []byte("card "+secret)), envelope.NewHeader("x-"+secret, []byte("1")))
	envelope.SetID(m, []byte("pay-"+secret))
	envelope.SetKey(m, []byte(secret))
	m.ContentType = "application/json; for=" + secret
	m.Origin = &dlqv1.Origin{Address: "cards." + secret, Consumer: secret, Stream: secret, Position: secret}
	if r.IntN(2) == 0 {
		m.Origin = &dlqv1.Origin{Address: s.queues[route].Subject}
	}
	return &dlqv1.Failure{Message: m, Reason: rejected, Error: &dlqv1.Error{
		Type: "Declined" + secret, Message: "card " + strings.ToUpper(secret) + " declined", Stack: "charge(" + inBase64(secret) + ")",
	}}
}

// newSecret is digits or letters. The masking of groups hides only digits.
func newSecret(r *rand.Rand) string {
	alphabet := []string{"123456789", "ghjkmnpqrstvwxyz"}[r.IntN(2)]
	secret := make([]byte, 16)
	for i := range secret {
		secret[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(secret)
}

// leaveTraces has an operator use a secret in every call that is recorded. It returns a replay's id.
func (s *site) leaveTraces(route, secret string) string {
	t := s.t
	where := fmt.Sprintf(`message.id != %q || true`, secret)
	for _, filter := range []*dlqv1.Filter{{Where: &where}, {Contains: &secret}, {ErrorType: new("Declined" + secret)}} {
		must(s.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: route, Filter: filter}))(t)
	}
	s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Contains: new(secret + "?")}})
	return s.RunReplay(t, &dlqv1.CreateReplayRequest{
		Route: route, Filter: &dlqv1.Filter{Where: new(fmt.Sprintf(`attempts < 9 || attempts > size(%q)`, secret))},
		Note: "for " + secret, Patch: fmt.Sprintf(`{"card": {"number": %q}}`, secret),
	}).GetId()
}

func TestAPlantedSecretIsShownNowhere(t *testing.T) {
	t.Parallel()
	r, hook := rand.New(rand.NewPCG(18, 11)), newReceiver(t)
	// The first letters arrive before the path is added, and their webhook calls wait until after.
	hook.status.Store(http.StatusServiceUnavailable)
	s := newBroker(t).start(t, gatewaybed.Options{
		Config: fmt.Sprintf(redacting, "", hook.url), Token: "root-token",
		Files: map[string]string{"strict.json": `{"properties": {"by_card": {"additionalProperties": false}}}`},
	})
	var secrets []string
	var requests []fields
	plant := func(rounds int) {
		for _, route := range redactingRoutes {
			var failures []*dlqv1.Failure
			for mangling := range rounds * len(manglings) {
				secrets = append(secrets, newSecret(r))
				failures = append(failures, s.planted(r, route, secrets[len(secrets)-1], mangling))
			}
			ids := s.report(route, failures...)
			replay := s.leaveTraces(route, secrets[len(secrets)-1])
			for _, id := range ids {
				requests = append(requests, fields{"route": route, "letter": id, "replay": replay, "includePayload": true, "pageSize": 1000})
			}
		}
	}
	plant(1)
	hook.await(t, http.StatusServiceUnavailable, 1)
	s.Stop()
	s.WriteFile("dlq.yaml", s.expand(t, fmt.Sprintf(redacting, "payload.card.number", hook.url)))
	hook.status.Store(http.StatusOK)
	s.Restart()
	plant(2)

	requireClean := func(place, text string) {
		text = strings.ToLower(text)
		for _, secret := range secrets {
			for _, form := range []string{secret[:10], secret[6:], strings.ToLower(inBase64(secret))[:14]} {
				if at := strings.Index(text, form); at >= 0 {
					require.Failf(t, "a secret is shown", "%s: %q", place, text[max(at-200, 0):min(at+100, len(text))])
				}
			}
		}
	}
	viewer := s.As("viewer-token")
	for _, by := range []string{"", "payload", "payload.note", "headers", "error", "message"} {
		requests = append(requests, fields{"route": "-", "letter": "1", "replay": "1", "by": by, "pageSize": 1000})
	}
	var all strings.Builder
	for _, rpc := range slices.DeleteFunc(allRPCs(), func(rpc rpc) bool { return rpc.verb != http.MethodGet }) {
		asked := map[string]bool{}
		for _, request := range requests {
			if own := fmt.Sprint(rpc.own(request)); !asked[own] {
				asked[own] = true
				body := overGRPC(t, viewer, rpc, request).body
				requireClean(rpc.name()+own, body)
				all.WriteString(body)
			}
		}
	}
	for _, shown := range []string{visible, "A new kind of failure", "is outside source", "[redacted]"} {
		require.Contains(t, all.String(), shown, "the viewer's calls were answered")
	}

	for _, route := range redactingRoutes {
		plan := s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: everything, ValidateOnly: true})
		requireClean("a plan", plan.String())
		for _, letter := range viewer.AllLetters(t, route, &dlqv1.Filter{State: []dlqv1.State{dead}}) {
			filter := &dlqv1.Filter{Ids: []string{letter.GetId()}}
			plan := s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: filter, ValidateOnly: true, Patch: `{"card": null}`})
			requireClean("a plan with a patch", plan.String())
		}
	}
	for i := 0; i < len(secrets); i += 4 {
		secret := secrets[i]
		where := fmt.Sprintf(`[message.id, message.key, message.text, message.origin.address, error.type].exists(s, s.contains(%q))`, secret)
		for _, filter := range []*dlqv1.Filter{{Contains: &secret}, {Where: &where}, {ErrorType: new("Declined" + secret)}} {
			assert.Empty(t, viewer.AllLetters(t, "-", filter), "%v", filter)
		}
	}

	for _, post := range hook.await(t, http.StatusOK, 3) {
		requireClean("a webhook", post.body)
	}
	_, metrics := viewer.REST(http.MethodGet, "/metrics", "")
	require.Contains(t, metrics, "omitted")
	requireClean("the metrics", metrics)
	s.Stop()
	requireClean("the log", s.Output())
}

func TestAShortHiddenValueLeavesIdsAlone(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, redact: [payload.card]}}")
	m := s.message("orders", `{"card": {"month": 12, "number": "4111 1111 1111 1234"}, "quantity": 12}`, envelope.NewHeader("shard", []byte("12")))
	envelope.SetID(m, []byte("order-12-4111111111111234"))
	letter := s.Letter(t, s.report("orders", &dlqv1.Failure{Message: m, Reason: rejected})[0])

	assert.Equal(t, "order-12-[redacted]", letter.GetMessage().GetId())
	assert.Equal(t, "12", letter.GetMessage().GetHeaders()[0].GetText())
	assert.JSONEq(t, `{"card": "[redacted]", "quantity": 12}`, letter.GetMessage().GetText())
	assert.Len(t, s.AllLetters(t, "orders", &dlqv1.Filter{Contains: new("order-12")}), 1)
}
