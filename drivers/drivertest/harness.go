// Package drivertest is the conformance suite that every driver must pass,
// unchanged, against its broker.
package drivertest

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Harness is a running broker, seen from the outside. Its methods use the
// broker's own client, never the driver's I/O, and fail the test on any error.
type Harness interface {
	// Driver is the driver under test.
	Driver() drivers.Driver
	// Settings is the broker's entry in a configuration file, without `driver`:
	// `url` and the driver's own keys. The connection runs through the link
	// that Cut breaks.
	Settings() map[string]any
	// Features says what the broker can do.
	Features() Features
	// NewQueue creates an empty source that does not keep a failing message for
	// long, and its dead-letter queue, under fresh names.
	NewQueue(t testing.TB) Queue
	// Cut drops the driver's connections and refuses new ones until restore is
	// called. The harness's own clients keep working.
	Cut() (restore func())
	// Messages generates messages of every shape that the broker carries, in the
	// form in which the driver returns them: binary, empty and null bodies, keys,
	// and each header type. They have no origin, and ids that do not collide.
	Messages() *rapid.Generator[*dlqv1.Message]
}

// Features are the differences between brokers that tests must allow for.
type Features struct {
	// Identity says that dead letters have a Delivery.Identity.
	Identity bool
	// Dedup says that a NewQueue source drops a repeated dedup id.
	Dedup bool
	// Reason is what a message failed by Queue.Fail is classified as, once
	// framework headers are read.
	Reason dlqv1.Reason
	// LargestBody is the size of the largest text body that a NewQueue source
	// takes, with a short id and no headers, and can still dead-letter.
	LargestBody int
	// Redelivery bounds how long an unacknowledged delivery takes to come back
	// after its receiver closes.
	Redelivery time.Duration
}

// Queue is one source with its dead-letter queue.
type Queue interface {
	// Route names both. The name of the route is unique and valid in a configuration.
	Route() drivers.Route
	// Send publishes to the source as a producer would.
	Send(t testing.TB, messages ...*dlqv1.Message)
	// Take waits for n messages of the source, acknowledges them and returns them
	// as a native consumer sees them, with every header.
	Take(t testing.TB, n int) []*dlqv1.Message
	// Fail waits for n messages of the source and fails each until the broker
	// (on Kafka, a framework) has dead-lettered it. It returns them as Take does.
	Fail(t testing.TB, n int) []*dlqv1.Message
	// Empty says whether the source has nothing for its consumer, after a short wait.
	Empty(t testing.TB) bool
	// Refused returns a message that the gateway can store but the source will not take.
	Refused() *dlqv1.Message
}
