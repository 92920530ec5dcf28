package schemas

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// protoCodec reads the binary encoding of one message type.
type protoCodec struct {
	*protoFiles
	message protoreflect.MessageDescriptor
}

func (c *protoCodec) decode(_ context.Context, body string) (document, error) {
	message := dynamicpb.NewMessage(c.message)
	options := proto.UnmarshalOptions{AllowPartial: true, RecursionLimit: maxDepth, Resolver: c.types}
	if options.Unmarshal([]byte(body), message) != nil {
		// The library varies its wording between builds, which would split groups.
		return nil, malformed(fmt.Sprintf("not a valid %s: cut short, nested too deeply, or not Protobuf", c.message.FullName()))
	}
	return &protoDocument{protoFiles: c.protoFiles, message: message}, nil
}

type protoDocument struct {
	*protoFiles
	message *dynamicpb.Message
	decoded any
}

func (d *protoDocument) value() any {
	if d.decoded == nil {
		d.decoded = d.messageValue(d.message)
	}
	return d.decoded
}

// messageValue differs from protojson in keeping 64-bit integers as numbers.
func (d *protoDocument) messageValue(message protoreflect.Message) any {
	descriptor := message.Descriptor()
	fields := descriptor.Fields()
	if descriptor.ParentFile().Path() == "google/protobuf/wrappers.proto" {
		return d.singleValue(fields.Get(0), message.Get(fields.Get(0)))
	}
	if isWellKnown(descriptor) {
		if text, err := (protojson.MarshalOptions{UseProtoNames: true, Resolver: d.types}).Marshal(message.Interface()); err == nil {
			if value, err := ParseJSON(string(text)); err == nil {
				return value
			}
		}
	}
	object := make(map[string]any, fields.Len())
	for i := range fields.Len() {
		if field := fields.Get(i); !field.HasPresence() || message.Has(field) {
			object[string(field.Name())] = d.fieldValue(field, message.Get(field))
		}
	}
	return object
}

// isWellKnown says whether a message, such as Timestamp, has a JSON form of its own.
func isWellKnown(message protoreflect.MessageDescriptor) bool {
	return message.ParentFile().Package() == "google.protobuf"
}

func (d *protoDocument) fieldValue(field protoreflect.FieldDescriptor, value protoreflect.Value) any {
	switch {
	case field.IsList():
		items := make([]any, value.List().Len())
		for i := range items {
			items[i] = d.singleValue(field, value.List().Get(i))
		}
		return items
	case field.IsMap():
		entries := make(map[string]any, value.Map().Len())
		for key, entry := range value.Map().Range {
			entries[key.String()] = d.singleValue(field.MapValue(), entry)
		}
		return entries
	}
	return d.singleValue(field, value)
}

func (d *protoDocument) singleValue(field protoreflect.FieldDescriptor, value protoreflect.Value) any {
	switch native := value.Interface().(type) {
	case protoreflect.Message:
		return d.messageValue(native)
	case protoreflect.EnumNumber:
		if named := field.Enum().Values().ByNumber(native); named != nil {
			return string(named.Name())
		}
		return scalarValue(int32(native))
	default:
		return scalarValue(native)
	}
}

// scalarValue turns a Go scalar into its JSON value, by Protobuf's conventions.
func scalarValue(native any) any {
	switch native := native.(type) {
	case int32, int64, uint32, uint64:
		return json.Number(fmt.Sprint(native))
	case float32:
		return floatValue(float64(native), 32)
	case float64:
		return floatValue(native, 64)
	case []byte:
		return base64.StdEncoding.EncodeToString(native)
	}
	return native
}

func floatValue(number float64, bits int) any {
	switch {
	case math.IsNaN(number):
		return "NaN"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return json.Number(strconv.FormatFloat(number, 'g', -1, bits))
}

func (d *protoDocument) validate() error {
	var violations []*dlqv1.Violation
	if proto.CheckInitialized(d.message) != nil {
		violations = appendMissing(nil, "", d.message)
	}
	var invalid *protovalidate.ValidationError
	if err := d.validator.Validate(d.message); errors.As(err, &invalid) {
		for _, violation := range invalid.Violations {
			message := violation.Proto.GetMessage()
			if violation.Proto.GetRuleId() == "required" {
				message = Required
			}
			violations = append(violations, &dlqv1.Violation{Path: fieldPointer(violation.Proto.GetField()), Message: message})
		}
	} else if err != nil && violations == nil {
		// The library's error can quote the payload.
		return fmt.Errorf("a protovalidate rule of %s could not be evaluated", d.message.Descriptor().FullName())
	}
	return violated(violations)
}

// appendMissing finds the unset fields that proto2 declares required.
func appendMissing(list []*dlqv1.Violation, path string, message protoreflect.Message) []*dlqv1.Violation {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		at, value := path+step(string(field.Name())), message.Get(field)
		switch {
		case !message.Has(field):
			if field.Cardinality() == protoreflect.Required {
				list = append(list, &dlqv1.Violation{Path: at, Message: Required})
			}
		case field.IsMap():
			for key, entry := range value.Map().Range {
				if field.MapValue().Message() != nil {
					list = appendMissing(list, at+step(key.String()), entry.Message())
				}
			}
		case field.Message() == nil:
		case field.IsList():
			for j := range value.List().Len() {
				list = appendMissing(list, at+step(strconv.Itoa(j)), value.List().Get(j).Message())
			}
		default:
			list = appendMissing(list, at, value.Message())
		}
	}
	return list
}

func fieldPointer(path *validate.FieldPath) string {
	var names []string
	for _, element := range path.GetElements() {
		names = append(names, element.GetFieldName())
		reflected := element.ProtoReflect()
		if subscript := reflected.WhichOneof(reflected.Descriptor().Oneofs().ByName("subscript")); subscript != nil {
			names = append(names, reflected.Get(subscript).String())
		}
	}
	return pointer(names)
}

func (d *protoDocument) patch(changes map[string]any) ([]byte, error) {
	patched := proto.Clone(d.message)
	if err := d.patchMessage(patched.ProtoReflect(), changes); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{AllowPartial: true, Deterministic: true}.MarshalAppend([]byte{}, patched)
}

// patchMessage sets only the fields named, so fields that the schema lacks survive.
func (d *protoDocument) patchMessage(message protoreflect.Message, changes map[string]any) error {
	fields := message.Descriptor().Fields()
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		field := fields.ByName(protoreflect.Name(name))
		if field == nil {
			field = fields.ByJSONName(name)
		}
		if field == nil {
			return under(name, unfit("is not a field of "+string(message.Descriptor().FullName())))
		}
		if err := d.patchField(message, field, changes[name]); err != nil {
			return under(name, err)
		}
	}
	return nil
}

func (d *protoDocument) patchField(message protoreflect.Message, field protoreflect.FieldDescriptor, change any) error {
	changes, isObject := change.(map[string]any)
	if isObject && field.Message() != nil && field.Cardinality() != protoreflect.Repeated && !isWellKnown(field.Message()) {
		return d.patchMessage(message.Mutable(field).Message(), changes)
	}
	if change == nil {
		message.Clear(field)
		return nil
	}
	if isObject && message.Has(field) {
		change = Merge(d.fieldValue(field, message.Get(field)), change)
	}
	text, err := FormatJSON(map[string]any{field.JSONName(): change})
	if err != nil {
		return err
	}
	parsed := message.New()
	if (protojson.UnmarshalOptions{AllowPartial: true, Resolver: d.types}).Unmarshal(text, parsed.Interface()) != nil {
		return unfit("does not fit the field's type, " + field.Kind().String())
	}
	message.Clear(field)
	if parsed.Has(field) {
		message.Set(field, parsed.Get(field))
	}
	return nil
}
