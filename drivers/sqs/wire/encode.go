package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/google/uuid"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// MaxAttributes is how many attributes a message can have.
	MaxAttributes = 10
	// MaxBytes is the largest MaximumMessageSize.
	MaxBytes = 1 << 20
)

var (
	attributeName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	reservedName  = regexp.MustCompile(`(?i)^(aws|amazon)\.`)
	// token is the form of group ids and dedup ids.
	token = regexp.MustCompile(`^[!-~]{1,128}$`)
)

// Entry is a message ready for a batch, but for its entry id.
type Entry struct {
	types.SendMessageBatchRequestEntry
	// Size is what SQS counts against its limits.
	Size int
}

// Encode prepares a message for a queue, or says why the queue cannot take it
// unaltered. Stamps are left off when there is no room for them.
func Encode(outgoing drivers.Outgoing, fifo bool, maxBytes int) (*Entry, error) {
	m := outgoing.Message
	p, err := readProperties(m.GetProperties())
	if err != nil {
		return nil, err
	}
	body := string(envelope.Body(m))
	if body == "" || !isAllowedText(body) {
		return nil, errors.New("SQS takes only a body that is not empty and is UTF-8 text without control characters")
	}
	e := &Entry{Size: len(body)}
	e.MessageBody, e.MessageAttributes = &body, map[string]types.MessageAttributeValue{}
	if p.Trace != "" {
		e.MessageSystemAttributes = map[string]types.MessageSystemAttributeValue{
			"AWSTraceHeader": {DataType: aws.String("String"), StringValue: &p.Trace},
		}
	}

	headers := slices.DeleteFunc(slices.Clone(m.GetHeaders()), func(h *dlqv1.Header) bool {
		name := envelope.Name(h)
		return name == envelope.MarkerHeader || name == envelope.MessageIDHeader || slices.Contains(p.Failure, name)
	})
	if contentType := m.GetContentType(); contentType != "" && envelope.Find(m, contentTypeAttribute) == nil {
		headers = append(headers, envelope.NewHeader(contentTypeAttribute, []byte(contentType)))
	}
	key := envelope.Key(m)
	if len(key) > 0 && (fifo || p.Group) {
		e.MessageGroupId = aws.String(asToken(key))
	} else if fifo {
		e.MessageGroupId = aws.String(noKeyGroup)
	}
	if len(key) > 0 && (aws.ToString(e.MessageGroupId) != string(key) || strings.HasPrefix(string(key), noKeyGroup)) {
		headers = append(headers, envelope.NewHeader(keyAttribute, key))
	}
	if fifo {
		e.MessageDeduplicationId = aws.String(dedupID(outgoing))
	}

	for _, h := range headers {
		if err := e.add(h); err != nil {
			return nil, err
		}
	}
	if len(headers) > MaxAttributes {
		return nil, fmt.Errorf("the message needs %d attributes, and SQS allows %d", len(headers), MaxAttributes)
	}
	if e.Size > maxBytes {
		return nil, fmt.Errorf("the message has %d bytes, and the queue takes %d", e.Size, maxBytes)
	}
	for _, stamp := range outgoing.Stamps(false) {
		if value, size := attribute(stamp); len(e.MessageAttributes) < MaxAttributes && e.Size+size <= maxBytes {
			e.MessageAttributes[stamp.GetName()] = value
			e.Size += size
		}
	}
	return e, nil
}

// dedupID is always given, or content-based deduplication would collapse equal bodies.
func dedupID(outgoing drivers.Outgoing) string {
	if outgoing.DedupID != "" {
		return outgoing.DedupID
	}
	if id := envelope.ID(outgoing.Message); len(id) > 0 {
		return asToken(id)
	}
	return uuid.NewString()
}

func asToken(value []byte) string {
	if token.Match(value) {
		return string(value)
	}
	return fmt.Sprintf("%x", sha256.Sum256(value))
}

func (e *Entry) add(h *dlqv1.Header) error {
	const maxName = 256
	name := envelope.Name(h)
	if len(name) > maxName || !attributeName.MatchString(name) || reservedName.MatchString(name) {
		return fmt.Errorf("SQS does not allow an attribute named %.64q", name)
	}
	if _, repeated := e.MessageAttributes[name]; repeated {
		return fmt.Errorf("header %q is repeated, which SQS does not allow", name)
	}
	if len(envelope.Value(h)) == 0 {
		return fmt.Errorf("header %q is empty, which SQS does not allow", name)
	}
	value, size := attribute(h)
	e.MessageAttributes[name] = value
	e.Size += size
	return nil
}

// attribute converts a header. A foreign wire type gives way to the natural one.
func attribute(h *dlqv1.Header) (converted types.MessageAttributeValue, size int) {
	value, dataType := envelope.Value(h), h.GetWireType()
	if base := baseType(dataType); base != "String" && base != "Number" && base != "Binary" {
		dataType = naturalType(h)
	}
	if baseType(dataType) != "Binary" && !isAllowedText(string(value)) {
		dataType = "Binary"
	}
	converted.DataType = &dataType
	if baseType(dataType) == "Binary" {
		converted.BinaryValue = value
	} else {
		converted.StringValue = aws.String(string(value))
	}
	return converted, len(envelope.Name(h)) + len(dataType) + len(value)
}

func naturalType(h *dlqv1.Header) string {
	switch v := h.GetValue().(type) {
	case *dlqv1.Header_Data:
		return "Binary"
	case *dlqv1.Header_Integer, *dlqv1.Header_Unsigned:
		return "Number"
	case *dlqv1.Header_Real:
		if size := math.Abs(v.Real); size == 0 || size >= 1e-128 && size <= 1e126 {
			return "Number"
		}
	}
	return "String"
}

// baseType drops the label from a type such as "Number.price".
func baseType(dataType string) string {
	base, _, _ := strings.Cut(dataType, ".")
	return base
}

// isAllowedText also guards against the SDK, which would replace invalid UTF-8.
func isAllowedText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}
