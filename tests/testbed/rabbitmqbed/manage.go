package rabbitmqbed

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// Put creates something through the management API, such as a policy at
// "policies/%2F/NAME".
func (b *Bed) Put(t testing.TB, path string, definition map[string]any) {
	t.Helper()
	body, err := json.Marshal(definition)
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, b.ManagementURL()+"/api/"+path, bytes.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, http.StatusMultipleChoices, "%s", answer)
}

// Shovel starts the shovel plugin moving one queue's messages to another, each
// acknowledged only once it is confirmed. It does not wait for them.
func (b *Bed) Shovel(t testing.TB, from, to string) {
	t.Helper()
	b.Put(t, "parameters/shovel/%2F/"+from, map[string]any{"value": map[string]any{
		"src-uri": "amqp://", "src-queue": from, "src-predeclared": true,
		"dest-uri": "amqp://", "dest-queue": to, "dest-predeclared": true,
		"ack-mode": "on-confirm",
	}})
}
