package natsbed

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

// Backup takes a snapshot of a stream and its consumers, as `nats stream backup`
// does. Calling restore deletes the stream and brings the snapshot back.
func (b *Bed) Backup(t testing.TB, stream string) (restore func()) {
	t.Helper()
	inbox, err := b.conn.SubscribeSync(b.conn.NewInbox())
	require.NoError(t, err)
	snapshot := b.request(t, "$JS.API.STREAM.SNAPSHOT."+stream, map[string]any{"deliver_subject": inbox.Subject})
	var chunks [][]byte
	for {
		chunk, err := inbox.NextMsg(patience)
		require.NoError(t, err)
		if len(chunk.Data) == 0 {
			break
		}
		chunks = append(chunks, chunk.Data)
		if chunk.Reply != "" {
			require.NoError(t, chunk.Respond(nil))
		}
	}
	return func() {
		require.NoError(t, b.js.DeleteStream(t.Context(), stream))
		started := b.request(t, "$JS.API.STREAM.RESTORE."+stream, map[string]any{"config": snapshot["config"], "state": snapshot["state"]})
		var subject string
		require.NoError(t, json.Unmarshal(started["deliver_subject"], &subject))
		for _, chunk := range append(chunks, nil) {
			reply, err := b.conn.Request(subject, chunk, patience)
			require.NoError(t, err)
			require.NotContains(t, string(reply.Data), `"error"`)
		}
	}
}

func (b *Bed) request(t testing.TB, subject string, request any) (response map[string]json.RawMessage) {
	t.Helper()
	body, err := json.Marshal(request)
	require.NoError(t, err)
	reply, err := b.conn.Request(subject, body, patience)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(reply.Data, &response))
	require.Empty(t, string(response["error"]))
	return response
}
