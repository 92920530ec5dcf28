package problem

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// mostViolations keeps a status small enough for the trailer that carries it.
const mostViolations = 10

// Field refuses a request because of one field, given as its JSON path.
func Field(field, format string, args ...any) error {
	return badRequest([]FieldError{{Path: field, Description: fmt.Sprintf(format, args...)}})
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
		return checkNote(message)
	}
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return fmt.Errorf("check the request: %w", err)
	}
	var fields []FieldError
	for _, found := range invalid.Violations[:min(len(invalid.Violations), mostViolations)] {
		fields = append(fields, FieldError{
			Path:        jsonPath(protovalidate.FieldPathString(found.Proto.GetField())),
			Description: describeViolation(found),
		})
	}
	return badRequest(fields)
}

// patternMeanings says in words what the API's patterns ask for.
var patternMeanings = map[string]string{
	`^[1-9][0-9]{0,17}$`:     "must be a letter's id, such as 42",
	`^(0|[1-9][0-9]{0,17})$`: "must be a letter's id, such as 42",
	`^([1-9][0-9]{0,17})?$`:  "must be a replay's id, such as 7",
	`^[0-9a-f]{16}$`:         "must be a group's whole id, which is 16 of 0-9 and a-f",
}

func describeViolation(found *protovalidate.Violation) string {
	if found.Proto.GetRuleId() != "string.pattern" {
		return found.Proto.GetMessage()
	}
	return cmp.Or(patternMeanings[found.RuleValue.String()], found.Proto.GetMessage())
}

// checkNote refuses a note of only spaces, which would pass for a reason in the audit log.
func checkNote(message proto.Message) error {
	if noted, ok := message.(interface{ GetNote() string }); ok && noted.GetNote() != "" && strings.TrimSpace(noted.GetNote()) == "" {
		return Field("note", "has only spaces; say why, or leave it out")
	}
	return nil
}

func outsideFailure(message protoreflect.Message, _ protoreflect.Descriptor) bool {
	_, inside := message.Interface().(*dlqv1.Failure)
	return !inside
}

var wordBreak = regexp.MustCompile(`_[a-z]`)

func jsonPath(protoPath string) string {
	return wordBreak.ReplaceAllStringFunc(protoPath, func(s string) string { return strings.ToUpper(s[1:]) })
}

func badRequest(fields []FieldError) error {
	sentences := make([]string, len(fields))
	for i, field := range fields {
		// Either part can quote the caller, and a proto string must be UTF-8.
		fields[i] = FieldError{strings.ToValidUTF8(field.Path, "\uFFFD"), strings.ToValidUTF8(field.Description, "\uFFFD")}
		sentences[i] = fields[i].Path + ": " + fields[i].Description
	}
	return &Error{Kind: BadRequest, Message: strings.Join(sentences, "; "), Fields: fields}
}
