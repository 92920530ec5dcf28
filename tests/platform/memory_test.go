package platform_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const screenPath = "/v1/routes/orders/messages:screen"

func (s *site) screen(body string) error {
	_, err := s.Messages.Screen(s.t.Context(), &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{{Body: &dlqv1.Message_Text{Text: body}}}})
	return err
}

func screenJSON(body string) string {
	return fmt.Sprintf(`{"messages": [{"text": %s}]}`, strconv.Quote(body))
}

func TestLargeCallsGet429WhileTheBudgetIsTakenAndSmallOnesGoOn(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	s.AwaitHealth(t, "orders", healthy)
	large := strings.Repeat("x", 2<<20)
	s.reject("orders", large)

	// The gateway asks for a body only once it has reserved memory for it.
	upload := must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))(t)
	defer upload.Close()
	must(fmt.Fprintf(upload, "POST %s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", screenPath, 90<<20))(t)
	must(io.ReadFull(upload, make([]byte, len("HTTP/1.1 100"))))(t)

	search := func() error {
		_, err := s.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Contains: new("needle")}})
		return err
	}
	var calls sync.WaitGroup
	for name, call := range map[string]func() error{
		"screen": func() error { return s.screen(large) },
		"search": search,
		"export": func() error {
			_, err := s.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: "orders"})
			return err
		},
		"plan": func() error {
			_, err := s.Replays.CreateReplay(t.Context(), &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything, ValidateOnly: true})
			return err
		},
	} {
		calls.Go(func() { assert.Equal(t, codes.ResourceExhausted, status.Code(call()), name) })
	}
	calls.Go(func() {
		code, answer, err := s.Try(http.MethodPost, screenPath, screenJSON(large))
		assert.NoError(t, err)
		assert.Equal(t, http.StatusTooManyRequests, code)
		assert.Contains(t, answer, "memory_budget")
	})
	s.reject("orders", "a small report")
	s.exhaust("orders", strings.Repeat("y", 512<<10))
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 3, Dead: 3})
	calls.Wait()

	require.NoError(t, upload.Close())
	require.NoError(t, s.screen(large))
	require.NoError(t, search())
	s.awaitEmptyBudget()
}

func (s *site) awaitEmptyBudget() {
	s.t.Helper()
	inUse := regexp.MustCompile(`dlq_memory_used_bytes\S+ [^0]\S*`)
	gatewaybed.Await(s.t, "all memory to be given back", func() []string {
		_, metrics := s.REST(http.MethodGet, "/metrics", "")
		return inUse.FindAllString(metrics, -1)
	}, func(used []string) bool { return len(used) == 0 })
}

// requirePeakBelow reads the most memory that the gateway's process has had.
func (s *site) requirePeakBelow(megabytes int) {
	s.t.Helper()
	match := regexp.MustCompile(`VmHWM:\s+(\d+) kB`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid())))(s.t))
	peak := must(strconv.Atoi(string(match[1])))(s.t) * 1024 / 1e6
	s.t.Logf("peak resident memory: %d MB", peak)
	require.Less(s.t, peak, megabytes)
}

// atOnce makes n calls together. Each must work or be told to try again.
func atOnce(t *testing.T, n int, call func() codes.Code) {
	var calls sync.WaitGroup
	var served atomic.Int64
	for range n {
		calls.Go(func() {
			code := call()
			assert.Contains(t, []codes.Code{codes.OK, codes.ResourceExhausted}, code)
			if code == codes.OK {
				served.Add(1)
			}
		})
	}
	calls.Wait()
	t.Logf("%d of %d calls were served", served.Load(), n)
	require.Positive(t, served.Load())
}

// document is JSON of about this size, made of small objects as real payloads are.
func document(size int) string {
	const item = `{"sku":"A-1234567","quantity":3,"note":"leave it with the neighbour, please"},`
	return `{"items":[` + strings.Repeat(item, size/len(item)) + `{}]}`
}

func startForLoad(t *testing.T, keys string) *site {
	testbed.Full(t)
	b := &broker{queues: map[string]*natsbed.Queue{}, nats: natsbed.New(t, func(o *server.Options) { o.MaxPayload = 8 << 20 })}
	s := b.start(t, gatewaybed.Options{
		Config: "routes: {orders: {source: @orders, " + keys + "}}",
		Files:  map[string]string{"order.json": `{"type": "object", "required": ["items"]}`},
	})
	s.AwaitHealth(t, "orders", healthy)
	return s
}

func TestPeakMemoryOfLargeScreens(t *testing.T) {
	const size, schema = 15 << 20, "schema: {json: order.json}"
	for name, load := range map[string][2]string{
		"text":         {"confirms: false", strings.Repeat("x", size)},
		"schema":       {schema, document(size)},
		"tiny objects": {schema, `{"items":[` + strings.Repeat(`{"a":1234567890},`, size/17) + `{}]}`},
	} {
		keys, body := load[0], load[1]
		t.Run("gRPC "+name, func(t *testing.T) {
			s := startForLoad(t, keys)
			atOnce(t, 50, func() codes.Code { return status.Code(s.screen(body)) })
			s.requirePeakBelow(1000)
		})
		t.Run("REST "+name, func(t *testing.T) {
			s, request := startForLoad(t, keys), screenJSON(body)
			atOnce(t, 50, func() codes.Code {
				code, _, err := s.Try(http.MethodPost, screenPath, request)
				assert.NoError(t, err)
				assert.Contains(t, []int{http.StatusOK, http.StatusTooManyRequests}, code)
				return map[int]codes.Code{http.StatusTooManyRequests: codes.ResourceExhausted}[code]
			})
			s.requirePeakBelow(1000)
		})
	}
}

func TestPeakMemoryOfSearches(t *testing.T) {
	s, body := startForLoad(t, "confirms: false"), document(2e6)
	for range 24 {
		s.reject("orders", body)
	}
	atOnce(t, 20, func() codes.Code {
		_, err := s.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Where: new("payload.items.size() == 0")}})
		return status.Code(err)
	})
	s.requirePeakBelow(1000)
}

func TestPeakMemoryOfLeases(t *testing.T) {
	const messages = 200
	s, body := startForLoad(t, "confirms: false"), document(2e6)
	for range messages {
		s.queues["orders"].Send(t, s.message("orders", body))
	}
	// The consumer takes all that it is given before it acknowledges any.
	for done := 0; done < messages; {
		var receipts []string
		for more := true; more; {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			request := &dlqv1.ReceiveRequest{Route: "orders", Max: messages, Wait: durationpb.New(2 * time.Second), Lease: durationpb.New(time.Hour)}
			deliveries := must(s.Messages.Receive(ctx, request))(t).GetDeliveries()
			cancel()
			for _, delivery := range deliveries {
				receipts = append(receipts, delivery.GetReceipt())
			}
			more = len(deliveries) > 0
		}
		if len(receipts) > 0 {
			must(s.Messages.Ack(t.Context(), &dlqv1.AckRequest{Route: "orders", Receipts: receipts}))(t)
		}
		done += len(receipts)
	}
	s.requirePeakBelow(500)
}

func TestPeakMemoryOfCaptureAndReplay(t *testing.T) {
	const messages = 16
	s, body := startForLoad(t, "confirms: false"), document(7.5e6)
	for range messages {
		s.queues["orders"].Send(t, s.message("orders", body))
	}
	// All are failed before the gateway starts again, so it finds them at once.
	s.Stop()
	for range messages {
		s.queues["orders"].Fail(t, 1)
	}
	s.Restart()
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: messages, Dead: messages})
	require.EqualValues(t, messages, s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything}).GetCounts().GetSent())
	s.requirePeakBelow(1000)
}
