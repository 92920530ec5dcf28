package policy

import (
	"crypto/sha256"
	"encoding/binary"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/causes"
)

// GroupKind says what a group's pattern is. It is the first byte of what the id hashes,
// and ids are stored, so these numbers never change.
type GroupKind byte

const (
	// ByError has a masked error message.
	ByError GroupKind = 1
	// ByShape has the message type and payload shape of letters with no error text.
	ByShape GroupKind = 2
	// ByExpression has the value of the route's group_by.
	ByExpression GroupKind = 3

	// mergedKind is added to the kind of the variants.
	mergedKind    GroupKind = 64
	successorKind GroupKind = 128
)

// Group is what the letters that failed in the same way have in common. A letter is stored
// with such a group as its variant. Variants of one cause are merged later.
type Group struct {
	// ID is positive, and a function of the other fields and the kind.
	ID     int64
	Reason dlqv1.Reason
	// Path is a failing schema path, masked.
	ErrorType, Path, Pattern string
}

// GroupOf returns the group of a failure by its error.
func GroupOf(reason dlqv1.Reason, failure *dlqv1.Error, violations []*dlqv1.Violation) Group {
	path, message := GroupedText(failure, violations)
	return newGroup(ByError, reason, failure.GetType(), path, causes.Mask(envelope.Text(message, maxErrorMessage)))
}

// GroupedText returns the masked path and the message that a failure is grouped by. Of several
// violations, the one whose masked path sorts first counts. Its message stands in for a missing
// error message.
func GroupedText(failure *dlqv1.Error, violations []*dlqv1.Violation) (path, message string) {
	for i, violation := range violations {
		masked := causes.MaskPointer(violation.GetPath())
		if i == 0 || masked < path || masked == path && violation.GetMessage() < message {
			path, message = masked, violation.GetMessage()
		}
	}
	if failure.GetMessage() != "" {
		message = failure.GetMessage()
	}
	return path, message
}

// HasErrorText says whether a failure tells anything about its cause. Service Bus writes
// an error of its own on each message that it gives up on, which does not.
func HasErrorText(failure *dlqv1.Error, violations []*dlqv1.Violation) bool {
	switch failure.GetType() {
	case "MaxDeliveryCountExceeded", "TTLExpiredException":
		return len(violations) > 0
	}
	return failure.GetType() != "" || failure.GetMessage() != "" || len(violations) > 0
}

// GroupOfShape returns the group of a failure with no error text. shape is from causes.Shape.
func GroupOfShape(reason dlqv1.Reason, failure *dlqv1.Error, messageType, shape string) Group {
	return newGroup(ByShape, reason, failure.GetType(), "", causes.Silent(messageType, shape))
}

// GroupOfValue returns the group of a failure on a route with group_by. It has the reason and
// the error type too, because filters find those through the variant.
func GroupOfValue(reason dlqv1.Reason, failure *dlqv1.Error, value string) Group {
	return newGroup(ByExpression, reason, failure.GetType(), "", value)
}

func newGroup(kind GroupKind, reason dlqv1.Reason, errorType, path, pattern string) Group {
	g := Group{
		Reason: reason, ErrorType: envelope.Text(errorType, maxErrorType),
		Path: envelope.Text(path, causes.MaxPattern), Pattern: envelope.Text(pattern, causes.MaxPattern),
	}
	g.ID = g.hash(kind)
	return g
}

// Kind returns the kind of a variant.
func (g Group) Kind() GroupKind {
	for _, kind := range [...]GroupKind{ByShape, ByExpression} {
		if g.hash(kind) == g.ID {
			return kind
		}
	}
	return ByError
}

// MergedID returns the id of the group that this variant and others form under a wider pattern.
// It is no variant's id, so the id of a variant never comes to select more than that variant.
func (g Group) MergedID(pattern string) int64 {
	kind := g.Kind()
	if kind == ByExpression {
		g = Group{}
	}
	g.Pattern = pattern
	return g.hash(mergedKind + kind)
}

// SuccessorID returns the id under which a group goes on after some of its letters were
// reclassified. Its old id still selects those too.
func SuccessorID(id int64) int64 {
	return idOf(binary.BigEndian.AppendUint64([]byte{byte(successorKind)}, uint64(id)))
}

func (g Group) hash(kind GroupKind) int64 {
	identity := binary.BigEndian.AppendUint32(append(make([]byte, 0, 256), byte(kind)), uint32(g.Reason))
	for _, part := range [...]string{g.ErrorType, g.Path, g.Pattern} {
		identity = append(append(identity, part...), 0)
	}
	return idOf(identity)
}

func idOf(identity []byte) int64 {
	sum := sha256.Sum256(identity)
	return max(1, int64(binary.BigEndian.Uint64(sum[:])>>1))
}
