package schemas

import (
	"context"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dlq-gateway/dlq/policy/repair"
)

// rewrite edits the message in place, so fields that the schema lacks survive at every level.
func (d *protoDocument) rewrite(repaired repair.Result) ([]byte, error) {
	message := proto.Clone(d.message).ProtoReflect()
	for _, edit := range repaired.Edits {
		edits := []repair.Edit{edit}
		if edit.Kind == repair.Rename {
			edits = []repair.Edit{{Kind: repair.Remove, Path: edit.Path}, {Kind: repair.Set, Path: edit.To, Value: edit.Value}}
		}
		for _, edit := range edits {
			if err := d.editMessage(message, edit); err != nil {
				return nil, err
			}
		}
	}
	return proto.MarshalOptions{AllowPartial: true, Deterministic: true}.MarshalAppend([]byte{}, message.Interface())
}

// encode writes a whole decoded value.
func (c *protoCodec) encode(ctx context.Context, value any) ([]byte, error) {
	empty, err := c.decode(ctx, "")
	if err != nil {
		return nil, err
	}
	return empty.rewrite(repair.Result{Edits: []repair.Edit{{Kind: repair.Set, Value: value}}})
}

// below returns an edit as the value one step down its path sees it.
func below(edit repair.Edit) repair.Edit {
	edit.Path = edit.Path[1:]
	return edit
}

func isPlainMessage(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && !isWellKnown(field.Message())
}

// editMessage applies a Set or a Remove.
func (d *protoDocument) editMessage(message protoreflect.Message, edit repair.Edit) error {
	if len(edit.Path) == 0 {
		fields, isObject := edit.Value.(map[string]any)
		if !isObject {
			return unfit("does not fit the field's type, message")
		}
		message.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			message.Clear(field)
			return true
		})
		return d.patchMessage(message, fields)
	}
	name := edit.Path[0].Name
	field := message.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil {
		return under(name, unfit("is not a field of "+string(message.Descriptor().FullName())))
	}
	return under(name, d.editField(message, field, below(edit)))
}

func (d *protoDocument) editField(message protoreflect.Message, field protoreflect.FieldDescriptor, edit repair.Edit) error {
	switch {
	case len(edit.Path) == 0:
		return d.setField(message, field, edit.Value)
	case field.IsList():
		return under(strconv.Itoa(edit.Path[0].Index), d.editList(message, field, edit))
	case field.IsMap():
		return under(edit.Path[0].Name, d.editMap(message, field, edit))
	case isPlainMessage(field):
		return d.editMessage(message.Mutable(field).Message(), edit)
	}
	// A Struct, say, has a JSON form that is not made of its fields.
	changed, err := edit.ApplyTo(d.fieldValue(field, message.Get(field)))
	if err != nil {
		return err
	}
	return d.setField(message, field, changed)
}

// setField clears a field for null.
func (d *protoDocument) setField(message protoreflect.Message, field protoreflect.FieldDescriptor, value any) error {
	message.Clear(field)
	return d.patchField(message, field, value)
}

func (d *protoDocument) editList(message protoreflect.Message, field protoreflect.FieldDescriptor, edit repair.Edit) error {
	list, at := message.Mutable(field).List(), edit.Path[0]
	switch {
	case !at.IsItem || at.Index >= list.Len():
		return errBadEdit
	case len(edit.Path) > 1 && isPlainMessage(field):
		return d.editMessage(list.Get(at.Index).Message(), below(edit))
	case len(edit.Path) == 1 && edit.Kind == repair.Remove:
		for i := at.Index + 1; i < list.Len(); i++ {
			list.Set(i-1, list.Get(i))
		}
		list.Truncate(list.Len() - 1)
		return nil
	}
	changed, err := below(edit).ApplyTo(d.singleValue(field, list.Get(at.Index)))
	parsed := message.New()
	if err == nil {
		err = d.setField(parsed, field, []any{changed})
	}
	if err == nil {
		list.Set(at.Index, parsed.Get(field).List().Get(0))
	}
	return err
}

func (d *protoDocument) editMap(message protoreflect.Message, field protoreflect.FieldDescriptor, edit repair.Edit) error {
	entries, name := message.Mutable(field).Map(), edit.Path[0].Name
	var old any
	for key, entry := range entries.Range {
		switch {
		case key.String() != name:
		case len(edit.Path) > 1 && isPlainMessage(field.MapValue()):
			return d.editMessage(entry.Message(), below(edit))
		case len(edit.Path) == 1 && edit.Kind == repair.Remove:
			entries.Clear(key)
			return nil
		default:
			old = d.singleValue(field.MapValue(), entry)
		}
	}
	if old == nil && edit.Kind == repair.Remove {
		return nil
	}
	changed, err := below(edit).ApplyTo(old)
	parsed := message.New()
	if err == nil {
		err = d.setField(parsed, field, map[string]any{name: changed})
	}
	for key, entry := range parsed.Get(field).Map().Range {
		entries.Set(key, entry)
	}
	return err
}

// expect knows the defaults of proto2, and the texts that a protovalidate rule lists.
func (d *protoDocument) expect(path repair.Path) (want repair.Expectation) {
	message := d.message.Descriptor()
	var field protoreflect.FieldDescriptor
	for _, segment := range path {
		if segment.IsItem {
			continue
		}
		if message == nil {
			return want
		}
		field = message.Fields().ByName(protoreflect.Name(segment.Name))
		if field == nil {
			return want
		}
		message = field.Message()
	}
	if message != nil {
		for i := range message.Fields().Len() {
			want.Fields = append(want.Fields, string(message.Fields().Get(i).Name()))
		}
	}
	if field == nil {
		return want
	}
	if field.HasDefault() {
		want.Default, want.HasDefault = d.singleValue(field, field.Default()), true
	}
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	if field.IsList() {
		rules = rules.GetRepeated().GetItems()
	}
	want.Enum = rules.GetString().GetIn()
	return want
}
