package platform_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const (
	// The secrets are plain words, which the masking of numbers in groups does not hide.
	card, session = "zanzibar", "quixotic"
	visible       = "marmalade"

	cardSchema = `{"properties": {"card": {"properties": {"number": {"const": "other"}}}}}`
	access     = `
log: {level: debug, format: json}
auth:
  tokens:
    - {name: root, token: root-token, role: admin}
    - {name: viewer, token: viewer-token, role: viewer}
`
	payments = access + `
defaults:
  redact: [payload.card.number, headers.session]
  idempotency_key: payload.card.number
  ordering: {mode: supersede, key: headers.session}
  alerts: {new_group: true}
routes:
  plain: {source: @plain}
  checked: {source: @checked, schema: {json: card.json}}
`
)

func TestSecretsReachNeitherViewersNorLogs(t *testing.T) {
	t.Parallel()
	s := newBroker(t).start(t, gatewaybed.Options{Config: payments, Token: "root-token", Files: map[string]string{"card.json": cardSchema}})
	viewer := s.As("viewer-token")
	body := fmt.Sprintf(`{"card": {"number": %q}, "item": %q}`, card, visible)

	var requests []fields
	for _, route := range []string{"plain", "checked"} {
		s.AwaitHealth(t, route, healthy)
		s.exhaust(route, body)
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
		var failures []*dlqv1.Failure
		for _, body := range []string{body, strings.TrimSuffix(body, "}")} {
			failures = append(failures, &dlqv1.Failure{
				Message: s.message(route, body, envelope.NewHeader("Session", []byte(session))), Reason: rejected,
				Error: &dlqv1.Error{Type: "Declined", Message: "card " + card + " in " + session, Stack: "charge(" + card + ")"},
			})
		}
		s.report(route, failures...)

		// A patch can hold a hidden value too.
		must(s.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: route}))(t)
		replay := s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: everything, Patch: fmt.Sprintf(`{"card": {"number": %q}}`, card)})
		for _, letter := range s.AllLetters(t, route, nil) {
			requests = append(requests, fields{"route": route, "letter": letter.GetId(), "replay": replay.GetId(), "includePayload": true})
		}
	}
	requests = append(requests, fields{"route": "-", "letter": "1", "replay": "1"})
	for _, by := range []string{"payload", "payload.card.number", "int(payload.card.number)", "headers", "error", "message"} {
		requests = append(requests, fields{"route": "-", "letter": "1", "replay": "1", "by": by})
	}

	lookEverywhere := func(when string) {
		var all strings.Builder
		for _, r := range allRPCs() {
			distinct := map[string]fields{}
			for _, request := range requests {
				if r.verb == http.MethodGet {
					distinct[fmt.Sprint(r.own(request))] = request
				}
			}
			for _, request := range distinct {
				for transport, call := range transports {
					got := call(t, viewer, r, request)
					all.WriteString(got.body)
					for _, secret := range []string{card, session, base64.StdEncoding.EncodeToString([]byte(body))[:40]} {
						require.NotContains(t, got.body, secret, "%s: %s %v over %s", when, r.name(), r.own(request), transport)
					}
				}
			}
		}
		require.Contains(t, all.String(), visible, when)
		require.Contains(t, all.String(), "[redacted]", when)

		for filter, want := range map[*dlqv1.Filter]int{
			{Contains: new(visible)}: 4, {Contains: new(card)}: 0, {Contains: new(session)}: 0,
			{Where: new(`payload.card.number.startsWith("zan")`)}: 0, {Where: new(`error.message.contains("zan")`)}: 0,
		} {
			assert.Len(t, viewer.AllLetters(t, "-", filter), want, "%s: a filter is no oracle: %v", when, filter)
		}
	}
	lookEverywhere("configured")
	_, metrics := viewer.REST(http.MethodGet, "/metrics", "")
	assert.NotContains(t, metrics, card)
	raw := must(s.Letters.GetPayload(t.Context(), &dlqv1.GetPayloadRequest{Id: requests[0]["letter"].(string)}))(t)
	assert.Equal(t, body, string(raw.GetData()), "the stored bytes stay whole")

	s.reload(access)
	s.AwaitHealth(t, "plain", dlqv1.HealthState_HEALTH_STATE_REMOVED)
	lookEverywhere("removed")

	for _, call := range transports {
		require.Equal(t, codes.Unauthenticated, call(t, s.As("mistyped-token"), allRPCs()[0], requests[0]).code)
	}
	status, _ := s.REST(http.MethodPost, "/v1/routes/plain/failures", `{"message": `+body+`}`)
	require.Equal(t, http.StatusBadRequest, status)
	s.Stop()
	for _, secret := range []string{card, session, visible, "-token"} {
		assert.NotContains(t, s.Output(), secret)
	}
	for line := range strings.Lines(s.Output()) {
		assert.True(t, json.Valid([]byte(line)), "a log line is not JSON: %s", line)
	}
}
