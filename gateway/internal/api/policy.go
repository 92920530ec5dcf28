package api

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// describePolicy gives every setting that applies to a route, except addresses that can hold secrets.
func describePolicy(route *catalog.Route) *dlqv1.RoutePolicy {
	policy := &dlqv1.RoutePolicy{
		ReplayTo: route.ReplayTo, AllowFanOut: route.AllowFanOut, MaxInFlight: int32(route.MaxInFlight),
		Confirms: route.Confirms, ConfirmTimeout: unlessZero(route.CompletionTimeout()),
		HasSchema: route.Schema != nil, Unwrap: route.Unwrap, Redact: route.Redact,
		GroupBy: route.GroupBy.Source, IdempotencyKey: route.IdempotencyKey.Source, IdempotencyWindow: unlessZero(route.IdempotencyWindow),
		OrderingMode: string(route.Ordering.Mode), OrderingKey: route.Ordering.Key.Source,
		InlineRetries: durations(route.Retry.Inline), DelayedRetries: durations(route.Retry.Delayed), RetryCaptured: route.Retry.Captured,
		ProbeInterval: unlessZero(route.Retry.Probe), OutageLimit: unlessZero(route.Retry.OutageLimit),
		ReplayRate: route.Replay.Rate, MaxPerLetter: int32(route.Replay.MaxPerLetter), ResendInDoubt: route.Replay.ResendInDoubt,
		DeadRetention: unlessZero(route.Retention.Dead), ClosedRetention: unlessZero(route.Retention.Closed), AuditRetention: unlessZero(route.Retention.Audit),
		ExpiryWarning: unlessZero(route.Retention.Warn),
		Capture:       describeCapture(route), Alerts: describeAlerts(route.Alerts),
		Approval: approval.DescribePolicy(route),
	}
	for _, reason := range slices.Sorted(maps.Keys(route.Retention.Reasons)) {
		policy.ReasonRetention = append(policy.ReasonRetention, &dlqv1.ReasonRetention{Reason: reason, Keep: unlessZero(route.Retention.Reasons[reason])})
	}
	for _, rule := range route.Rules {
		policy.Rules = append(policy.Rules, &dlqv1.ReasonRule{When: rule.When.Source, Reason: rule.Reason})
	}
	return policy
}

func describeCapture(route *catalog.Route) *dlqv1.CapturePolicy {
	settings := route.Capture
	capture := &dlqv1.CapturePolicy{
		Paused: settings.Paused, Payload: "full", MaxLetters: settings.MaxLetters, MaxBytes: settings.MaxBytes, CatchAll: route.CatchAll,
	}
	if settings.OmitPayload {
		capture.Payload = "none"
	} else if settings.Bucket != "" {
		capture.Payload, capture.Threshold = "pointer", settings.Threshold
	}
	return capture
}

func describeAlerts(alerts config.Alerts) *dlqv1.AlertPolicy {
	return &dlqv1.AlertPolicy{
		Depth: alerts.Depth, Age: unlessZero(alerts.Age), RateCount: alerts.RateCount, RateWindow: unlessZero(alerts.RateWindow),
		NewGroup: unlessZero(alerts.NewGroup), Regression: !alerts.NoRegression,
		InDoubt: alerts.InDoubt, Parked: unlessZero(alerts.Parked), Stalled: unlessZero(alerts.Stalled),
		Webhooks: int32(len(alerts.Webhooks)),
	}
}

func durations(waits []time.Duration) (converted []*durationpb.Duration) {
	for _, wait := range waits {
		converted = append(converted, durationpb.New(wait))
	}
	return converted
}

// unlessZero leaves out a duration that means "off" or "for ever".
func unlessZero(d time.Duration) *durationpb.Duration {
	if d == 0 {
		return nil
	}
	return durationpb.New(d)
}
