package schemas

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"time"
)

func (d *avroDocument) patch(changes map[string]any) ([]byte, error) {
	return d.schema.appendPatched([]byte{}, d.body, changes)
}

// appendPatched applies a patch to encoded data, which is exactly one value of type t.
func (t *avroType) appendPatched(out, encoded []byte, change any) ([]byte, error) {
	reader := newAvroReader(encoded)
	changes, isObject := change.(map[string]any)
	if isObject && t.kind == "record" {
		return t.appendPatchedRecord(out, reader, changes)
	}
	if isObject && t.kind == "union" {
		if branch, err := reader.branch(t); err == nil && branch.kind == "record" {
			index := encoded[:len(encoded)-len(reader.rest)]
			return branch.appendPatchedRecord(append(out, index...), reader, changes)
		}
	}
	original, err := newAvroReader(encoded).read(t, 0)
	if err != nil {
		return nil, err
	}
	return t.appendValue(out, Merge(original, change))
}

func (t *avroType) appendPatchedRecord(out []byte, reader *avroReader, changes map[string]any) ([]byte, error) {
	if err := t.checkNames(changes); err != nil {
		return nil, err
	}
	for _, field := range t.fields {
		start := reader.rest
		_, err := reader.read(field.avroType, 0)
		if err != nil {
			return nil, err
		}
		encoded := start[:len(start)-len(reader.rest)]
		switch change, named := changes[field.name]; {
		case !named:
			out = append(out, encoded...)
		case change == nil:
			out, err = field.appendAbsent(out)
		default:
			out, err = field.appendPatched(out, encoded, change)
		}
		if err != nil {
			return nil, under(field.name, err)
		}
	}
	return out, nil
}

func (t *avroType) checkNames(object map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.ContainsFunc(t.fields, func(field avroField) bool { return field.name == name }) {
			return under(name, unfit("is not a field of the record"))
		}
	}
	return nil
}

// appendAbsent writes a field that the patch removes. Avro cannot leave a field out,
// so it gets null if it allows that, or else its default.
func (f avroField) appendAbsent(out []byte) ([]byte, error) {
	if withNull, err := f.appendValue(out, nil); err == nil {
		return withNull, nil
	}
	if !f.hasFallback {
		return nil, unfit(Required)
	}
	return f.appendValue(out, f.fallback)
}

// appendValue encodes a JSON value. A union takes the first branch that fits.
func (t *avroType) appendValue(out []byte, value any) (_ []byte, err error) {
	object, isObject := value.(map[string]any)
	items, isArray := value.([]any)
	switch {
	case t.kind == "union":
		for i, branch := range t.branches {
			if encoded, err := branch.appendValue(binary.AppendVarint(out, int64(i)), value); err == nil {
				return encoded, nil
			}
		}
	case t.kind == "record" && isObject:
		return t.appendRecord(out, object)
	case t.kind == "array" && isArray:
		out = appendBlockStart(out, len(items))
		for i, item := range items {
			out, err = t.element.appendValue(out, item)
			if err != nil {
				return nil, under(strconv.Itoa(i), err)
			}
		}
		return append(out, 0), nil
	case t.kind == "map" && isObject:
		out = appendBlockStart(out, len(object))
		for _, name := range slices.Sorted(maps.Keys(object)) {
			out = append(binary.AppendVarint(out, int64(len(name))), name...)
			out, err = t.element.appendValue(out, object[name])
			if err != nil {
				return nil, under(name, err)
			}
		}
		return append(out, 0), nil
	case t.leaf != nil && !isObject && !isArray && (value == nil) == (t.kind == "null"):
		if native, err := t.nativeLeaf(value); err == nil {
			if encoded, err := t.leaf.AppendEncode(out, native); err == nil {
				return encoded, nil
			}
		}
	}
	return nil, unfit("does not fit the field's type, " + t.kind)
}

func appendBlockStart(out []byte, count int) []byte {
	if count == 0 {
		return out
	}
	return binary.AppendVarint(out, int64(count))
}

func (t *avroType) appendRecord(out []byte, object map[string]any) ([]byte, error) {
	err := t.checkNames(object)
	if err != nil {
		return nil, err
	}
	for _, field := range t.fields {
		value, present := object[field.name]
		switch {
		case present:
			out, err = field.appendValue(out, value)
		case field.hasFallback:
			out, err = field.appendValue(out, field.fallback)
		default:
			out, err = field.appendAbsent(out)
		}
		if err != nil {
			return nil, under(field.name, err)
		}
	}
	return out, nil
}

// nativeLeaf is the reverse of avroValue, for values that the library would misread as text.
func (t *avroType) nativeLeaf(value any) (any, error) {
	text, isText := value.(string)
	switch {
	case !isText:
	case t.logical == "time-millis" || t.logical == "time-micros":
		return time.ParseDuration(text)
	case t.kind == "float" || t.kind == "double":
		if text == "NaN" || text == "Infinity" || text == "-Infinity" {
			return strconv.ParseFloat(text, 64)
		}
	case t.logical == "decimal":
		return nil, unfit("a decimal is a number")
	case t.kind == "bytes" || t.kind == "fixed" && t.logical != "uuid":
		return base64.StdEncoding.DecodeString(text)
	}
	return value, nil
}
