package frameworks

import (
	"net/url"
	"strings"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const nServiceBusException = "NServiceBus.ExceptionInfo."

func readMassTransit(h headers) Failure {
	reason := h.text("MT-Reason")
	failure := Failure{
		Framework:    "masstransit",
		Origin:       endpointOrigin(h.text("MT-Fault-InputAddress")),
		NativeReason: envelope.Text(reason, maxWord),
	}
	if reason == "dead-letter" { // no consumer took its type
		failure.Reason = dlqv1.Reason_REASON_UNROUTABLE
		return failure
	}
	failure.Error = newError(h.text("MT-Fault-ExceptionType"), h.text("MT-Fault-Message"), h.text("MT-Fault-StackTrace"))
	failure.Reason = reasonFor(failure.Error, false)
	failure.LastTime = parseTime(time.RFC3339Nano, h.text("MT-Fault-Timestamp"))
	// Each count is left out while it is zero.
	retries, redeliveries := attempts(h.decimal("MT-Fault-RetryCount")), attempts(h.decimal("MT-Redelivery-Count"))
	failure.Attempts = attempts(1 + int64(retries) + int64(redeliveries))
	return failure
}

// endpointOrigin finds the queue in a MassTransit endpoint address. On Service Bus
// that is the whole path; elsewhere a virtual host or scope can precede it.
func endpointOrigin(address string) *dlqv1.Origin {
	endpoint, err := url.Parse(address)
	if err != nil {
		return nil
	}
	path := strings.Trim(endpoint.Path, "/")
	if endpoint.Scheme != "sb" {
		return newOrigin(path[strings.LastIndex(path, "/")+1:], "", untold, untold)
	}
	entity, subscription, _ := strings.Cut(path, "/Subscriptions/")
	return newOrigin(entity, subscription, untold, untold)
}

func readNServiceBus(h headers) Failure {
	const p = nServiceBusException
	thrown := newError(h.text(p+"ExceptionType"), h.text(p+"Message"), h.text(p+"StackTrace"))
	// A colon precedes the microseconds, which no Go layout can express.
	failed := h.text("NServiceBus.TimeOfFailure")
	if colon := strings.LastIndex(failed, ":"); colon >= 0 {
		failed = failed[:colon] + "." + failed[colon+1:]
	}
	return Failure{
		Framework: "nservicebus",
		Origin:    newOrigin(h.text("NServiceBus.FailedQ"), "", untold, untold),
		Reason:    reasonFor(thrown, false),
		Error:     thrown,
		LastTime:  parseTime("2006-01-02 15:04:05.000000 Z", failed),
	}
}
