package sqs

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http/httptrace"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
)

// safeBatchBytes is a batch size that every queue takes. One that allows larger
// messages allows batches as large.
const safeBatchBytes = 256 << 10

var (
	errBehind     = errors.New("not sent: an earlier message of its group may still have to go first")
	errUnanswered = errors.New("SQS's answer does not mention the message")
)

// pending is a message on its way, and the place for its outcome.
type pending struct {
	*wire.Entry
	outcome *drivers.Outcome
}

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	q, err := b.describeRecently(ctx, address)
	if errors.Is(err, drivers.ErrNotFound) || isDenied(err) {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	} else if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	outcomes := make([]drivers.Outcome, len(messages))
	var unsent []pending
	for i, message := range messages {
		entry, err := wire.Encode(message, isFIFO(address), q.maxBytes())
		if err != nil {
			outcomes[i] = drivers.Outcome{Status: drivers.Rejected, Err: err}
			continue
		}
		entry.Id = aws.String(strconv.Itoa(i))
		unsent = append(unsent, pending{entry, &outcomes[i]})
	}

	var requests errgroup.Group
	requests.SetLimit(maxRequests)
	for _, lane := range lanes(q, unsent) {
		requests.Go(func() error {
			b.sendInOrder(ctx, q, batches(q, lane)...)
			return nil
		})
	}
	_ = requests.Wait()
	return outcomes
}

// lanes splits messages into runs that can go side by side. A FIFO group stays in one.
func lanes(q *queue, messages []pending) [][]pending {
	if !isFIFO(q.name) {
		return batches(q, messages)
	}
	split := make([][]pending, min(maxRequests, (len(messages)+maxEntries-1)/maxEntries))
	for _, m := range messages {
		i := crc32.ChecksumIEEE([]byte(*m.MessageGroupId)) % uint32(len(split))
		split[i] = append(split[i], m)
	}
	return split
}

func batches(q *queue, messages []pending) (split [][]pending) {
	limit := max(q.maxBytes(), safeBatchBytes)
	for len(messages) > 0 {
		n, size := 1, messages[0].Size
		for ; n < min(len(messages), maxEntries) && size+messages[n].Size <= limit; n++ {
			size += messages[n].Size
		}
		split, messages = append(split, messages[:n]), messages[n:]
	}
	return split
}

// sendInOrder sends batches one after another. Once a FIFO message is neither
// confirmed nor rejected, the rest of its group stays behind it.
func (b *broker) sendInOrder(ctx context.Context, q *queue, batches ...[]pending) {
	stalled := map[string]bool{}
	for len(batches) > 0 {
		var batch []pending
		for _, m := range batches[0] {
			if stalled[aws.ToString(m.MessageGroupId)] {
				*m.outcome = drivers.Outcome{Status: drivers.Retryable, Err: errBehind}
			} else {
				batch = append(batch, m)
			}
		}
		batches = batches[1:]
		if len(batch) == 0 {
			continue
		}
		// SQS refuses a whole batch for some faults of one entry. Alone, the others pass.
		err := b.send(ctx, q, batch)
		if len(batch) > 1 && isAboutContent(err) && batch[0].outcome.Status == drivers.Rejected {
			batches = append(slices.Collect(slices.Chunk(batch, 1)), batches...)
			continue
		}
		for _, m := range batch {
			if status := m.outcome.Status; isFIFO(q.name) && (status == drivers.Unknown || status == drivers.Retryable) {
				stalled[*m.MessageGroupId] = true
			}
		}
	}
}

// send makes one request, records its outcomes, and returns any error of the whole.
func (b *broker) send(ctx context.Context, q *queue, batch []pending) error {
	request := &sqs.SendMessageBatchInput{QueueUrl: &q.url}
	outcomes := map[string]*drivers.Outcome{}
	for _, m := range batch {
		request.Entries = append(request.Entries, m.SendMessageBatchRequestEntry)
		*m.outcome = drivers.Outcome{Status: drivers.Unknown, Err: errUnanswered}
		outcomes[*m.Id] = m.outcome
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	answer, err := b.client.SendMessageBatch(ctx, request)
	if err != nil {
		for _, outcome := range outcomes {
			*outcome = drivers.Outcome{Status: requestStatus(err, connected.Load()), Err: aboutQueue(q.name, err)}
		}
		return err
	}
	for _, sent := range answer.Successful {
		if outcome := outcomes[aws.ToString(sent.Id)]; outcome != nil {
			*outcome = drivers.Outcome{Status: drivers.Confirmed}
		}
	}
	for _, failed := range answer.Failed {
		if outcome, code := outcomes[aws.ToString(failed.Id)], aws.ToString(failed.Code); outcome != nil {
			*outcome = drivers.Outcome{Status: entryStatus(code, failed.SenderFault), Err: fmt.Errorf("%s: %s", code, aws.ToString(failed.Message))}
		}
	}
	return nil
}
