package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/testbed/gatewaybed"
)

// level is how far an application's consumer is integrated with the gateway.
type level string

const (
	// captureLevel rejects a failed message, and never calls the gateway.
	captureLevel level = "capture"
	// reportLevel reports failures, which climb the ladder, and completes successes.
	reportLevel level = "report"
	// screenLevel also screens, on a route that holds keys.
	screenLevel level = "screen"
)

const (
	keys     = 16
	prefetch = 128
)

// failures is how many sends of successive messages fail. With the ladder's two
// rungs, the last needs a replay.
var failures = []int{1, 0, 1, 2, 1, 1, 2, 1, 1, 3}

type payload struct {
	ID string `json:"id"`
	// Failures makes the outcome depend on the send alone, so that a broker's
	// redelivery of a send ends as the first delivery did.
	Failures int    `json:"failures"`
	Noise    string `json:"noise"`
}

// application is the producer and the consumer of one route.
type application struct {
	name    string
	level   level
	broker  broker
	queue   queue
	fleet   *fleet
	journal *journal

	// owed is how many more messages the producer must get confirmed.
	owed atomic.Int64
	// failing is signalled as a failure is handed over, and resent as a send arrives.
	failing, resent chan struct{}
}

func signal(moment chan struct{}) {
	select {
	case moment <- struct{}{}:
	default:
	}
}

// produce never publishes a message twice: it replaces an unconfirmed one with a new one.
func (a *application) produce(ctx context.Context, random *rand.Rand) {
	for serial := 0; sleep(ctx, poll); {
		batch := make([]Content, min(a.owed.Load(), prefetch))
		if len(batch) == 0 {
			continue
		}
		for i := range batch {
			serial++
			id := a.name + "-" + strconv.Itoa(serial)
			noise := strings.Repeat(fmt.Sprintf("%016x é ", random.Uint64()), random.IntN(50))
			body, _ := json.Marshal(payload{ID: id, Failures: failures[serial%len(failures)], Noise: noise})
			batch[i] = Content{
				Route: a.name, ID: id, Key: "key-" + strconv.Itoa(random.IntN(keys)), ContentType: "application/json",
				Trace: strconv.FormatUint(random.Uint64(), 36), Body: string(body),
			}
		}
		for i, confirmed := range a.queue.publish(ctx, batch) {
			if a.journal.published(Publication{batch[i], confirmed}); confirmed {
				a.owed.Add(-1)
			}
		}
	}
}

// consume handles the messages of one key in turn, and different keys at once.
func (a *application) consume(ctx context.Context) {
	var workers sync.WaitGroup
	inboxes := make([]chan arrival, keys)
	for i := range inboxes {
		inboxes[i] = make(chan arrival, prefetch)
		workers.Go(func() {
			gateway := a.fleet.caller(i)
			for m := range inboxes[i] {
				a.handle(ctx, gateway, m)
			}
		})
	}
	for sleep(ctx, poll) {
		a.queue.consume(ctx, func(m arrival) {
			// A marker is VERSION.STORE.LETTER.SEND.
			if parts := strings.Split(m.marker, "."); len(parts) == 4 {
				m.Letter = parts[2]
				m.Send, _ = strconv.Atoi(parts[3])
				signal(a.resent)
			}
			m.Route = a.name
			inboxes[crc32.ChecksumIEEE([]byte(m.Key))%keys] <- m
		})
	}
	for _, inbox := range inboxes {
		close(inbox)
	}
	workers.Wait()
}

func (a *application) handle(ctx context.Context, gateway *caller, m arrival) {
	messages := []*dlqv1.Message{m.message()}
	if a.level == screenLevel {
		verdict := gateway.verdict(ctx, func(ctx context.Context, c *gatewaybed.Client) ([]*dlqv1.Verdict, error) {
			response, err := c.Messages.Screen(ctx, &dlqv1.ScreenRequest{Route: a.name, Messages: messages})
			return response.GetVerdicts(), err
		})
		if verdict.GetAction() != dlqv1.Action_ACTION_PROCESS {
			a.journal.delivered(m.Delivery)
			m.obey(verdict)
			return
		}
	}
	var body payload
	_ = json.Unmarshal([]byte(m.Body), &body) // The checker reports a damaged body.
	m.Handled = m.Send >= body.Failures
	if a.journal.delivered(m.Delivery); !m.Handled {
		signal(a.failing)
	}
	switch {
	case a.level == captureLevel && m.Handled:
		m.ack()
	case a.level == captureLevel:
		m.reject()
	case m.Handled:
		m.obey(gateway.verdict(ctx, func(ctx context.Context, c *gatewaybed.Client) ([]*dlqv1.Verdict, error) {
			response, err := c.Messages.Complete(ctx, &dlqv1.CompleteRequest{Route: a.name, Messages: messages})
			return response.GetVerdicts(), err
		}))
	default:
		m.obey(gateway.verdict(ctx, func(ctx context.Context, c *gatewaybed.Client) ([]*dlqv1.Verdict, error) {
			response, err := c.Messages.ReportFailure(ctx, &dlqv1.ReportFailureRequest{
				Route: a.name, Message: messages[0], Reason: dlqv1.Reason_REASON_TIMEOUT, RequestId: m.ID + "/" + m.marker,
			})
			return []*dlqv1.Verdict{response.GetVerdict()}, err
		}))
	}
}

func (m arrival) obey(verdict *dlqv1.Verdict) {
	if verdict.GetAck() {
		m.ack()
	}
}

func (m arrival) message() *dlqv1.Message {
	headers := []*dlqv1.Header{{Name: TraceHeader, Value: &dlqv1.Header_Text{Text: m.Trace}}}
	if m.marker != "" {
		headers = append(headers, &dlqv1.Header{Name: markerHeader, Value: &dlqv1.Header_Text{Text: m.marker}})
	}
	return &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: m.ID}, KeyValue: &dlqv1.Message_Key{Key: m.Key}, ContentType: m.ContentType,
		Body: &dlqv1.Message_Text{Text: m.Body}, Headers: headers, Origin: m.origin,
	}
}
