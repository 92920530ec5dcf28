package sqs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

func batchesSplitByBytes(f *fixture) {
	f.bed.Create(f, "large", map[string]string{"MaximumMessageSize": "1048576"})
	var requests atomic.Int32
	f.intercept("SendMessageBatch", func(call sqsbed.Call) (int, []byte) {
		requests.Add(1)
		return call.Forward()
	})
	f.deliver("large", times(3, text(strings.Repeat("x", 400<<10)))...)
	assert.EqualValues(f, 2, requests.Load())
}

func requestFailures(f *fixture) {
	source := f.standard().Route().Source
	for _, c := range []struct {
		status int
		code   string
		want   drivers.Status
	}{
		{http.StatusInternalServerError, "InternalError", drivers.Unknown},
		{http.StatusServiceUnavailable, "ServiceUnavailable", drivers.Unknown},
		{http.StatusOK, "an answer that names no entry", drivers.Unknown},
		{http.StatusBadRequest, "RequestThrottled", drivers.Retryable},
		{http.StatusServiceUnavailable, "ThrottlingException", drivers.Retryable},
		{http.StatusBadRequest, "KmsDisabled", drivers.Retryable},
		{http.StatusForbidden, "ExpiredToken", drivers.Retryable},
		{http.StatusForbidden, "AccessDenied", drivers.Rejected},
		{http.StatusBadRequest, "QueueDoesNotExist", drivers.Rejected},
	} {
		var requests atomic.Int32
		f.intercept("SendMessageBatch", func(sqsbed.Call) (int, []byte) {
			requests.Add(1)
			return refusal(c.status, c.code)
		})
		assert.Equal(f, times(2, c.want), f.publish(source, text("a"), text("b")), c.code)
		assert.EqualValues(f, 1, requests.Load(), "%s was retried", c.code)
	}

	cancelled, cancel := context.WithCancel(f.ctx)
	cancel()
	assert.Equal(f, drivers.Retryable, f.broker.Publish(cancelled, source, []drivers.Outgoing{{Message: text("a")}})[0].Status)
}

func entryFailures(f *fixture) {
	source := f.standard().Route().Source
	f.intercept("SendMessageBatch", func(sqsbed.Call) (int, []byte) {
		return http.StatusOK, []byte(`{"Successful":[{"Id":"3","MessageId":"m"}],"Failed":[
			{"Id":"2","Code":"InternalError"},
			{"Id":"1","Code":"ThrottlingException","SenderFault":true},
			{"Id":"0","Code":"InvalidParameterValue","SenderFault":true}]}`)
	})
	assert.Equal(f, []drivers.Status{drivers.Rejected, drivers.Retryable, drivers.Unknown, drivers.Confirmed}, f.publish(source, times(4, text("a"))...))
}

func oneEntrySpoilsABatch(f *fixture) {
	queue := f.standard()
	f.intercept("SendMessageBatch", func(call sqsbed.Call) (int, []byte) {
		if strings.Contains(string(call.Body), "spoiled") {
			return refusal(http.StatusBadRequest, "InvalidParameterValue")
		}
		return call.Forward()
	})
	assert.Equal(f, []drivers.Status{drivers.Confirmed, drivers.Rejected, drivers.Confirmed},
		f.publish(queue.Route().Source, text("a"), text("spoiled"), text("b")))
	queue.Take(f, 2)
	assert.True(f, queue.Empty(f))
}

func standardRequestsOverlap(f *fixture) {
	route := f.standard().Route()
	// No request is answered until all four have arrived.
	var arrived sync.WaitGroup
	arrived.Add(4)
	f.intercept("SendMessageBatch", func(call sqsbed.Call) (int, []byte) {
		arrived.Done()
		arrived.Wait()
		return call.Forward()
	})
	f.deliver(route.DeadLetters, times(40, text("a"))...)

	all, receiver := f.drain(route, 40)
	identities := map[string]bool{}
	for _, delivery := range all {
		identities[string(delivery.Identity)] = true
	}
	assert.Len(f, identities, 40)
	require.NoError(f, receiver.Extend(f.ctx, all))
	require.NoError(f, receiver.Ack(f.ctx, all))
}

func fifoKeepsGroupOrder(f *fixture) {
	queue := f.fifo()
	var messages []*dlqv1.Message
	want, got := map[string][]string{}, map[string][]string{}
	for i := range 60 {
		// Bodies repeat, which content-based deduplication must not collapse.
		key, body := []string{"a", "b", "not a group id"}[i%3], fmt.Sprint(i/6)
		messages, want[key] = append(messages, keyed(key, body)), append(want[key], body)
	}
	f.deliver(queue.Route().Source, messages...)
	for _, message := range queue.Take(f, len(messages)) {
		got[message.GetKey()] = append(got[message.GetKey()], message.GetText())
	}
	assert.Equal(f, want, got)
}

func fifoGroupWaitsBehindDoubt(f *fixture) {
	queue := f.fifo()
	f.intercept("SendMessageBatch", func(call sqsbed.Call) (int, []byte) {
		var request struct {
			Entries []struct{ MessageBody string }
		}
		if assert.NoError(f, json.Unmarshal(call.Body, &request)) && request.Entries[0].MessageBody == "first" {
			return refusal(http.StatusInternalServerError, "InternalError")
		}
		return call.Forward()
	})
	assert.Equal(f, append(times(10, drivers.Unknown), drivers.Retryable),
		f.publish(queue.Route().Source, append(times(10, keyed("k", "first")), keyed("k", "later"))...))
	assert.True(f, queue.Empty(f))
}

func failedDeleteIsAnError(f *fixture) {
	route := f.standard().Route()
	f.deliver(route.DeadLetters, text("a"))
	all, receiver := f.drain(route, 1)
	f.intercept("DeleteMessageBatch", func(sqsbed.Call) (int, []byte) {
		return http.StatusOK, []byte(`{"Failed":[{"Id":"0","Code":"ReceiptHandleIsInvalid","SenderFault":true}]}`)
	})
	assert.ErrorContains(f, receiver.Ack(f.ctx, all), "ReceiptHandleIsInvalid")
}
