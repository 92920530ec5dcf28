package scenariobed

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// trial is one scenario's route.
type trial struct {
	t          *testing.T
	broker     Broker
	queue      drivertest.Queue
	route      string
	command    func() *exec.Cmd
	middleware bool
	lock       time.Duration
	gateway    *gatewaybed.Gateway
	// link leads the programs of this scenario to the gateway.
	link *testbed.Proxy
	sent int
}

// send puts an order on the broker and returns its body, which no other order has.
func (r *trial) send(orderID int, headers ...*dlqv1.Header) (body string) {
	r.t.Helper()
	r.sent++
	body = fmt.Sprintf(`{"order_id":%d,"n":%d}`, orderID, r.sent)
	r.queue.Send(r.t, &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: fmt.Sprint("e-", r.sent)}, Body: &dlqv1.Message_Text{Text: body}, Headers: headers,
	})
	return body
}

// awaitLetters waits until the route's letters, oldest first, are in exactly these
// states. It returns them with their bodies and histories.
func (r *trial) awaitLetters(want ...dlqv1.State) []*dlqv1.Letter {
	r.t.Helper()
	letters := gatewaybed.Await(r.t, fmt.Sprint("letters that are ", want),
		func() []*dlqv1.Letter { return r.gateway.AllLetters(r.t, r.route, nil) },
		func(letters []*dlqv1.Letter) bool {
			return slices.EqualFunc(letters, want, func(l *dlqv1.Letter, state dlqv1.State) bool { return l.GetState() == state })
		})
	for i, letter := range letters {
		letters[i] = r.gateway.Letter(r.t, letter.GetId())
	}
	return letters
}

func (r *trial) replay(letter *dlqv1.Letter) {
	r.t.Helper()
	r.gateway.StartReplay(r.t, &dlqv1.CreateReplayRequest{Route: r.route, Filter: &dlqv1.Filter{Ids: []string{letter.GetId()}}})
}

// finish stops a program. The broker must then have nothing left, and the route exactly these letters.
func (r *trial) finish(p *program, letters ...dlqv1.State) []*dlqv1.Letter {
	r.t.Helper()
	p.terminate()
	p.awaitCleanExit()
	gatewaybed.Await(r.t, "the broker to have nothing left", func() bool { return r.queue.Empty(r.t) }, func(empty bool) bool { return empty })
	require.Len(r.t, r.gateway.AllLetters(r.t, r.route, nil), len(letters), "letters")
	return r.awaitLetters(letters...)
}

// answer gives one message's calls of the handler these commands, in turn.
func (r *trial) answer(p *program, body string, commands ...string) {
	r.t.Helper()
	for i, command := range commands {
		call := p.awaitCall(body)
		if !r.middleware {
			assert.Equal(r.t, i+1, call.attempt, "the attempt")
		}
		p.tell(command)
	}
}
