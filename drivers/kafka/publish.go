package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

// runBytes is how much is sent at once. It is under Kafka's default batch limit.
const runBytes = 1_000_000

var (
	// recordRefusals are caused by some record, and fail its whole batch.
	recordRefusals = []error{kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp}
	// topicRefusals would meet any record.
	topicRefusals = []error{
		drivers.ErrNotFound, kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed,
		kerr.InvalidTopicException, kerr.PolicyViolation,
	}
)

func isAny(err error, targets []error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	t, err := b.describe(ctx, address)
	if isAny(err, topicRefusals) {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	p, err := b.takeProducer(t)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	call := publication{producer: p, topic: t, partitioner: kgo.StickyKeyPartitioner(nil).ForTopic(t.name)}
	outcomes := make([]drivers.Outcome, len(messages))
	var run []item
	var bytes int
	for i, message := range messages {
		next := item{message, call.record(message), &outcomes[i]}
		if bytes += size(next.record); bytes > runBytes {
			call.send(ctx, run)
			run, bytes = nil, size(next.record)
		}
		run = append(run, next)
	}
	call.send(ctx, run)
	b.returnProducer(p, call.stopped == nil)
	return outcomes
}

// publication is one call of Publish.
type publication struct {
	producer    *producer
	topic       topic
	partitioner kgo.TopicPartitioner
	// stopped is why nothing more is sent: a later record must not overtake one
	// that may be sent again.
	stopped error
}

type item struct {
	message drivers.Outgoing
	record  *kgo.Record
	outcome *drivers.Outcome
}

// record goes to the partition that the message came from, since producers'
// libraries disagree on how to hash a key. Failing that it hashes as Java does.
func (p *publication) record(message drivers.Outgoing) *kgo.Record {
	record := toRecord(message)
	record.Topic = p.topic.name
	origin := message.Message.GetOrigin()
	_, exists := p.topic.leaders[origin.GetPartition()]
	if origin != nil && origin.Partition != nil && exists && (origin.Address == "" || origin.Address == p.topic.name) {
		record.Partition = origin.GetPartition()
	} else {
		record.Partition = int32(p.partitioner.Partition(record, len(p.topic.leaders)))
	}
	return record
}

// send sets the outcome of every item. Kafka refuses a whole batch for one
// record, so a refused run is halved until that record stands alone.
func (p *publication) send(ctx context.Context, run []item) {
	if p.stopped == nil {
		p.stopped = ctx.Err()
	}
	if p.stopped != nil {
		for _, it := range run {
			*it.outcome = drivers.Outcome{Status: drivers.Retryable, Err: fmt.Errorf("not sent: %w", p.stopped)}
		}
		return
	}
	records := make([]*kgo.Record, len(run))
	for i, it := range run {
		records[i] = it.record
	}
	var refused []item
	for i, err := range p.producer.produce(ctx, records) {
		*run[i].outcome = p.outcomeOf(err)
		if isAny(err, recordRefusals) {
			refused = append(refused, run[i])
		} else if err != nil {
			p.stopped = err
		}
	}
	switch {
	case len(refused) > 1:
		p.send(ctx, refused[:len(refused)/2])
		p.send(ctx, refused[len(refused)/2:])
	case len(refused) == 1 && refused[0].message.Marker != "" && errors.Is(refused[0].outcome.Err, kerr.MessageTooLarge):
		// The message fitted once, so the marker may be what takes it over the limit.
		bare := drivers.Outgoing{Message: refused[0].message.Message}
		p.send(ctx, []item{{bare, p.record(bare), refused[0].outcome}})
	}
}

func (p *publication) outcomeOf(err error) drivers.Outcome {
	switch {
	case err == nil:
		return drivers.Outcome{Status: drivers.Confirmed}
	case isAny(err, recordRefusals) || isAny(err, topicRefusals):
		return drivers.Outcome{Status: drivers.Rejected, Err: err}
	case errors.Is(err, kgo.ErrRecordTimeout) && !p.producer.lostAnswer.Load():
		// An idempotent producer times a record out only if its latest try wrote nothing.
		return drivers.Outcome{Status: drivers.Retryable, Err: err}
	}
	return drivers.Outcome{Status: drivers.Unknown, Err: err}
}
