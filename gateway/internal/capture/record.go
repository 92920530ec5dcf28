package capture

import (
	"context"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	recordTimeout = 15 * time.Second
	// recordInterval is how often a stopped drain makes sure that the broker still
	// keeps its dead letters. Someone can delete the stream that holds them.
	recordInterval = 30 * time.Second
)

// record makes the broker keep dead letters while capture is not running. Most
// brokers do that by themselves.
func (d *drain) record(ctx context.Context) error {
	// Routes that share a queue also share whatever records it.
	route := (*d.routes.Load())[0]
	recorder, ok := route.Link.(drivers.Recorder)
	if !ok || time.Since(d.recordedAt) < recordInterval {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if err := recorder.Record(ctx, route.Route.Route); err != nil {
		return fmt.Errorf("the broker may not be keeping new dead letters: %w", err)
	}
	d.recordedAt = time.Now()
	return nil
}

// stayPaused leaves the queue unread, and keeps it recorded, until the context ends.
func (d *drain) stayPaused(ctx context.Context, route string) {
	cause := "capture.paused is set on route " + route
	var backoff timing.Backoff
	for {
		err := d.record(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			d.report(Status{State: stateOf(err), Message: cause + ", and " + err.Error()})
			timing.Sleep(ctx, backoff.Next())
			continue
		}
		d.report(Status{State: dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED, Message: cause, kept: true})
		timing.Sleep(ctx, recordInterval)
	}
}
