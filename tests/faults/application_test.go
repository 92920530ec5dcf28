package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/internal/timing"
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
	keys     = 96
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

// produce never publishes a message twice: it replaces an unconfirmed one with a new one.
func (a *application) produce(ctx context.Context, random *rand.Rand) {
	for serial := 0; timing.Sleep(ctx, poll); {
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
			a.journal.published(Publication{batch[i], confirmed})
			if confirmed {
				a.owed.Add(-1)
			}
		}
	}
}
