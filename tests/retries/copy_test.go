package retries

import (
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// onBothStores runs a test with the URL of a new store of each kind.
func onBothStores(t *testing.T, test func(t *testing.T, store string)) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, "sqlite:"+filepath.Join(t.TempDir(), "dlq.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, pgbed.Start(t).NewDatabase(t))
	})
}

// copyStore copies the store of a stopped gateway as the manual says, and returns the copy's URL.
func copyStore(t *testing.T, b *routebed.Bed, store string) string {
	t.Helper()
	if strings.HasPrefix(store, "sqlite:") {
		path := filepath.Join(t.TempDir(), "copy.db")
		output, err := exec.Command(gatewaybed.Binary(t), "backup", path, "--config", filepath.Join(b.Dir, "dlq.yaml")).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return "sqlite:" + path
	}
	location, err := url.Parse(store)
	require.NoError(t, err)
	original := location.Path[1:]
	location.Path = "/postgres"
	conn, err := pgx.Connect(t.Context(), location.String())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "CREATE DATABASE restored TEMPLATE "+original)
	require.NoError(t, err)
	location.Path = "/restored"
	return location.String()
}

func TestARestoredCopySendsNothingUntilResumedAndThenReallySends(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, store string) {
		const letters = 20
		original := routebed.Start(t, routebed.Options{Store: store})
		original.SettleAll(permanent, routebed.Orders("e", letters))
		request := routebed.Everything()
		request.Rate = 0.001
		id := original.StartReplay(t, request).GetId()
		original.Expect(&dlqv1.Counts{Received: letters, Sent: 1, Dead: letters - 1})
		original.Stop()
		copied := copyStore(t, original, store)

		original.Restart()
		assert.False(t, original.Route(t, route).GetPaused(), "the original is no copy")
		original.Call(http.MethodPatch, "/v1/replays/"+id, `{"rate": 0}`, &dlqv1.UpdateReplayResponse{})
		original.RequireSentInAll(letters)
		take(original, letters)
		original.Stop()

		control := routebed.NewControl(t, original.NATS)
		b := routebed.Start(t, routebed.Options{Store: copied, NATS: original.NATS, Queue: original.Queue.Queue, Routes: control.Entry()})
		b.Call(http.MethodPatch, "/v1/replays/"+id, `{"rate": 0}`, &dlqv1.UpdateReplayResponse{})
		control.Pass(t, b.Client)
		require.Contains(t, b.Route(t, route).GetPauseDetail(), "restored copy")
		assert.Contains(t, b.Output(), "restored copy")
		b.Expect(&dlqv1.Counts{Received: letters, Sent: 1, Dead: letters - 1})
		for _, letter := range b.AllLetters(t, route, nil) {
			assert.Equal(t, letter.GetState() == dlqv1.State_STATE_DEAD, letter.GetPossibleDuplicate(), "letter %s", letter.GetId())
		}

		// The broker still remembers the original's dedup ids.
		post(t, b, "/v1/routes/orders:resume", "")
		b.RequireSentInAll(2*letters - 1)
		b.Restart()
		assert.False(t, b.Route(t, route).GetPaused(), "the copy is the store now")
		assert.Empty(t, b.Route(t, route).GetPauseDetail())
	})
}
