package sqs

import (
	"cmp"
	"encoding/json"
	"regexp"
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

// errorAttributes are added by Lambda and SNS.
var errorAttributes = []string{"RequestID", "ErrorCode", "ErrorMessage"}

// conditions are why EventBridge and Lambda give up.
var conditions = map[string]dlqv1.Reason{
	"MaximumRetryAttempts":       dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"RetriesExhausted":           dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"RetryAttemptsExhausted":     dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"MaximumEventAgeInSeconds":   dlqv1.Reason_REASON_EXPIRED,
	"EventAgeExceeded":           dlqv1.Reason_REASON_EXPIRED,
	"RecordAgeExceeded":          dlqv1.Reason_REASON_EXPIRED,
	"MaximumPayloadSizeExceeded": dlqv1.Reason_REASON_TOO_LARGE,
	"ZeroReservedConcurrency":    dlqv1.Reason_REASON_RATE_LIMITED,
}

// errorCodes classify the answer of a target that SNS or EventBridge could not deliver
// to. Every service has its own codes, so these match parts. The first match wins.
var errorCodes = []struct {
	pattern *regexp.Regexp
	reason  dlqv1.Reason
}{
	{regexp.MustCompile(`(?i)throttl|TooManyRequests|ThroughputExceeded|^429$`), dlqv1.Reason_REASON_RATE_LIMITED},
	{regexp.MustCompile(`(?i)timeout|^408$`), dlqv1.Reason_REASON_TIMEOUT},
	{regexp.MustCompile(`(?i)NO_RESOURCE|NonExistent|NotFound|DoesNotExist|^404$`), dlqv1.Reason_REASON_UNROUTABLE},
	{regexp.MustCompile(`(?i)TooLarge|TooLong|^413$`), dlqv1.Reason_REASON_TOO_LARGE},
	{regexp.MustCompile(`(?i)INVALID_JSON`), dlqv1.Reason_REASON_MALFORMED_PAYLOAD},
	{regexp.MustCompile(`(?i)NO_PERMISSIONS|AccessDenied|Authoriz|ASSUME_ROLE|Invalid|Validation|^KMS|^4\d\d$`), dlqv1.Reason_REASON_REJECTED},
}

// deliveryReason is never HANDLER_ERROR, since the message did not reach a handler.
func deliveryReason(code, condition string) dlqv1.Reason {
	for _, known := range errorCodes {
		if known.pattern.MatchString(code) {
			return known.reason
		}
	}
	return cmp.Or(conditions[condition], dlqv1.Reason_REASON_DELIVERY_LIMIT)
}

// failureReport is what the writer of a dead letter says about it.
type failureReport struct {
	drivers.Failure
	origin *dlqv1.Origin
	// attributes are those that the writer added.
	attributes []string
}

func readFailure(m *types.Message, fifo bool) failureReport {
	if source := m.Attributes["DeadLetterQueueSourceArn"]; source != "" {
		return readRedrive(m, source, fifo)
	}
	for _, read := range []func(*types.Message) (failureReport, bool){readEventBridge, readSNS, readLambda, readLambdaRecord} {
		if found, ok := read(m); ok {
			found.LastTime = timestamp(m, "SentTimestamp")
			return found
		}
	}
	return failureReport{}
}

func readRedrive(m *types.Message, source string, fifo bool) failureReport {
	found := failureReport{origin: queueOrigin(nameIn(source), m), Failure: drivers.Failure{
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

// readEventBridge reads the dead letter of a rule or of a schedule.
func readEventBridge(m *types.Message) (failureReport, bool) {
	rule, schedule, code := attribute(m, "RULE_ARN"), attribute(m, "SCHEDULE_ARN"), attribute(m, "ERROR_CODE")
	if code == "" || rule+schedule == "" {
		return failureReport{}, false
	}
	found := failureReport{
		origin:     &dlqv1.Origin{Address: attribute(m, "TARGET_ARN"), Consumer: cmp.Or(rule, schedule)},
		attributes: []string{"RULE_ARN", "TARGET_ARN", "ERROR_CODE", "ERROR_MESSAGE", "EXHAUSTED_RETRY_CONDITION", "RETRY_ATTEMPTS"},
		Failure: drivers.Failure{
			Reason: deliveryReason(code, attribute(m, "EXHAUSTED_RETRY_CONDITION")), NativeReason: code,
			Error: &dlqv1.Error{Type: code, Message: attribute(m, "ERROR_MESSAGE")},
		},
	}
	if schedule != "" {
		found.attributes = append(found.attributes, "SCHEDULE_ARN", "EXECUTION_ID", "SCHEDULED_TIME", "IS_PAYLOAD_TRUNCATED", "CONTAINS_INVALID_PAYLOAD")
	}
	if retries, err := strconv.ParseUint(attribute(m, "RETRY_ATTEMPTS"), 10, 16); err == nil {
		found.Attempts = int(retries) + 1
	}
	return found, true
}

// readSNS reads the dead letter of a subscription. It does not name the subscription.
// It has no attributes, or the same three as Lambda's. Lambda's code is a number.
func readSNS(m *types.Message) (failureReport, bool) {
	if len(m.MessageAttributes) == 0 {
		return failureReport{Failure: drivers.Failure{Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT}}, isNotification(m)
	}
	code := attribute(m, "ErrorCode")
	if code == "" || attribute(m, "RequestID") == "" {
		return failureReport{}, false
	}
	_, notNumber := strconv.Atoi(code)
	return failureReport{attributes: errorAttributes, Failure: drivers.Failure{
		Reason: deliveryReason(code, ""), NativeReason: code, Error: &dlqv1.Error{Type: code, Message: attribute(m, "ErrorMessage")},
	}}, notNumber != nil || isNotification(m)
}

func isNotification(m *types.Message) bool {
	body := aws.ToString(m.Body)
	var wrapper struct{ Type, TopicArn string }
	return strings.Contains(body, `"TopicArn"`) && json.Unmarshal([]byte(body), &wrapper) == nil &&
		wrapper.Type == "Notification" && serviceOf(wrapper.TopicArn) == "sns"
}

// readLambda reads what a function's dead-letter queue gets. It does not name the function.
func readLambda(m *types.Message) (failureReport, bool) {
	status, message := attribute(m, "ErrorCode"), attribute(m, "ErrorMessage")
	found := failureReport{
		attributes: errorAttributes,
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
func readLambdaRecord(m *types.Message) (failureReport, bool) {
	body := aws.ToString(m.Body)
	if !strings.Contains(body, `"functionArn"`) {
		return failureReport{}, false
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
	found := failureReport{origin: &dlqv1.Origin{Address: envelope.Text(request.FunctionArn, maxLabel)}, Failure: drivers.Failure{
		Reason: conditions[request.Condition], NativeReason: envelope.Text(request.Condition, maxLabel), Attempts: int(request.ApproximateInvokeCount),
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
