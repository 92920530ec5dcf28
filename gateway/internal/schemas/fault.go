package schemas

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// The limits on a decoded payload.
const (
	maxDepth      = 128
	maxValues     = 2_000_000
	maxViolations = 20
)

// Required is the message of a violation whose path names a missing field.
const Required = "is required"

// ErrUnavailable means that a registry could not supply a payload's schema.
var ErrUnavailable = problem.New(problem.Unavailable, "the schema registry is unavailable")

// Fault says why a payload is invalid. Its messages quote none of the payload's
// values, unless a custom protovalidate rule does.
type Fault struct {
	Reason dlqv1.Reason
	// Violations has at least one entry, and is in order of path.
	Violations []*dlqv1.Violation
}

func (f *Fault) Error() string {
	first := f.Violations[0]
	if first.GetPath() == "" {
		return first.GetMessage()
	}
	return first.GetPath() + ": " + first.GetMessage()
}

func newFault(reason dlqv1.Reason, path, message string) *Fault {
	return &Fault{Reason: reason, Violations: []*dlqv1.Violation{{Path: path, Message: message}}}
}

func malformed(message string) *Fault {
	return newFault(dlqv1.Reason_REASON_MALFORMED_PAYLOAD, "", message)
}

// violated returns nil for no violations. Sorting makes a payload's group the same
// on every run.
func violated(violations []*dlqv1.Violation) error {
	if len(violations) == 0 {
		return nil
	}
	order := func(a, b *dlqv1.Violation) int {
		return cmp.Or(strings.Compare(a.GetPath(), b.GetPath()), strings.Compare(a.GetMessage(), b.GetMessage()))
	}
	slices.SortFunc(violations, order)
	violations = slices.CompactFunc(violations, func(a, b *dlqv1.Violation) bool { return order(a, b) == 0 })
	return &Fault{
		Reason:     dlqv1.Reason_REASON_SCHEMA_VIOLATION,
		Violations: slices.Clone(violations[:min(len(violations), maxViolations)]),
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// step is one segment of a JSON Pointer, with its slash.
func step(name string) string { return "/" + pointerEscapes.Replace(name) }

func pointer(names []string) string {
	var path strings.Builder
	for _, name := range names {
		path.WriteString(step(name))
	}
	return path.String()
}

// under moves a fault's path below name, as the error leaves a nested value.
func under(name string, err error) error {
	var fault *Fault
	if errors.As(err, &fault) {
		fault.Violations[0].Path = step(name) + fault.Violations[0].GetPath()
	}
	return err
}

// unfit is a single violation, to which under gives a path.
func unfit(message string) *Fault {
	return newFault(dlqv1.Reason_REASON_SCHEMA_VIOLATION, "", message)
}
