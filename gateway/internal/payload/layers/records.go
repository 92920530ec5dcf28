package layers

import (
	"slices"
	"strconv"
	"strings"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// maxLabel bounds the names and codes that are taken from a record.
const maxLabel = 1024

// Record is what a failure record tells. The consumer never saw the record, only the
// message inside it.
type Record struct {
	Failure frameworks.Failure
	// Message is the inner message without its body and broker properties. It is nil if
	// the record keeps nothing but the body.
	Message *dlqv1.Message

	properties map[string]string
}

// Properties returns the inner message's broker properties by name.
func (r *Record) Properties() map[string]string { return r.properties }

// Records returns the layers that are failure records, outermost first.
func (s Stack) Records() []Layer {
	if len(s.Layers) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Layers), func(layer Layer) bool { return layer.Record == nil })
}

// lambdaReasons maps the conditions on which Lambda gives up.
var lambdaReasons = map[string]dlqv1.Reason{
	"RetriesExhausted":       dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"RetryAttemptsExhausted": dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"EventAgeExceeded":       dlqv1.Reason_REASON_EXPIRED,
	"RecordAgeExceeded":      dlqv1.Reason_REASON_EXPIRED,
}

// findLambda returns an empty path for a record that points at a batch.
func findLambda(doc object) []string {
	request := asObject(doc["requestContext"])
	switch {
	case !hasTexts(request, "functionArn", "condition") || request["condition"] == "Success":
		return nil
	case has(doc, "requestPayload"):
		return []string{"requestPayload"}
	case has(doc, "DDBStreamBatchInfo") || has(doc, "KinesisBatchInfo") || has(doc, "KafkaBatchInfo"):
		return []string{}
	}
	return nil
}

func openLambda(o opener, doc object, path []string) *Layer {
	// A record that failed in a queue was that queue's message, and goes back whole.
	if origin := o.message.GetOrigin().GetAddress(); origin != "" && !strings.HasPrefix(origin, "arn:") {
		return nil
	}
	layer := &Layer{Kind: LambdaBatch, Fields: doc, Inner: o.body}
	if len(path) > 0 {
		layer = carry(Lambda, o.body, doc, path, inline)
	}
	condition := layer.Text("requestContext", "condition")
	attempts, _ := strconv.ParseUint(layer.Text("requestContext", "approximateInvokeCount"), 10, 16)
	layer.Record = &Record{Failure: frameworks.Failure{
		Origin: &dlqv1.Origin{Address: envelope.Text(layer.Text("requestContext", "functionArn"), maxLabel)},
		Reason: lambdaReasons[condition], NativeReason: envelope.Text(condition, maxLabel), Attempts: int(attempts),
		Error: lambdaError(asObject(doc["responsePayload"])), LastTime: parseTime(layer.Text("timestamp")),
	}}
	return layer
}

func lambdaError(response object) *dlqv1.Error {
	var stack []string
	for _, name := range []string{"trace", "stackTrace"} {
		lines, _ := response[name].([]any)
		for _, line := range lines {
			stack = append(stack, strings.TrimRight(asText(line), "\n"))
		}
	}
	return newError(asText(response["errorType"]), asText(response["errorMessage"]), strings.Join(stack, "\n"))
}

// newError returns nil when nothing is told.
func newError(class, message, stack string) *dlqv1.Error {
	if class == "" && message == "" && stack == "" {
		return nil
	}
	return &dlqv1.Error{Type: envelope.Clean(class), Message: envelope.Clean(message), Stack: envelope.Clean(stack)}
}

// parseTime returns zero for text that is not a believable time of failure.
func parseTime(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || parsed.Year() < 2000 || parsed.Year() > 9000 {
		return time.Time{}
	}
	return parsed.UTC()
}
