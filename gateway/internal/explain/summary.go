package explain

import (
	"fmt"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// summarize does not quote sourceErr, which can name hosts. CheckRoute tells an operator more.
func summarize(e *dlqv1.Explanation, sourceErr error) string {
	letters := words.Count(e.GetLetters(), "letter")
	if e.GetBaseline() > 0 {
		compared := fmt.Sprintf("%s, compared with %s.", letters, words.Count(e.GetBaseline(), "healthy message"))
		if len(e.GetSegments()) > 0 {
			return compared
		}
		if e.GetUnreadable() > 0 {
			return compared + " Nothing stands out in what could be read."
		}
		return compared + " Nothing stands out, so the cause may be outside the messages."
	}
	why := "with too few healthy messages to compare"
	if sourceErr != nil {
		why = "with no healthy messages to compare, because the source could not be read"
	}
	if len(e.GetSegments()) == 0 && len(e.GetShared()) == 0 {
		return fmt.Sprintf("%s, %s. No shape or value is common among them.", letters, why)
	}
	return fmt.Sprintf("%s, %s. These are common shapes and values, not proven causes.", letters, why)
}
