package dlq

import (
	"errors"
	"net"
	"slices"
	"syscall"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
)

// mark is an error by which a handler gives a reason.
type mark interface {
	error
	markedReason() dlqv1.Reason
}

func (e *PermanentError) markedReason() dlqv1.Reason {
	if reasons.ClassOf(e.Reason) == dlqv1.FailureClass_FAILURE_CLASS_PERMANENT {
		return e.Reason
	}
	return dlqv1.Reason_REASON_REJECTED
}

func (e *TransientError) markedReason() dlqv1.Reason {
	if e.Reason == dlqv1.Reason_REASON_TIMEOUT || e.Reason == dlqv1.Reason_REASON_RATE_LIMITED {
		return e.Reason
	}
	return dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
}

// reasonOf returns the reason of the outermost mark, or else the one that the chain implies.
func reasonOf(err error) dlqv1.Reason {
	if marked, ok := errors.AsType[mark](err); ok {
		return marked.markedReason()
	}
	switch {
	case isTimeout(err):
		return dlqv1.Reason_REASON_TIMEOUT
	case isConnectionError(err):
		return dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
	}
	return dlqv1.Reason_REASON_UNSPECIFIED
}

// timeout is what the errors of context, net, net/http and os have in common.
type timeout interface {
	error
	Timeout() bool
}

// isTimeout asks each error in turn, since a wrapper can say no while its cause says yes.
func isTimeout(err error) bool {
	for rest := err; ; {
		found, ok := errors.AsType[timeout](rest)
		if !ok {
			return status.Code(err) == codes.DeadlineExceeded
		}
		if found.Timeout() {
			return true
		}
		rest = errors.Unwrap(found)
	}
}

var connectionErrnos = []error{
	syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE,
	syscall.EHOSTUNREACH, syscall.ENETUNREACH, syscall.ENETDOWN,
}

func isConnectionError(err error) bool {
	_, onSocket := errors.AsType[*net.OpError](err)
	_, inLookup := errors.AsType[*net.DNSError](err)
	return onSocket || inLookup || status.Code(err) == codes.Unavailable ||
		slices.ContainsFunc(connectionErrnos, func(errno error) bool { return errors.Is(err, errno) })
}
