// Package frameworks_test runs real messaging frameworks against the built gateway.
package frameworks_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// route is the name of each test's only route.
const route = "orders"

type object = map[string]any

// configuration has one broker and one route, with these keys.
func configuration(t *testing.T, broker drivertest.Harness, keys object) string {
	settings := broker.Settings()
	settings["driver"], keys["broker"] = broker.Driver().Name, "main"
	var text strings.Builder
	for section, entries := range map[string]object{"brokers": {"main": settings}, "routes": {route: keys}} {
		value, err := json.Marshal(entries)
		require.NoError(t, err)
		fmt.Fprintf(&text, "%s: %s\n", section, value)
	}
	return text.String()
}

func startGateway(t *testing.T, broker drivertest.Harness, source, deadLetters string) *gatewaybed.Gateway {
	return gatewaybed.Start(t, gatewaybed.Options{Config: configuration(t, broker, object{"source": source, "dead_letters": deadLetters})})
}

// replayAll replays the route's dead letters, and returns the finished job.
func replayAll(t *testing.T, gateway *gatewaybed.Gateway) *dlqv1.Replay {
	t.Helper()
	return gateway.RunReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{All: true}})
}

// skips counts the letters that a replay of the route would leave out, by cause.
func skips(t *testing.T, gateway *gatewaybed.Gateway) map[dlqv1.Skip]int64 {
	t.Helper()
	counts := map[dlqv1.Skip]int64{}
	for _, skip := range gateway.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{All: true}, ValidateOnly: true}).GetSkips() {
		counts[skip.GetCause()] = skip.GetCount()
	}
	return counts
}

// scenario is a framework's consumer, and what the gateway should make of its dead letter.
type scenario struct {
	gateway *gatewaybed.Gateway
	// program prints "FAILED BODY KEY" or "HANDLED BODY KEY" for each call of its handler.
	program *exec.Cmd
	env     []string
	// send gives the consumer a message. If it is nil, the program sends each line of its input.
	send func(body string)
	// tries is how often the framework calls the handler before it gives up.
	tries int
	// key is what the handler must see beside the order on every call.
	key  string
	want failure

	process *testbed.Process
}

// failure is what the gateway shows. The error's message is checked apart, since
// frameworks add words to it.
type failure struct {
	Origin    string
	Reason    dlqv1.Reason
	ErrorType string
	Attempts  int32
}

func failureOf(letter *dlqv1.Letter) failure {
	origin := letter.GetMessage().GetOrigin()
	where := origin.GetAddress()
	if origin.GetPosition() != "" {
		where = fmt.Sprintf("%s/%s %d:%s", where, origin.GetConsumer(), origin.GetPartition(), origin.GetPosition())
	}
	return failure{where, letter.GetReason(), letter.GetError().GetType(), letter.GetAttempts()}
}

// run has the consumer fail an order, fail its first replay, and handle the second.
// The first replay shows that the framework gives it all of its retries again.
func (s *scenario) run(t *testing.T) {
	s.start(t)
	s.send("order")
	s.gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
	letter := s.gateway.AllLetters(t, route, nil)[0]
	assert.Equal(t, s.want, failureOf(letter))
	if s.want.ErrorType != "" {
		assert.Contains(t, letter.GetError().GetMessage(), "no discount SPRING26")
	}
	failed := slices.Repeat([]string{"FAILED order " + s.key}, s.tries)
	require.Equal(t, failed, s.callsBeforeBarrier(t))

	require.EqualValues(t, 1, replayAll(t, s.gateway).GetCounts().GetSent())
	s.gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
	require.Equal(t, slices.Concat(failed, failed), s.callsBeforeBarrier(t), "the replay did not get all of its tries")

	require.EqualValues(t, 1, replayAll(t, s.gateway).GetCounts().GetSent())
	require.Equal(t, slices.Concat(failed, failed, []string{"HANDLED order " + s.key}), s.callsBeforeBarrier(t))
	s.gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Sent: 1})
}

func (s *scenario) start(t *testing.T) {
	s.program.Env = slices.Concat(s.program.Environ(), s.env, []string{fmt.Sprint("FAILURES=", 2*s.tries)})
	if s.send == nil {
		input, err := s.program.StdinPipe()
		require.NoError(t, err)
		s.send = func(body string) {
			_, err := io.WriteString(input, body+"\n")
			require.NoError(t, err)
		}
	}
	s.process = testbed.StartProcess(t, s.program)
}

// callsBeforeBarrier sends a healthy message and waits until it is handled. It returns
// every other call of the handler so far.
func (s *scenario) callsBeforeBarrier(t *testing.T) []string {
	t.Helper()
	const barrier = "HANDLED barrier "
	passed := strings.Count(s.process.Output(), barrier)
	s.send("barrier")
	gatewaybed.Await(t, "the barrier", func() int { return strings.Count(s.process.Output(), barrier) }, func(n int) bool { return n > passed })
	var calls []string
	for line := range strings.Lines(s.process.Output()) {
		if (strings.HasPrefix(line, "FAILED ") || strings.HasPrefix(line, "HANDLED ")) && !strings.HasPrefix(line, barrier) {
			calls = append(calls, strings.TrimSpace(line))
		}
	}
	return calls
}
