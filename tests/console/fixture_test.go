package console_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// report makes a dead letter on the route "default" and returns its id.
func report(t *testing.T, gateway *gatewaybed.Gateway, id, payload string, failure *dlqv1.Error, headers ...*dlqv1.Header) string {
	t.Helper()
	response, err := gateway.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
		Route:  "default",
		Reason: dlqv1.Reason_REASON_REJECTED,
		Error:  failure,
		Message: &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: id},
			Body:    &dlqv1.Message_Text{Text: payload},
			Headers: headers,
		},
	})
	require.NoError(t, err)
	return response.GetVerdict().GetLetterId()
}

// reportValid makes dead letters of one error type whose payloads pass the schema.
func reportValid(t *testing.T, gateway *gatewaybed.Gateway, errorType string, count int) (ids []string) {
	t.Helper()
	for n := range count {
		id := fmt.Sprintf("%s-%d", errorType, n)
		ids = append(ids, report(t, gateway, id, fmt.Sprintf(`{"order_id":%q}`, id), &dlqv1.Error{Type: errorType}))
	}
	return ids
}

func counts(t *testing.T, gateway *gatewaybed.Gateway, route string) *dlqv1.Counts {
	t.Helper()
	response, err := gateway.Routes.GetRoute(t.Context(), &dlqv1.GetRouteRequest{Route: route})
	require.NoError(t, err)
	return response.GetRoute().GetCounts()
}

func replays(t *testing.T, gateway *gatewaybed.Gateway) []*dlqv1.Replay {
	t.Helper()
	response, err := gateway.Replays.ListReplays(t.Context(), &dlqv1.ListReplaysRequest{})
	require.NoError(t, err)
	return response.GetReplays()
}

func onlyReplay(t *testing.T, gateway *gatewaybed.Gateway) *dlqv1.Replay {
	t.Helper()
	all := replays(t, gateway)
	require.Len(t, all, 1)
	return all[0]
}
