package platform_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/testing/protocmp"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const movable = `
routes:
  orders: {source: @orders, redact: [payload.card], capture: {bucket: bodies, threshold: 1KiB}}
  held: {source: @held, confirms: true, ordering: {mode: hold}, fan_out: allow, retry: {delayed: [1h]}}
`

func TestExportImportAndReplayGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	postgres := pgbed.Start(t).NewDatabase(t)
	old := start(t, movable)
	old.AwaitHealth(t, "orders", healthy)

	old.reject("orders", "already sent")
	old.replayed("orders")
	old.discard("orders", &dlqv1.Filter{Ids: old.reject("orders", "unwanted")})
	repeated := []*dlqv1.Header{envelope.NewHeader("tag", []byte("a")), envelope.NewHeader("tag", []byte("ü"))}
	for _, body := range []string{"", "\x00\xff\xfe", "{ \"card\" : 12345678901234567890.0 }\r\n\u2028", strings.Repeat("large ", 1000)} {
		old.queues["orders"].Send(t, old.message("orders", body, repeated...))
	}
	originals := old.queues["orders"].Fail(t, 4)
	old.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 6, Dead: 4, Sent: 1, Discarded: 1})

	retried := &dlqv1.ReportFailureRequest{
		Route: "held", Message: old.keyed("held", "\xff\x00"), Reason: dlqv1.Reason_REASON_TIMEOUT, RequestId: "once",
		Error: &dlqv1.Error{Type: "Slow", Message: "took 31 s", Stack: "at charge\nat main"},
	}
	head := must(old.Messages.ReportFailure(t.Context(), retried))(t).GetVerdict().GetLetterId()
	must(old.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: "held", Messages: []*dlqv1.Message{old.keyed("held", "\xff\x00")}}))(t)
	old.AwaitCounts(t, "held", &dlqv1.Counts{Received: 2, Retrying: 1, Parked: 1})

	const paused = "\ndefaults: {capture: {paused: true}}"
	old.reload(paused + movable)
	old.AwaitHealth(t, "orders", dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED)
	old.exhaust("orders", "during the move")
	old.cli("export", "--file", "letters.jsonl")
	file := filepath.Join(old.Dir, "letters.jsonl")
	routes := must(old.Routes.ListRoutes(t.Context(), &dlqv1.ListRoutesRequest{}))(t)
	old.Stop()

	s := old.start(t, gatewaybed.Options{Config: "store: " + postgres + paused + movable})
	require.Contains(t, s.cli("import", file), "Imported 8 letters; 0 already there")
	require.Contains(t, s.cli("import", file), "Imported 0 letters; 8 already there")
	require.Equal(t, string(must(os.ReadFile(file))(t)), s.cli("export"))
	require.Empty(t, cmp.Diff(routes, must(s.Routes.ListRoutes(t.Context(), &dlqv1.ListRoutesRequest{}))(t),
		protocmp.Transform(), protocmp.IgnoreFields(&dlqv1.Route{}, "health", "backlog")))
	require.Equal(t, head, must(s.Messages.ReportFailure(t.Context(), retried))(t).GetVerdict().GetLetterId(), "a repeated report is still known")

	s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything})
	for i, replayed := range s.queues["orders"].Take(t, len(originals)) {
		require.Equal(t, envelope.Body(originals[i]), envelope.Body(replayed))
		require.Equal(t, envelope.ID(originals[i]), envelope.Value(envelope.Find(replayed, "dlq-message-id")))
		headers := replayed.GetHeaders()
		require.Empty(t, cmp.Diff(repeated, headers[len(headers)-2:], protocmp.Transform()))
	}
	require.True(t, s.queues["orders"].Empty(t))
	require.Equal(t, "new", s.Letter(t, s.reject("held", "new")[0]).GetMessage().GetText(), "new ids follow the imported ones")

	s.reload("store: " + postgres + movable)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 7, Dead: 1, Sent: 5, Discarded: 1})
}

func TestBackupOfRunningGatewayCanBeServed(t *testing.T) {
	t.Parallel()
	const routes = "routes: {orders: {source: @orders}}"
	old := start(t, routes)
	old.reject("orders", "one", "two")
	old.cli("backup", "backup.db", "--config", "dlq.yaml")
	old.reject("orders", "too late")
	old.Stop()

	s := old.start(t, gatewaybed.Options{Config: "store: sqlite:backup.db\n" + routes, Dir: old.Dir})
	s.cli("routes", "resume", "orders")
	require.Equal(t, []string{"one", "two"}, s.replayed("orders"))
}
