package kafka_test

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/kafka"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

const patience = 3 * time.Minute

// TestMain runs many tests at once, since they mostly wait.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// TestKafka has every test that needs only one real broker, so that they can share it.
func TestKafka(t *testing.T) {
	pki := testbed.Certificates(t)
	bed := kafkabed.Start(t, secured(t, pki))
	// This one measures the heap, so it runs before any other.
	t.Run("CompressedBacklogIsNotHeldInMemory", func(t *testing.T) { compressedBacklogIsNotHeldInMemory(realFixture(t, bed)) })
	t.Parallel()
	// These need a fresh scan of the groups each time, so they end before the others add over a hundred.
	t.Run("WithFewGroups", func(t *testing.T) {
		runTogether(t, bed, map[string]func(*fixture){
			"CheckTopicSettings":                    checkTopicSettings,
			"CheckNames":                            checkNames,
			"TopicWithOneGroupIsStillTakenAsShared": topicWithOneGroupIsStillTakenAsShared,
			"CheckNamesEveryKindOfGroup":            checkNamesEveryKindOfGroup,
			"GatewayIsNotAnotherConsumer":           gatewayIsNotAnotherConsumer,
			"DiscoverGoesByTheUsualNames":           discoverGoesByTheUsualNames,
			"DiscoverLeavesALiveTopicAlone":         discoverLeavesALiveTopicAlone,
			"ShareGroupNamesItsDeadLetters":         shareGroupNamesItsDeadLetters,
		})
	})
	t.Run("Conformance", func(t *testing.T) {
		t.Parallel()
		drivertest.Run(t, bed)
	})
	t.Run("Security", func(t *testing.T) {
		t.Parallel()
		testSecurity(t, bed, pki)
	})
	runTogether(t, bed, map[string]func(*fixture){
		"BacklogIsWhatIsNotAcknowledged":                   backlogIsWhatIsNotAcknowledged,
		"TransactionsLeaveNoBacklog":                       transactionsLeaveNoBacklog,
		"DeletedDeadLettersStayADangerAfterCaptureResumes": deletedDeadLettersStayADangerAfterCaptureResumes,
		"LossShowsOnAPartitionThatNeverHadALetter":         lossShowsOnAPartitionThatNeverHadALetter,
		"LossShowsWhileCaptureIsPaused":                    lossShowsWhileCaptureIsPaused,
		"DeletionsBeforeTheFirstCaptureAreAWarning":        deletionsBeforeTheFirstCaptureAreAWarning,
		"ReadLogTakesFromEachPartitionByItsSize":           readLogTakesFromEachPartitionByItsSize,
		"RouteSpelling":                                    routeSpelling,
		"PartitionOfAReplay":                               partitionOfAReplay,
		"ReplayKeepsHeadersInOrderAndGetsANewTimestamp":    replayKeepsHeadersInOrderAndGetsANewTimestamp,
		"SizeLimitOfTheTopic":                              sizeLimitOfTheTopic,
		"KcatReadsAndWrites":                               kcatReadsAndWrites,
		"RefusalsOfARealBroker":                            refusalsOfARealBroker,
		"CommitStopsAtTheFirstOpenRecord":                  commitStopsAtTheFirstOpenRecord,
		"BatchIsBoundedByBytes":                            batchIsBoundedByBytes,
		"AbortedDeadLettersAreNotCaptured":                 abortedDeadLettersAreNotCaptured,
		"RebalanceMovesOpenRecordsToTheNewOwner":           rebalanceMovesOpenRecordsToTheNewOwner,
		"RecreatedTopicHasNewIdentities":                   recreatedTopicHasNewIdentities,
		"BatchCountsHeaders":                               batchCountsHeaders,
		"JoinsLibrdkafkaOnItsDefaultAssignors":             joinsLibrdkafkaOnItsDefaultAssignors,
		"LibrdkafkaJoinsAfterTheDriver":                    librdkafkaJoinsAfterTheDriver,
		"JoinsAGroupOnTheNewProtocol":                      joinsAGroupOnTheNewProtocol,
		"DeletedTopicIsNotFound":                           deletedTopicIsNotFound,
		"BrokerRefusesASessionUnderSixSeconds":             brokerRefusesASessionUnderSixSeconds,
		"ShareGroupPointers":                               shareGroupPointers,
		"ShareGroupRejectsAndTheBrokerCopies":              shareGroupRejectsAndTheBrokerCopies,
		"ShareGroupGivesUpAndTheBrokerPoints":              shareGroupGivesUpAndTheBrokerPoints,
		"CopiedHeadersAreNotDoubled":                       copiedHeadersAreNotDoubled,
	})
}

func runTogether(t *testing.T, bed *kafkabed.Bed, tests map[string]func(*fixture)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(realFixture(t, bed))
		})
	}
}

// fixture is a cluster with one route, and the driver open on it.
type fixture struct {
	*testing.T
	ctx context.Context
	bed *kafkabed.Bed
	// fake is nil on a real cluster.
	fake         *kafkabed.Fake
	broker       drivers.Broker
	route        drivers.Route
	topic, group string
}

func newFixture(t *testing.T, bed *kafkabed.Bed, settings keys) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, bed: bed, broker: openBroker(t, settings), route: bed.NewQueue(t).Route()}
	f.topic, f.group, _ = strings.Cut(f.route.Source, "/")
	return f
}

// realFixture goes around the bed's link, which the conformance suite cuts.
func realFixture(t *testing.T, bed *kafkabed.Bed) *fixture {
	return newFixture(t, bed, keys{"url": bed.Bootstrap()})
}

func newFakeFixture(t *testing.T, options ...kfake.Opt) *fixture {
	t.Parallel()
	fake := kafkabed.NewFake(t, options...)
	f := newFixture(t, fake.Bed, fake.Settings())
	f.fake = fake
	return f
}

func openBroker(t *testing.T, settings keys) drivers.Broker {
	t.Helper()
	broker, err := kafka.Driver().Open(drivertest.Config(t, settings))
	require.NoError(t, err)
	t.Cleanup(func() { _ = broker.Close() })
	return broker
}

func (f *fixture) eventually(what string, condition func() bool) {
	f.Helper()
	require.Eventually(f, condition, patience, 100*time.Millisecond, what)
}

func (f *fixture) open(start func(context.Context, drivers.Route) (drivers.Receiver, error)) drivers.Receiver {
	f.Helper()
	receiver, err := start(f.ctx, f.route)
	require.NoError(f, err)
	f.Cleanup(func() { _ = receiver.Close() })
	return receiver
}

func (f *fixture) receive(receiver drivers.Receiver, n int) []drivers.Delivery {
	f.Helper()
	var deliveries []drivers.Delivery
	for len(deliveries) < n {
		batch, err := receiver.Receive(f.ctx, n-len(deliveries))
		require.NoError(f, err)
		deliveries = append(deliveries, batch...)
	}
	return deliveries
}

// write puts a record with each body on partition 0.
func (f *fixture) write(topic string, bodies ...string) {
	f.Helper()
	var records []*kgo.Record
	for _, body := range bodies {
		records = append(records, &kgo.Record{Topic: topic, Value: []byte(body)})
	}
	f.bed.Produce(f, records...)
}

// publish returns the status of each message.
func (f *fixture) publish(topic string, messages ...*dlqv1.Message) []drivers.Status {
	var outgoing []drivers.Outgoing
	for _, m := range messages {
		outgoing = append(outgoing, drivers.Outgoing{Message: m, Marker: "marker"})
	}
	var statuses []drivers.Status
	for _, outcome := range f.broker.Publish(f.ctx, topic, outgoing) {
		statuses = append(statuses, outcome.Status)
	}
	return statuses
}

// recreate deletes a topic and creates another of its name.
func (f *fixture) recreate(topic string, partitions int32) {
	f.Helper()
	_, err := f.bed.Admin.DeleteTopic(f.ctx, topic)
	require.NoError(f, err)
	f.bed.CreateTopic(f, topic, partitions, nil)
}

func text(body string) *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
}

func bodies(deliveries []drivers.Delivery) []string {
	var all []string
	for _, delivery := range deliveries {
		all = append(all, string(envelope.Body(delivery.Message)))
	}
	return all
}

func values(records []*kgo.Record) []string {
	var all []string
	for _, record := range records {
		all = append(all, string(record.Value))
	}
	return all
}
