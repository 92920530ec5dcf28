// Package refusal builds the error that answers a bad request: an
// InvalidArgument status that names the field in its message and in a
// BadRequest detail.
package refusal

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"buf.build/go/protovalidate"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

type violation = errdetails.BadRequest_FieldViolation

// mostViolations keeps a status small enough for the trailer that carries it.
const mostViolations = 10

// Field refuses a request because of one field, given as its JSON path.
func Field(field, format string, args ...any) error {
	return refuse([]*violation{{Field: field, Description: fmt.Sprintf(format, args...)}})
}

// Validate refuses a message that breaks the rules in its proto file, naming
// fields by their JSON paths. It leaves the items of a BatchReportFailuresRequest
// to the handler, since an invalid one fails alone.
func Validate(message proto.Message) error {
	var options []protovalidate.ValidationOption
	if _, batch := message.(*dlqv1.BatchReportFailuresRequest); batch {
		options = append(options, protovalidate.WithFilter(protovalidate.FilterFunc(outsideFailure)))
	}
	err := protovalidate.Validate(message, options...)
	if err == nil {
		return nil
	}
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return status.Errorf(codes.Internal, "checking the request: %v", err)
	}
	var violations []*violation
	for _, found := range invalid.Violations[:min(len(invalid.Violations), mostViolations)] {
		violations = append(violations, &violation{
			Field:       jsonPath(protovalidate.FieldPathString(found.Proto.GetField())),
			Description: found.Proto.GetMessage(),
		})
	}
	return refuse(violations)
}

func outsideFailure(message protoreflect.Message, _ protoreflect.Descriptor) bool {
	_, inside := message.Interface().(*dlqv1.Failure)
	return !inside
}

var wordBreak = regexp.MustCompile(`_[a-z]`)

func jsonPath(protoPath string) string {
	return wordBreak.ReplaceAllStringFunc(protoPath, func(s string) string { return strings.ToUpper(s[1:]) })
}

func refuse(violations []*violation) error {
	sentences := make([]string, len(violations))
	for i, v := range violations {
		// Either can quote the caller, and a proto string must be UTF-8.
		v.Field = strings.ToValidUTF8(v.Field, "\uFFFD")
		v.Description = strings.ToValidUTF8(v.Description, "\uFFFD")
		sentences[i] = v.Field + ": " + v.Description
	}
	plain := status.New(codes.InvalidArgument, strings.Join(sentences, "; "))
	detailed, err := plain.WithDetails(&errdetails.BadRequest{FieldViolations: violations})
	if err != nil {
		return plain.Err()
	}
	return detailed.Err()
}
