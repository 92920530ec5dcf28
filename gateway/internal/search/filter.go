package search

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// CheckDeliberate refuses an empty filter for a call that changes letters, unless it says "all".
func CheckDeliberate(filter *dlqv1.Filter) error {
	if proto.Size(filter) == 0 {
		return problem.Field("filter", `is empty: choose some letters, or say "all": true`)
	}
	return nil
}

// CheckCount refuses a call whose selection is not the size that its caller saw.
func CheckCount(expected *int64, selected int) error {
	if expected != nil && *expected != int64(selected) {
		return problem.New(problem.FailedPrecondition, "expectedCount is %d, but the filter selects %s; nothing was changed",
			*expected, words.Count(selected, "letter"))
	}
	return nil
}

// DescribeFilter formats a filter, if there is one, for the audit log.
func DescribeFilter(filter *dlqv1.Filter) string {
	if filter == nil {
		return ""
	}
	return protojson.MarshalOptions{}.Format(filter)
}
