package frameworks

import (
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// ownNames are for applications that write their own dead letters. Other dlq-*
// headers belong to the gateway and say nothing about a failure.
var ownNames = []string{"dlq-origin", "dlq-origin-position", "dlq-reason", "dlq-error-type", "dlq-error-message", "dlq-attempts"}

var wordSeparators = strings.NewReplacer("-", "_", " ", "_")

// isOwn ignores letter case, which some clients change on the way.
func isOwn(name string) bool {
	const prefix = "dlq-"
	return len(name) > len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) &&
		slices.Contains(ownNames, strings.ToLower(name))
}

func readOwn(h headers) Failure {
	reason := h.text("dlq-reason")
	word := strings.TrimPrefix(strings.ToUpper(wordSeparators.Replace(reason)), "REASON_")
	return Failure{
		Framework:    "dlq",
		Origin:       ownOrigin(h.text("dlq-origin"), h.text("dlq-origin-position")),
		Reason:       dlqv1.Reason(dlqv1.Reason_value["REASON_"+word]),
		NativeReason: envelope.Text(reason, maxWord),
		Error:        newError(h.text("dlq-error-type"), h.text("dlq-error-message"), ""),
		Attempts:     attempts(h.decimal("dlq-attempts")),
	}
}

// ownOrigin takes a position as it is, unless it is PARTITION:OFFSET.
func ownOrigin(address, position string) *dlqv1.Origin {
	before, after, _ := strings.Cut(position, ":")
	if partition, offset := parseDecimal(before), parseDecimal(after); partition != untold && offset != untold {
		return newOrigin(address, "", partition, offset)
	}
	origin := newOrigin(address, "", untold, untold)
	if origin != nil {
		origin.Position = envelope.Text(position, maxName)
	}
	return origin
}
