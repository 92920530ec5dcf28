package drivertest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Generated messages travel as one seeded batch: a trip through a real broker
// is too slow to repeat for each case, or to shrink.
const (
	generatedCount = 40
	generatedSeed  = 1
)

func generatedMessagesRoundTrip(f *fixture) {
	sent := rapid.SliceOfN(f.harness.Messages(), generatedCount, generatedCount).Example(generatedSeed)
	receiver, source := f.drain(), f.source()
	f.deadLetter(sent...)

	var captured []*dlqv1.Message
	var replays []drivers.Outgoing
	for len(captured) < len(sent) {
		batch := f.receive(receiver, 16)
		f.ack(receiver, batch...)
		for _, delivery := range batch {
			message, _ := capture(delivery)
			f.requireWithin(source, message.GetOrigin())
			captured, replays = append(captured, message), append(replays, replayOf(message))
		}
	}
	f.requireSame(sent, captured)
	assert.GreaterOrEqual(f, countWithProperties(captured), countWithProperties(sent), "the driver dropped properties")

	f.deliver(source.Address, replays...)
	arrived := f.queue.Take(f.T, len(sent))
	f.requireSame(sent, arrived)
	assert.True(f, f.queue.Empty(f.T))
}

func countWithProperties(messages []*dlqv1.Message) int {
	return len(slices.DeleteFunc(slices.Clone(messages), func(m *dlqv1.Message) bool { return m.GetProperties() == nil }))
}

// requireSame compares two sets of messages in any order.
func (f *fixture) requireSame(want, got []*dlqv1.Message) {
	f.Helper()
	require.Len(f, got, len(want))
	left := slices.Clone(got)
	for _, message := range want {
		i := slices.IndexFunc(left, func(m *dlqv1.Message) bool { return Diff(message, m) == "" })
		if i < 0 {
			nearest := slices.MinFunc(left, func(a, b *dlqv1.Message) int { return distance(message, a) - distance(message, b) })
			f.Fatalf("a message changed on the way (-sent +nearest match):\n%s", Diff(message, nearest))
		}
		left = slices.Delete(left, i, i+1)
	}
}

// distance counts the lines that differ.
func distance(want, got *dlqv1.Message) int {
	diff := Diff(want, got)
	return strings.Count(diff, "\n-") + strings.Count(diff, "\n+")
}

func largestBodyRoundTrips(f *fixture) {
	body := strings.Repeat("x", f.features.LargestBody)
	receiver := f.drain()
	f.deadLetter(&dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: "big"}, Body: &dlqv1.Message_Text{Text: body}})
	batch := f.receive(receiver, 1)
	f.ack(receiver, batch...)
	message, _ := capture(batch[0])

	f.deliver(f.source().Address, replayOf(message))
	arrived := envelope.Body(f.queue.Take(f.T, 1)[0])
	assert.True(f, bytes.Equal([]byte(body), arrived), "%d bytes arrived as %d others", len(body), len(arrived))
}

func replayIsStampedAndCanFailAgain(f *fixture) {
	receiver, source, sent := f.drain(), f.source(), named("a")[0]
	f.deadLetter(sent)
	first := f.receive(receiver, 1)[0]
	f.ack(receiver, first)
	message, _ := capture(first)

	replay := replayOf(message)
	assert.False(f, f.deliver(source.Address, replay)[0].Duplicate)
	arrived := f.queue.Fail(f.T, 1)[0]
	assert.Empty(f, Diff(sent, arrived))
	assert.Equal(f, replay.Marker, headerText(arrived, envelope.MarkerHeader))
	assert.Equal(f, "a", headerText(arrived, envelope.MessageIDHeader))
	for _, header := range arrived.GetHeaders() {
		assert.False(f, failureHeaders.MatchString(header.GetName()), "the replay carries %s", header.GetName())
	}

	second := f.receive(receiver, 1)[0]
	returned, reason := capture(second)
	assert.Empty(f, Diff(sent, returned))
	assert.Equal(f, "a", string(envelope.ID(returned)), "the driver restores the producer's id")
	assert.Equal(f, replay.Marker, headerText(returned, envelope.MarkerHeader))
	assert.Equal(f, f.features.Reason, reason)
	f.requireWithin(source, returned.GetOrigin())
	if f.features.Identity {
		assert.NotEqual(f, first.Identity, second.Identity)
	}
}

func headerText(m *dlqv1.Message, name string) string {
	return string(envelope.Value(envelope.Find(m, name)))
}

func firstPublishKeepsTheID(f *fixture) {
	sent := named("a")[0]
	sent.ContentType = "text/plain"
	sent.Properties = &dlqv1.BrokerProperties{Driver: "another", Version: 1, Data: []byte{0xff}}
	address := f.source().Address
	f.deliver(address)
	f.deliver(address, drivers.Outgoing{Message: sent})

	arrived := f.queue.Take(f.T, 1)[0]
	sent.Properties = nil
	assert.Empty(f, Diff(sent, arrived))
	assert.Nil(f, envelope.Find(arrived, envelope.MarkerHeader))
}

func dedupID(f *fixture) {
	address := f.source().Address
	destination, err := f.broker.Destination(f.ctx, address)
	require.NoError(f, err)
	require.Equal(f, f.features.Dedup, destination.DedupWindow > 0, "dedup window %v", destination.DedupWindow)

	message := named("a")[0]
	f.queue.Send(f.T, message)
	f.queue.Take(f.T, 1)
	first, second := replayOf(message), replayOf(message)
	f.deliver(address, first)
	f.deliver(address, first)
	f.deliver(address, second)

	want := []string{first.Marker, second.Marker}
	if !f.features.Dedup {
		want = append(want, first.Marker)
	}
	var got []string
	for _, arrived := range f.queue.Take(f.T, len(want)) {
		got = append(got, headerText(arrived, envelope.MarkerHeader))
	}
	assert.ElementsMatch(f, want, got)
	assert.True(f, f.queue.Empty(f.T))
}

func refusedMessageHoldsNothingBack(f *fixture) {
	good := named("before", "after")
	outcomes := f.publish(f.ctx, f.source().Address, replayOf(good[0]), replayOf(f.queue.Refused()), replayOf(good[1]))
	for i, want := range []drivers.Status{drivers.Confirmed, drivers.Rejected, drivers.Confirmed} {
		require.Equal(f, want, outcomes[i].Status, "message %d: %v", i, outcomes[i].Err)
	}
	f.requireSame(good, f.queue.Take(f.T, len(good)))
	assert.True(f, f.queue.Empty(f.T))
}

func unknownDestination(f *fixture) {
	address, message := "missing-"+uuid.NewString(), named("a")[0]
	_, err := f.broker.Destination(f.ctx, address)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	outcome := f.publish(f.ctx, address, replayOf(message))[0]
	assert.Equal(f, drivers.Rejected, outcome.Status, "%v", outcome.Err)

	f.deliver(f.source().Address, replayOf(message))
	assert.Equal(f, []string{"a"}, namesOf(f.queue.Take(f.T, 1)))
}
