package problem_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func fields(t *testing.T, err error) []string {
	if err == nil {
		return nil
	}
	refused := status.Convert(err)
	require.Equal(t, codes.InvalidArgument, refused.Code())
	require.Len(t, refused.Details(), 1)
	var names []string
	for _, violation := range refused.Details()[0].(*errdetails.BadRequest).GetFieldViolations() {
		assert.Contains(t, refused.Message(), violation.GetField()+": "+violation.GetDescription())
		names = append(names, violation.GetField())
	}
	return names
}

func TestFieldSurvivesInvalidText(t *testing.T) {
	err := problem.Field("filter.where", "cannot parse %s", "a\xff")
	assert.Equal(t, []string{"filter.where"}, fields(t, err))
	assert.Equal(t, "filter.where: cannot parse a\uFFFD", status.Convert(err).Message())
}

func TestValidate(t *testing.T) {
	invalid := &dlqv1.Failure{Message: &dlqv1.Message{Origin: &dlqv1.Origin{Partition: proto.Int32(-1)}}}
	for name, test := range map[string]struct {
		message proto.Message
		want    []string
	}{
		"valid":           {&dlqv1.ListLettersRequest{Route: "-"}, nil},
		"JSON names":      {&dlqv1.ListLettersRequest{PageSize: -1}, []string{"route", "pageSize"}},
		"an item alone":   {invalid, []string{"message.origin.partition"}},
		"an item batched": {&dlqv1.BatchReportFailuresRequest{Route: "orders", Failures: []*dlqv1.Failure{invalid}}, nil},
		"an empty batch":  {&dlqv1.BatchReportFailuresRequest{Route: "orders"}, []string{"failures"}},
	} {
		assert.Equal(t, test.want, fields(t, problem.Validate(test.message)), name)
	}
}

func TestValidateReportsOnlyTheFirstFew(t *testing.T) {
	named := fields(t, problem.Validate(&dlqv1.Filter{Ids: slices.Repeat([]string{"x"}, 5000)}))
	assert.Len(t, named, 10)
	assert.Equal(t, "ids[0]", named[0])
}
