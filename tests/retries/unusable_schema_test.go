package retries

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestASchemaThatCannotBeUsedStallsNoReplay(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/schemas/ids/1" {
			_, _ = io.WriteString(w, `{"schemaType": "XML", "schema": "<order/>"}`)
		} else {
			_, _ = io.WriteString(w, `{"schemaType": "JSON", "schema": "{}"}`)
		}
	}))
	t.Cleanup(registry.Close)
	b := routebed.New(t, fmt.Sprintf("schema: {registry: %q}", registry.URL))
	const unusable, usable = "\x00\x00\x00\x00\x01<order/>", "\x00\x00\x00\x00\x02{}"
	b.Settle(dlqv1.Reason_REASON_REJECTED, encoded(unusable, ""))
	b.Settle(dlqv1.Reason_REASON_REJECTED, encoded(usable, ""))

	patch := routebed.Everything()
	patch.Patch = `{"a": 1}`
	assert.Equal(t, map[dlqv1.Skip]int64{dlqv1.Skip_SKIP_PATCH_FAILED: 1}, routebed.Skips(b.RunReplay(t, patch)))
	assert.Equal(t, "\x00\x00\x00\x00\x02"+`{"a":1}`, string(envelope.Body(b.Queue.Next())))

	replay := b.RunReplay(t, routebed.Everything())
	assert.Equal(t, unusable, string(envelope.Body(b.Queue.Next())))
	assert.Contains(t, strings.Join(replay.GetWarnings(), "\n"), "without a schema check: schema 1 of the registry")
}
