package kafka

import (
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

// runBytes is how much is sent at once. It is under Kafka's default batch limit.
const runBytes = 1_000_000

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	t, err := b.describe(ctx, address)
	if isAny(err, drivers.ErrNotFound, kerr.TopicAuthorizationFailed, kerr.InvalidTopicException) {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	p, err := b.takeProducer(t)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	call := publication{broker: b, producer: p, topic: t, partitioner: kgo.StickyKeyPartitioner(nil).ForTopic(t.name)}
	outcomes := make([]drivers.Outcome, len(messages))
	var run []item
	var bytes int
	for i, message := range messages {
		next := item{message, call.record(message), &outcomes[i]}
		if bytes+size(next.record) > runBytes {
			call.send(ctx, run)
			run, bytes = nil, 0
		}
		run = append(run, next)
		bytes += size(next.record)
	}
	call.send(ctx, run)
	b.returnProducer(p, call.stopped == nil)
	return outcomes
}

// publication is one call of Publish.
type publication struct {
	broker      *broker
	producer    *producer
	topic       topic
	partitioner kgo.TopicPartitioner
	// stopped is why nothing more is sent. A later record must not overtake one that
	// the gateway may send again.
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

// send sets the outcome of every item. Kafka refuses a whole batch for one record, so a
// refused run is halved until that record stands alone.
func (p *publication) send(ctx context.Context, run []item) {
	refused := p.sendOnce(ctx, run, false)
	switch {
	case len(refused) > 1:
		p.send(ctx, refused[:len(refused)/2])
		p.send(ctx, refused[len(refused)/2:])
	case len(refused) == 1 && isTooLarge(refused[0].outcome.Err):
		p.sendSmaller(ctx, refused[0])
	}
}

// sendSmaller tries to make a record fit. It fitted once, but its producer may have
// compressed it, and it had no marker then.
func (p *publication) sendSmaller(ctx context.Context, it item) {
	tooLarge := *it.outcome
	// settled is false if the record is still too large, or the broker takes no gzip.
	settled := func(version item, compress bool) bool {
		p.sendOnce(ctx, []item{version}, compress)
		if compress && isAny(it.outcome.Err, kerr.UnsupportedForMessageFormat, kerr.UnsupportedCompressionType) && it.outcome.Status == drivers.Rejected {
			*it.outcome, p.stopped = tooLarge, nil
		}
		return !isTooLarge(it.outcome.Err)
	}
	if settled(it, true) || it.message.Marker == "" {
		return
	}
	unmarked := drivers.Outgoing{Message: it.message.Message}
	smaller := item{unmarked, p.record(unmarked), it.outcome}
	if !settled(smaller, false) {
		settled(smaller, true)
	}
}

// sendOnce sets the outcome of every item, and returns those whose batch was refused
// for some record in it.
func (p *publication) sendOnce(ctx context.Context, run []item, compress bool) (refused []item) {
	if p.stopped == nil {
		p.stopped = ctx.Err()
	}
	if p.stopped != nil {
		for _, it := range run {
			*it.outcome = drivers.Outcome{Status: drivers.Retryable, Err: fmt.Errorf("not sent: %w", p.stopped)}
		}
		return nil
	}
	records := make([]*kgo.Record, len(run))
	for i, it := range run {
		records[i] = it.record
	}
	errs, traffic := p.producer.produce(ctx, records, compress)
	leadersNow := sync.OnceValue(func() map[int32]leader {
		t, _ := p.broker.describe(ctx, p.topic.name) // With no answer, every leader counts as changed.
		return t.leaders
	})
	for i, err := range errs {
		sent := attempt{requested: len(traffic.asked) > 0, lostAnswer: traffic.lostAnswer}
		if isRecordRefusal(err) {
			refused = append(refused, run[i])
		} else if err != nil {
			p.stopped = err
			if sent.requested && !sent.lostAnswer {
				partition := records[i].Partition
				sent.leaderChanged = traffic.reachedDeposedLeader(p.topic.leaders[partition], leadersNow(), partition)
			}
		}
		*run[i].outcome = drivers.Outcome{Status: sent.status(err), Err: err}
	}
	return refused
}
