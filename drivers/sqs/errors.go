package sqs

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/dlq-gateway/dlq/drivers"
)

// errorCode returns SQS's name for an error. Some have two: the older is prefixed.
func errorCode(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return strings.TrimPrefix(refusal.ErrorCode(), "AWS.SimpleQueueService.")
	}
	return ""
}

func isMissing(err error) bool {
	code := errorCode(err)
	return code == "QueueDoesNotExist" || code == "NonExistentQueue"
}

func isDenied(err error) bool { return strings.Contains(errorCode(err), "AccessDenied") }

func isThrottling(code string) bool { return strings.Contains(code, "Throttl") }

// isAboutContent says whether SQS objects to what a request carries.
func isAboutContent(err error) bool {
	switch errorCode(err) {
	case "InvalidParameterValue", "InvalidParameterValueException", "InvalidMessageContents", "MissingParameter",
		"InvalidAttributeName", "InvalidAttributeValue", "BatchRequestTooLong", "UnsupportedOperation":
		return true
	}
	return false
}

func aboutQueue(name string, err error) error {
	if isMissing(err) {
		return fmt.Errorf("queue %q: %w", name, drivers.ErrNotFound)
	}
	return fmt.Errorf("queue %q: %w", name, err)
}

// requestStatus says what a failed request means for the messages in it.
// connected says whether it got as far as a connection.
func requestStatus(err error, connected bool) drivers.Status {
	var status int
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil && response.Response.Response != nil {
		status = response.HTTPStatusCode()
	}
	switch {
	case !connected || isThrottling(errorCode(err)):
		return drivers.Retryable
	case status < http.StatusBadRequest || status >= http.StatusInternalServerError:
		return drivers.Unknown
	case isMissing(err) || isDenied(err) || isAboutContent(err):
		return drivers.Rejected
	}
	// Expired credentials, a skewed clock and a disabled key can all be put right.
	return drivers.Retryable
}

// entryStatus says what the failure of one entry of a batch means.
func entryStatus(code string, senderFault bool) drivers.Status {
	switch {
	case isThrottling(code) || strings.HasPrefix(strings.ToLower(code), "kms"):
		return drivers.Retryable
	case senderFault:
		return drivers.Rejected
	}
	return drivers.Unknown
}
