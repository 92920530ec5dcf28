package faults

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// workers is how many goroutines share a route's keys. Each starts on its own replica.
const workers = 3

func (a *application) consume(ctx context.Context) {
	var running sync.WaitGroup
	var inboxes [workers]chan arrival
	for i := range inboxes {
		inboxes[i] = make(chan arrival, prefetch)
		running.Go(func() { a.work(ctx, a.fleet.caller(i), inboxes[i]) })
	}
	for timing.Sleep(ctx, poll) {
		a.queue.consume(ctx, func(m arrival) {
			// A marker is VERSION.STORE.LETTER.SEND.
			if parts := strings.Split(m.marker, "."); len(parts) == 4 {
				m.Letter = parts[2]
				m.Send, _ = strconv.Atoi(parts[3])
				signal(a.resent)
			}
			m.Route = a.name
			inboxes[crc32.ChecksumIEEE([]byte(m.Key))%workers] <- m
		})
	}
	for _, inbox := range inboxes {
		close(inbox)
	}
	running.Wait()
}

func signal(moment chan struct{}) {
	select {
	case moment <- struct{}{}:
	default:
	}
}

// work takes whatever has arrived as one batch.
func (a *application) work(ctx context.Context, gateway *caller, inbox chan arrival) {
	for first := range inbox {
		waiting := []arrival{first}
		for range len(inbox) {
			waiting = append(waiting, <-inbox)
		}
		if a.level != screenLevel {
			a.handle(ctx, gateway, waiting)
			continue
		}
		// A failure changes the verdict of the next message of its key.
		for len(waiting) > 0 {
			var heads []arrival
			heads, waiting = firstOfEachKey(waiting)
			a.handle(ctx, gateway, a.screen(ctx, gateway, heads))
		}
	}
}

func firstOfEachKey(batch []arrival) (heads, rest []arrival) {
	for _, m := range batch {
		if slices.ContainsFunc(heads, func(head arrival) bool { return head.Key == m.Key }) {
			rest = append(rest, m)
		} else {
			heads = append(heads, m)
		}
	}
	return heads, rest
}

// screen returns the messages that the handler should see, and settles the others.
func (a *application) screen(ctx context.Context, gateway *caller, batch []arrival) (passed []arrival) {
	for i, verdict := range gateway.verdicts(ctx, func(ctx context.Context, c *gatewaybed.Client) (judged, error) {
		return c.Messages.Screen(ctx, &dlqv1.ScreenRequest{Route: a.name, Messages: messagesOf(batch)})
	}) {
		if verdict.GetAction() == dlqv1.Action_ACTION_PROCESS {
			passed = append(passed, batch[i])
		} else {
			a.journal.delivered(batch[i].Delivery)
			batch[i].obey(verdict)
		}
	}
	return passed
}

func (a *application) handle(ctx context.Context, gateway *caller, batch []arrival) {
	var succeeded, failed []arrival
	for _, m := range batch {
		var body payload
		_ = json.Unmarshal([]byte(m.Body), &body) // The checker reports a damaged body.
		m.Handled = m.Send >= body.Failures
		if m.Handled {
			succeeded = append(succeeded, m)
		} else {
			failed = append(failed, m)
		}
		a.journal.delivered(m.Delivery)
	}
	if len(failed) > 0 {
		signal(a.failing)
		a.fail(ctx, gateway, failed)
	}
	if len(succeeded) > 0 {
		a.succeed(ctx, gateway, succeeded)
	}
}

func (a *application) fail(ctx context.Context, gateway *caller, batch []arrival) {
	if a.level == captureLevel {
		var rejecting sync.WaitGroup
		for _, m := range batch {
			rejecting.Go(m.reject)
		}
		rejecting.Wait()
		return
	}
	request := &dlqv1.BatchReportFailuresRequest{Route: a.name}
	for i, message := range messagesOf(batch) {
		request.Failures = append(request.Failures, &dlqv1.Failure{
			Message: message, Reason: dlqv1.Reason_REASON_TIMEOUT, RequestId: batch[i].ID + "/" + batch[i].marker,
		})
	}
	for i, verdict := range gateway.verdicts(ctx, func(ctx context.Context, c *gatewaybed.Client) (judged, error) {
		return c.Messages.BatchReportFailures(ctx, request)
	}) {
		batch[i].obey(verdict)
	}
}

func (a *application) succeed(ctx context.Context, gateway *caller, batch []arrival) {
	if a.level == captureLevel {
		for _, m := range batch {
			m.ack()
		}
		return
	}
	for i, verdict := range gateway.verdicts(ctx, func(ctx context.Context, c *gatewaybed.Client) (judged, error) {
		return c.Messages.Complete(ctx, &dlqv1.CompleteRequest{Route: a.name, Messages: messagesOf(batch)})
	}) {
		batch[i].obey(verdict)
	}
}

func (m arrival) obey(verdict *dlqv1.Verdict) {
	if verdict.GetAck() {
		m.ack()
	}
}

func messagesOf(batch []arrival) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(batch))
	for i, m := range batch {
		headers := []*dlqv1.Header{{Name: TraceHeader, Value: &dlqv1.Header_Text{Text: m.Trace}}}
		if m.marker != "" {
			headers = append(headers, &dlqv1.Header{Name: markerHeader, Value: &dlqv1.Header_Text{Text: m.marker}})
		}
		messages[i] = &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: m.ID}, KeyValue: &dlqv1.Message_Key{Key: m.Key}, ContentType: m.ContentType,
			Body: &dlqv1.Message_Text{Text: m.Body}, Headers: headers, Origin: m.origin,
		}
	}
	return messages
}
