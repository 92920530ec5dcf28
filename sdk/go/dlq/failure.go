package dlq

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// maxErrorText is the most that the gateway keeps of any part of an error.
	maxErrorText = 32 << 10
	maxChain     = 16
)

// PermanentError, anywhere in the chain of a handler's error, has the message
// dead-lettered at once instead of retried.
type PermanentError struct {
	// Reason is one of the permanent reasons. Any other is sent as REASON_REJECTED.
	Reason dlqv1.Reason
	Err    error
}

// Permanent marks err as a failure that no retry can cure.
func Permanent(reason dlqv1.Reason, err error) error {
	return &PermanentError{Reason: reason, Err: err}
}

func (e *PermanentError) Error() string {
	if e.Err == nil {
		return e.Reason.String()
	}
	return e.Err.Error()
}

func (e *PermanentError) Unwrap() error { return e.Err }

// TransientError, anywhere in the chain of a handler's error, says why a retry may succeed.
// Timeouts and connection errors need no such mark.
type TransientError struct {
	// Reason is REASON_TIMEOUT or REASON_RATE_LIMITED. Any other is sent as REASON_DEPENDENCY_UNAVAILABLE.
	Reason dlqv1.Reason
	Err    error
}

// Transient marks err as a failure that a retry may cure.
func Transient(reason dlqv1.Reason, err error) error {
	return &TransientError{Reason: reason, Err: err}
}

func (e *TransientError) Error() string {
	if e.Err == nil {
		return e.Reason.String()
	}
	return e.Err.Error()
}

func (e *TransientError) Unwrap() error { return e.Err }

// failure is a handler's error as the gateway takes it.
type failure struct {
	description *dlqv1.Error
	reason      dlqv1.Reason
}

// try calls a handler and returns its error or panic, or nil if it succeeded.
func try(ctx context.Context, handle func(context.Context) error) (failed *failure) {
	defer func() {
		if value := recover(); value != nil {
			failed = &failure{description: &dlqv1.Error{Type: "panic", Message: fit(fmt.Sprint(value)), Stack: fit(string(debug.Stack()))}}
		}
	}()
	err := handle(ctx)
	if err == nil {
		return nil
	}
	return &failure{description: &dlqv1.Error{Type: typeName(err), Message: fit(fullMessage(err))}, reason: reasonOf(err)}
}

// fullMessage adds the causes that an error wraps but leaves out of its own text.
func fullMessage(err error) string {
	text := err.Error()
	for range maxChain {
		err = errors.Unwrap(err)
		if err == nil {
			break
		}
		if cause := err.Error(); !strings.Contains(text, cause) {
			text += ": " + cause
		}
	}
	return text
}

// fit keeps an error's own size or encoding from making its report fail.
func fit(text string) string { return envelope.Text(text, maxErrorText) }

// typeName names the outermost error of a chain that is more than a wrapper or a string.
func typeName(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		kind := reflect.TypeOf(err)
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		isMark := kind == reflect.TypeFor[PermanentError]() || kind == reflect.TypeFor[TransientError]()
		if !isMark && kind.PkgPath() != "fmt" && kind.PkgPath() != "errors" {
			return kind.Name()
		}
	}
	return ""
}
