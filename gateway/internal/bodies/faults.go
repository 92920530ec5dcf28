package bodies

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/aws/smithy-go"
)

// answerOf returns the HTTP status and the provider's code in an error, if it has them.
func answerOf(err error) (status int, code string) {
	if azure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return azure.StatusCode, azure.ErrorCode
	}
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		status = response.HTTPStatusCode()
	}
	if aws, ok := errors.AsType[smithy.APIError](err); ok {
		code = aws.ErrorCode()
	}
	return status, code
}

func isNoObject(err error) bool {
	_, code := answerOf(err)
	return code == "NoSuchKey" || code == "BlobNotFound"
}

// affectsAllObjects says that an error is certainly not the fault of one object.
func affectsAllObjects(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	status, code := answerOf(err)
	throttled := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	return network || throttled || errors.Is(err, errNoFolder) || code == "NoSuchBucket" || code == "ContainerNotFound"
}

var anyURL = regexp.MustCompile(`\w+://\S+`)

// causeOf describes an error without its URL, which can hold a secret.
func causeOf(err error) string {
	if status, code := answerOf(err); status >= http.StatusMultipleChoices {
		return fmt.Sprintf("the bucket answered %d %.64s", status, code)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the bucket's host name cannot be resolved"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "the bucket did not answer in time"
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return anyURL.ReplaceAllString(err.Error(), "(URL)")
}
