package repair

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func checkHeaderName(name string) error {
	switch {
	case name == "" || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("must name a header, with no control character")
	case strings.EqualFold(name, envelope.MarkerHeader) || strings.EqualFold(name, envelope.MessageIDHeader):
		return errors.New("names a header that the gateway writes itself")
	}
	return nil
}

// cloneHeaders copies the variable `headers`, without those that a redaction names. That can be nil.
func cloneHeaders(variable any, redaction *Redaction) map[string]any {
	headers, _ := variable.(map[string]any)
	headers = maps.Clone(headers)
	for name := range headers {
		if redaction != nil && redaction.HidesHeader(name) {
			headers[name] = redaction.Mark
		}
	}
	return headers
}

func named(name string) func(*dlqv1.Header) bool {
	return func(h *dlqv1.Header) bool { return envelope.Name(h) == name }
}

// changeHeader keeps the list of headers and the variable `headers` in step.
func (x *run) changeHeader(s step) error {
	variable, _ := x.variable(headersRoot)
	values, name := variable.(map[string]any), s.at.header
	if err := x.guardNames(values, s.kind, Path{{Name: name}}, Path{{Name: s.to.header}}); err != nil {
		return err
	}
	old, found := values[name]
	switch {
	case s.kind == Set:
		value, ok, err := x.newEvaluator(s.value).evaluate(nil)
		if err != nil || !ok {
			return err
		}
		return x.setHeader(values, name, value)
	case !found:
		return nil
	case s.kind == Remove:
		x.Headers = slices.DeleteFunc(x.Headers, named(name))
	default:
		if other, taken := values[s.to.header]; taken && !same(other, old) {
			return errOccupied
		}
		x.Headers = slices.DeleteFunc(x.Headers, named(s.to.header))
		for i, h := range x.Headers {
			if envelope.Name(h) == name {
				x.Headers[i] = &dlqv1.Header{Name: s.to.header, Value: h.GetValue(), WireType: h.GetWireType()}
			}
		}
		values[s.to.header] = old
		x.recordHeader(s.to.header)
	}
	delete(values, name)
	x.recordHeader(name)
	return nil
}

// setHeader leaves one header of the name, in the place of the first.
func (x *run) setHeader(values map[string]any, name string, value any) error {
	written := value
	if hidden, isSecret := value.(*secret); isSecret {
		written = hidden.value
	}
	old := envelope.Find(&dlqv1.Message{Headers: x.Headers}, name)
	header, err := newHeader(name, written, old)
	if err != nil {
		return err
	}
	place := slices.IndexFunc(x.Headers, named(name))
	if place < 0 {
		place = len(x.Headers)
	} else if x.Headers[place] == old && !holdsSecret(values[name]) && !holdsSecret(value) && proto.Equal(old, header) {
		return nil
	}
	x.Headers = slices.Insert(slices.DeleteFunc(x.Headers, named(name)), place, header)
	values[name] = value
	x.recordHeader(name)
	return nil
}

func (x *run) recordHeader(name string) {
	x.changes++
	if !slices.Contains(x.ChangedHeaders, name) {
		x.ChangedHeaders = append(x.ChangedHeaders, name)
	}
}

// newHeader keeps the type of the old header, which can be nil, where the value fits it.
func newHeader(name string, value any, old *dlqv1.Header) (*dlqv1.Header, error) {
	h := &dlqv1.Header{Name: name}
	switch value := value.(type) {
	case nil:
	case string:
		if strings.ContainsAny(value, "\r\n") {
			return nil, errors.New("a header cannot hold a line break")
		}
		h.Value = &dlqv1.Header_Text{Text: value}
		if _, wasData := old.GetValue().(*dlqv1.Header_Data); wasData && old.GetWireType() == "" {
			h.Value = &dlqv1.Header_Data{Data: []byte(value)}
		}
	case []byte:
		h.Value = &dlqv1.Header_Data{Data: value}
	case bool:
		h.Value = &dlqv1.Header_Boolean{Boolean: value}
	case time.Time:
		h.Value = &dlqv1.Header_Time{Time: timestamppb.New(value)}
	case json.Number:
		setNumber(h, string(value), old.GetWireType())
	default:
		return nil, errors.New("a header cannot hold a list or a map")
	}
	return h, nil
}

// exactDigits is how many digits a float64 always keeps.
const exactDigits = 15

func setNumber(h *dlqv1.Header, number, oldType string) {
	kind := strings.TrimRight(oldType, "0123456789")
	bits, _ := strconv.Atoi(oldType[len(kind):])
	if n, err := strconv.ParseInt(number, 10, bits); err == nil && kind == "int" {
		h.Value, h.WireType = &dlqv1.Header_Integer{Integer: n}, oldType
	} else if n, err := strconv.ParseUint(number, 10, bits); err == nil && kind == "uint" {
		h.Value, h.WireType = &dlqv1.Header_Unsigned{Unsigned: n}, oldType
	} else if n, err := strconv.ParseInt(number, 10, 64); err == nil {
		h.Value = &dlqv1.Header_Integer{Integer: n}
	} else if n, err := strconv.ParseFloat(number, 64); err == nil && len(number) <= exactDigits {
		h.Value = &dlqv1.Header_Real{Real: n}
	} else {
		h.Value = &dlqv1.Header_Text{Text: number}
	}
}
