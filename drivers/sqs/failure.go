package sqs

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// maxLabel bounds ARNs and codes that come from a message.
const maxLabel = 2048

// reasons maps EventBridge's error codes, and the conditions on which it and
// Lambda give up.
var reasons = map[string]dlqv1.Reason{
	"THROTTLING":               dlqv1.Reason_REASON_RATE_LIMITED,
	"TIMEOUT":                  dlqv1.Reason_REASON_TIMEOUT,
	"NO_RESOURCE":              dlqv1.Reason_REASON_UNROUTABLE,
	"NO_PERMISSIONS":           dlqv1.Reason_REASON_REJECTED,
	"MaximumRetryAttempts":     dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"MaximumEventAgeInSeconds": dlqv1.Reason_REASON_EXPIRED,
	"RetriesExhausted":         dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"EventAgeExceeded":         dlqv1.Reason_REASON_EXPIRED,
}

// account is what the writer of a dead letter says about it.
type account struct {
	drivers.Failure
	origin *dlqv1.Origin
	// attributes are those that the writer added.
	attributes []string
}

func readFailure(m *types.Message, fifo bool) account {
	if source := m.Attributes["DeadLetterQueueSourceArn"]; source != "" {
		return readRedrive(m, source, fifo)
	}
	for _, read := range []func(*types.Message) (account, bool){readEventBridge, readLambda, readLambdaRecord} {
		if found, ok := read(m); ok {
			found.LastTime = timestamp(m, "SentTimestamp")
			return found
		}
	}
	return account{}
}

func readRedrive(m *types.Message, source string, fifo bool) account {
	found := account{origin: queueOrigin(nameIn(source), m), Failure: drivers.Failure{
		Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, NativeReason: "maxReceiveCount",
		// The count runs on in the dead-letter queue, so it includes this receive.
		Attempts:  max(receiveCount(m)-1, 0),
		FirstTime: timestamp(m, "ApproximateFirstReceiveTimestamp"),
	}}
	// Only a FIFO queue stamps a message again when it is moved.
	if fifo {
		found.LastTime = timestamp(m, "SentTimestamp")
	}
	return found
}

func readEventBridge(m *types.Message) (account, bool) {
	rule, code := attribute(m, "RULE_ARN"), attribute(m, "ERROR_CODE")
	found := account{
		origin:     &dlqv1.Origin{Address: attribute(m, "TARGET_ARN"), Consumer: rule},
		attributes: []string{"RULE_ARN", "TARGET_ARN", "ERROR_CODE", "ERROR_MESSAGE", "EXHAUSTED_RETRY_CONDITION", "RETRY_ATTEMPTS"},
		Failure: drivers.Failure{
			Reason: cmp.Or(reasons[code], reasons[attribute(m, "EXHAUSTED_RETRY_CONDITION")]), NativeReason: code,
			Error: &dlqv1.Error{Type: code, Message: attribute(m, "ERROR_MESSAGE")},
		},
	}
	if retries, err := strconv.ParseUint(attribute(m, "RETRY_ATTEMPTS"), 10, 16); err == nil {
		found.Attempts = int(retries) + 1
	}
	return found, rule != "" && code != ""
}

// readLambda reads what a function's dead-letter queue gets. It does not name the function.
func readLambda(m *types.Message) (account, bool) {
	status, message := attribute(m, "ErrorCode"), attribute(m, "ErrorMessage")
	found := account{
		attributes: []string{"RequestID", "ErrorCode", "ErrorMessage"},
		Failure:    drivers.Failure{Reason: dlqv1.Reason_REASON_HANDLER_ERROR, NativeReason: status, Error: &dlqv1.Error{Message: message}},
	}
	switch {
	case status == "429":
		found.Reason = dlqv1.Reason_REASON_RATE_LIMITED
	case strings.Contains(message, "Task timed out"):
		found.Reason = dlqv1.Reason_REASON_TIMEOUT
	}
	return found, status != "" && message != "" && attribute(m, "RequestID") != ""
}

// readLambdaRecord reads what a function's on-failure destination gets: a record
// with the event inside. The record stays the payload.
func readLambdaRecord(m *types.Message) (account, bool) {
	body := aws.ToString(m.Body)
	if !strings.Contains(body, `"functionArn"`) {
		return account{}, false
	}
	var record struct {
		RequestContext struct {
			FunctionArn, Condition string
			ApproximateInvokeCount uint16
		}
		ResponsePayload struct{ ErrorType, ErrorMessage string }
	}
	// A function can answer with any JSON. What does fit is filled in all the same.
	_ = json.Unmarshal([]byte(body), &record)
	request, response := record.RequestContext, record.ResponsePayload
	found := account{origin: &dlqv1.Origin{Address: envelope.Text(request.FunctionArn, maxLabel)}, Failure: drivers.Failure{
		Reason: reasons[request.Condition], NativeReason: envelope.Text(request.Condition, maxLabel), Attempts: int(request.ApproximateInvokeCount),
	}}
	if response.ErrorType != "" || response.ErrorMessage != "" {
		found.Error = &dlqv1.Error{Type: response.ErrorType, Message: response.ErrorMessage}
	}
	return found, isService(request.FunctionArn) && request.Condition != ""
}

// queueOrigin has SQS's message id as its position, which a move to a dead-letter queue keeps.
func queueOrigin(queue string, m *types.Message) *dlqv1.Origin {
	return &dlqv1.Origin{Address: queue, Position: aws.ToString(m.MessageId)}
}

func attribute(m *types.Message, name string) string {
	return envelope.Text(aws.ToString(m.MessageAttributes[name].StringValue), maxLabel)
}

func receiveCount(m *types.Message) int {
	n, _ := strconv.Atoi(m.Attributes["ApproximateReceiveCount"])
	return n
}

func timestamp(m *types.Message, name string) time.Time {
	milliseconds, err := strconv.ParseInt(m.Attributes[name], 10, 64)
	if err != nil || milliseconds <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}
