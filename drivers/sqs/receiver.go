package sqs

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	maxWait = 20 * time.Second
	// linger lets polls that were started together end in one batch.
	linger = 10 * time.Millisecond
)

var errReceiverClosed = errors.New("the receiver is closed")

// receiver polls only on demand. A poll outlives the call of Receive that began
// it, because SQS would still hide, and count, the messages of an abandoned one.
type receiver struct {
	*broker
	name, url string
	decode    func(*types.Message) drivers.Delivery

	alive   context.Context
	stop    context.CancelFunc
	results chan polled

	// The rest belongs to Receive.
	underWay int
	// backlog says that the last poll was full, so that more are worth making at once.
	backlog bool
	// pollBytes is the size of the last poll's bodies.
	pollBytes int
	ready     []drivers.Delivery
}

// handle is a Delivery.Handle.
type handle struct {
	receipt  *string
	lockedAt time.Time
}

type polled struct {
	deliveries []drivers.Delivery
	err        error
}

func (b *broker) subscribe(ctx context.Context, name string, decode func(*types.Message) drivers.Delivery) (drivers.Receiver, error) {
	url, err := b.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	b.drained.Store(name, true)
	r := &receiver{broker: b, name: name, url: url, decode: decode, results: make(chan polled, maxRequests)}
	r.alive, r.stop = context.WithCancel(context.Background())
	return r, nil
}

func (r *receiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	// A delivery whose lock ran out while nobody asked for it will come again.
	r.ready = slices.DeleteFunc(r.ready, r.lapsed)
	for len(r.ready) == 0 {
		if r.alive.Err() != nil {
			return nil, errReceiverClosed
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.startPolls(ctx, limit)
		if err := r.collect(ctx, limit); err != nil {
			return nil, err
		}
	}
	n := 0
	for size := 0; n < min(limit, len(r.ready)) && size < drivers.BatchBytes; n++ {
		size += len(r.ready[n].Message.GetText())
	}
	batch := slices.Clone(r.ready[:n])
	// The caller counts a lock from now.
	if slices.ContainsFunc(batch, func(d drivers.Delivery) bool { return age(d) > r.lock/4 }) {
		if err := r.Extend(ctx, batch); err != nil {
			return nil, err
		}
	}
	r.ready = slices.Delete(r.ready, 0, n)
	return batch, nil
}

func age(d drivers.Delivery) time.Duration { return time.Since(d.Handle.(handle).lockedAt) }

func (r *receiver) lapsed(d drivers.Delivery) bool { return age(d) >= r.lock }

func (r *receiver) startPolls(ctx context.Context, limit int) {
	wanted, wait := 1, maxWait
	if r.backlog {
		wanted = max(1, min(limit/maxEntries, maxRequests, drivers.BatchBytes/max(r.pollBytes, 1)))
	}
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(max(time.Until(deadline), time.Second), maxWait)
	}
	for ; r.underWay < wanted; r.underWay++ {
		go func() { r.results <- r.poll(min(limit, maxEntries), wait) }()
	}
}

// collect waits for one poll to end, and briefly for the others.
func (r *receiver) collect(ctx context.Context, limit int) error {
	var enough <-chan time.Time
	for r.underWay > 0 && len(r.ready) < limit {
		select {
		case result := <-r.results:
			r.underWay--
			if result.err != nil {
				return result.err
			}
			r.backlog, r.pollBytes = len(result.deliveries) == maxEntries, 0
			for _, delivery := range result.deliveries {
				r.pollBytes += len(delivery.Message.GetText())
			}
			r.ready = append(r.ready, slices.DeleteFunc(result.deliveries, r.lapsed)...)
			if enough == nil {
				enough = time.After(linger)
			}
		case <-enough:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (r *receiver) poll(limit int, wait time.Duration) polled {
	answer, err := r.client.ReceiveMessage(r.alive, &sqs.ReceiveMessageInput{
		QueueUrl: &r.url, MaxNumberOfMessages: int32(limit),
		WaitTimeSeconds: int32(wait / time.Second), VisibilityTimeout: int32(r.lock / time.Second),
		MessageAttributeNames:       []string{"All"},
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	if err != nil {
		return polled{err: aboutQueue(r.name, err)}
	}
	deliveries := make([]drivers.Delivery, len(answer.Messages))
	for i := range answer.Messages {
		from := &answer.Messages[i]
		to := r.decode(from)
		to.Identity, to.Redelivered = identity(from), receiveCount(from) > 1
		to.Handle = handle{from.ReceiptHandle, time.Now()}
		deliveries[i] = to
	}
	return polled{deliveries: deliveries}
}

// identity is the time of sending, so that it grows, and then SQS's message id.
func identity(m *types.Message) []byte {
	sent, _ := strconv.ParseUint(m.Attributes["SentTimestamp"], 10, 64)
	return append(binary.BigEndian.AppendUint64(nil, sent), aws.ToString(m.MessageId)...)
}

func (r *receiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	return r.inBatches(deliveries, func(batch []drivers.Delivery) ([]types.BatchResultErrorEntry, error) {
		request := &sqs.DeleteMessageBatchInput{QueueUrl: &r.url}
		for i, d := range batch {
			request.Entries = append(request.Entries, types.DeleteMessageBatchRequestEntry{
				Id: aws.String(strconv.Itoa(i)), ReceiptHandle: d.Handle.(handle).receipt,
			})
		}
		answer, err := r.client.DeleteMessageBatch(ctx, request)
		if err != nil {
			return nil, err
		}
		return answer.Failed, nil
	})
}

func (r *receiver) Extend(ctx context.Context, deliveries []drivers.Delivery) error {
	return r.inBatches(deliveries, func(batch []drivers.Delivery) ([]types.BatchResultErrorEntry, error) {
		request := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &r.url}
		for i, d := range batch {
			request.Entries = append(request.Entries, types.ChangeMessageVisibilityBatchRequestEntry{
				Id: aws.String(strconv.Itoa(i)), ReceiptHandle: d.Handle.(handle).receipt, VisibilityTimeout: int32(r.lock / time.Second),
			})
		}
		answer, err := r.client.ChangeMessageVisibilityBatch(ctx, request)
		if err != nil {
			return nil, err
		}
		return answer.Failed, nil
	})
}

// inBatches makes requests side by side. One that succeeds can still have failed entries.
func (r *receiver) inBatches(deliveries []drivers.Delivery, request func([]drivers.Delivery) ([]types.BatchResultErrorEntry, error)) error {
	var requests errgroup.Group
	requests.SetLimit(maxRequests)
	for batch := range slices.Chunk(deliveries, maxEntries) {
		requests.Go(func() error {
			failed, err := request(batch)
			if len(failed) > 0 {
				err = fmt.Errorf("SQS refused %d of %d receipts: %s", len(failed), len(batch), aws.ToString(failed[0].Code))
			}
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return aboutQueue(r.name, err)
	}
	return nil
}

func (r *receiver) LockPeriod() time.Duration { return r.lock }

// Close leaves unacknowledged deliveries to come back when their locks run out.
func (r *receiver) Close() error {
	r.stop()
	return nil
}
