package consumers

import (
	"bytes"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// tap shows each write to a function before passing it on.
type tap struct {
	io.Writer
	see func([]byte)
}

func (w tap) Write(data []byte) (int, error) {
	w.see(data)
	return w.Writer.Write(data)
}

// delayConfirmations returns the URL of a link to NATS that lets the first replay
// through, and then holds back the server's answers until release is called.
func delayConfirmations(t *testing.T, server *natsbed.Bed) (url string, release func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var holding atomic.Bool
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(func() {
		release()
		assert.NoError(t, listener.Close())
	})
	relay := func(to, from net.Conn, see func([]byte)) {
		defer to.Close()
		_, _ = io.Copy(tap{to, see}, from) // Any error ends the connection.
	}
	address := strings.TrimPrefix(server.URL(), "nats://")
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			broker, err := net.Dial("tcp", address)
			if err != nil {
				_ = client.Close()
				continue
			}
			go relay(broker, client, func(data []byte) {
				holding.CompareAndSwap(false, bytes.Contains(data, []byte(envelope.MarkerHeader)))
			})
			go relay(client, broker, func([]byte) {
				if holding.Load() {
					<-released
				}
			})
		}
	}()
	return "nats://" + listener.Addr().String(), release
}

func TestConsumersWordWinsOverALateConfirmation(t *testing.T) {
	t.Parallel()
	for outcome, want := range map[dlqv1.Reason]struct {
		state              dlqv1.State
		returned, resolved int64
	}{
		handled:   {state: dlqv1.State_STATE_RESOLVED, resolved: 1},
		permanent: {state: dlqv1.State_STATE_DEAD, returned: 1},
	} {
		t.Run(want.state.String(), func(t *testing.T) {
			t.Parallel()
			server := natsbed.New(t)
			url, release := delayConfirmations(t, server)
			b := routebed.Start(t, routebed.Options{NATS: server, BrokerURL: url, Policy: "confirms: true"})
			letters := b.SettleAll(permanent, routebed.Orders("e", 2))
			id := letters[0].GetLetterId()
			replay := b.StartReplay(t, routebed.Only(id))

			m := b.Queue.Next()
			m.Origin = nil // Completing an origin would wait for the broker too.
			require.Equal(t, dlqv1.State_STATE_SENDING, b.Letter(t, id).GetState())
			assert.Equal(t, process, b.Screen(m).GetAction())
			assert.Equal(t, id, b.Settle(outcome, m).GetLetterId())
			assert.Equal(t, want.state, b.Letter(t, id).GetState())

			release()
			// A route has one sender, so a later send shows that it has had the confirmation.
			b.RunReplay(t, routebed.Only(letters[1].GetLetterId()))
			assert.Equal(t, want.state, b.Letter(t, id).GetState())
			counts := b.AwaitReplay(t, replay.GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts()
			assert.Equal(t, []int64{1, want.returned, want.resolved}, []int64{counts.GetSent(), counts.GetReturned(), counts.GetResolved()})
			assert.Equal(t, 2, b.Queue.Stored())
		})
	}
}

func TestALetterThatIsBeingSentCanBeErased(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	url, release := delayConfirmations(t, server)
	b := routebed.Start(t, routebed.Options{NATS: server, BrokerURL: url})
	letters := b.SettleAll(permanent, routebed.Orders("e", 2))
	id := letters[0].GetLetterId()
	replay := b.StartReplay(t, routebed.Only(id))
	b.Queue.Next()
	require.Equal(t, dlqv1.State_STATE_SENDING, b.Letter(t, id).GetState())

	erased, err := b.Letters.EraseLetters(t.Context(), &dlqv1.EraseLettersRequest{Route: routebed.Route, Filter: routebed.Only(id).GetFilter()})
	require.NoError(t, err)
	require.EqualValues(t, 1, erased.GetCount())

	release()
	b.RunReplay(t, routebed.Only(letters[1].GetLetterId()))
	b.Expect(&dlqv1.Counts{Received: 2, Purged: 1, Sent: 1})
	assert.EqualValues(t, 1, b.AwaitReplay(t, replay.GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts().GetInDoubt())
	assert.Equal(t, 2, b.Queue.Stored())
}
