package rabbitmqbed

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Put creates something through the management API, such as a policy at
// "policies/%2F/NAME".
func (b *Bed) Put(t testing.TB, path string, definition map[string]any) {
	t.Helper()
	body, err := json.Marshal(definition)
	require.NoError(t, err)
	b.call(t, http.MethodPut, path, body)
}

func (b *Bed) get(t testing.TB, path string, into any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(b.call(t, http.MethodGet, path, nil), into))
}

func (b *Bed) call(t testing.TB, method, path string, body []byte) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, b.ManagementURL()+"/api/"+path, bytes.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, http.StatusMultipleChoices, "%s", answer)
	return answer
}

// User creates a user with these tags and permissions, and returns a URL for it.
func (b *Bed) User(t testing.TB, name, tags, configure, write, read string) string {
	t.Helper()
	b.Put(t, "users/"+name, map[string]any{"password": "s3cret", "tags": tags})
	b.Put(t, "permissions/%2F/"+name, map[string]any{"configure": configure, "write": write, "read": read})
	return strings.Replace(b.URL(), "guest:guest", name+":s3cret", 1)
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
