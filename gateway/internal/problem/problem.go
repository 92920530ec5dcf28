// Package problem has the typed errors that the gateway's packages return to say
// why a call failed. Status, in this package, is the one place that turns an error
// into a gRPC status.
package problem

import "fmt"

// Kind says what a caller can do about an error.
type Kind int

const (
	// BadRequest says that the request is wrong. Build it with Field or Validate.
	BadRequest Kind = iota + 1
	// NotFound says that the thing named does not exist.
	NotFound
	// AlreadyExists says that an id was used before for something else.
	AlreadyExists
	// FailedPrecondition says that something must change before the call can work.
	FailedPrecondition
	// Unauthenticated says that the caller is not known.
	Unauthenticated
	// PermissionDenied says that the caller lacks a role.
	PermissionDenied
	// ResourceExhausted says that there is no room for the call now.
	ResourceExhausted
	// Unavailable says that something the call needs is away. Trying again can help.
	Unavailable
	// StoreFailure is Unavailable for the store. Its cause goes to the log only,
	// because it can name hosts and files.
	StoreFailure
	// Aborted says that only part of the call took effect.
	Aborted
	// Unknown says that the call may or may not have taken effect.
	Unknown
)

// Error is an error with a kind. It keeps its kind when it is wrapped.
type Error struct {
	Kind    Kind
	Message string
	// Fields lists the wrong fields of a BadRequest.
	Fields []FieldError
	// Reason, if set, names the error for programs. Metadata goes with it.
	Reason   string
	Metadata map[string]string
}

// FieldError is a mistake in one field of a request.
type FieldError struct {
	// Path is the field's JSON path.
	Path        string
	Description string
}

func (e *Error) Error() string { return e.Message }

// New returns an error of a kind. Callers of the API see its message.
func New(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
