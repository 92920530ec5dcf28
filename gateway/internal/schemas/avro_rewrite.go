package schemas

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/policy/repair"
)

// rewrite goes by the final value, and not edit by edit: a record is not valid Avro until
// the last of its fields is set.
func (d *avroDocument) rewrite(repaired repair.Result) ([]byte, error) {
	return d.schema.appendChanged([]byte{}, avroPart{d.body, d.root}, repaired.Payload)
}

// expect has nothing to say: Avro that decodes has no violation to mend.
func (d *avroDocument) expect(repair.Path) repair.Expectation { return repair.Expectation{} }

// avroPart is one value of a payload, with its bytes.
type avroPart struct {
	encoded []byte
	value   any
}

// part reads the next value of a payload that has been decoded before, and so cannot fail.
func (r *avroReader) part(t *avroType) avroPart {
	start := r.rest
	r.budget = maxValues
	value, _ := r.read(t, 0)
	return avroPart{start[:len(start)-len(r.rest)], value}
}

// appendChanged encodes a value, with the old bytes of every part that is still the same.
func (t *avroType) appendChanged(out []byte, old avroPart, value any) ([]byte, error) {
	if sameValue(old.value, value) {
		return append(out, old.encoded...), nil
	}
	reader := newAvroReader(old.encoded)
	object, isObject := value.(map[string]any)
	items, isArray := value.([]any)
	switch {
	case t.kind == "union":
		// The value stays in its branch if it fits there.
		branch, _ := reader.branch(t)
		index := old.encoded[:len(old.encoded)-len(reader.rest)]
		changed, err := branch.appendChanged(append(out, index...), avroPart{reader.rest, old.value}, value)
		if err == nil {
			return changed, nil
		}
		if other, otherErr := t.appendValue(out, value); otherErr == nil || branch.leaf != nil {
			return other, otherErr
		}
		return nil, err
	case t.kind == "record" && isObject:
		return t.appendChangedRecord(out, reader, object)
	case t.kind == "array" && isArray:
		return t.appendChangedArray(out, reader, items)
	case t.kind == "map" && isObject:
		return t.appendChangedMap(out, reader, object)
	}
	return t.appendValue(out, value)
}

func (t *avroType) appendChangedRecord(out []byte, reader *avroReader, object map[string]any) ([]byte, error) {
	err := t.checkNames(object)
	if err != nil {
		return nil, err
	}
	for _, field := range t.fields {
		old := reader.part(field.avroType)
		if value, present := object[field.name]; present {
			out, err = field.appendChanged(out, old, value)
		} else {
			out, err = field.appendAbsent(out)
		}
		if err != nil {
			return nil, under(field.name, err)
		}
	}
	return out, nil
}

func (t *avroType) appendChangedArray(out []byte, reader *avroReader, items []any) (_ []byte, err error) {
	var old []avroPart
	_ = reader.blocks(func() error {
		old = append(old, reader.part(t.element))
		return nil
	})
	out = appendBlockStart(out, len(items))
	for i, item := range items {
		// Pass the items that were removed.
		for len(old) > len(items)-i && !sameValue(old[0].value, item) {
			old = old[1:]
		}
		if len(old) > 0 {
			out, err = t.element.appendChanged(out, old[0], item)
			old = old[1:]
		} else {
			out, err = t.element.appendValue(out, item)
		}
		if err != nil {
			return nil, under(strconv.Itoa(i), err)
		}
	}
	return append(out, 0), nil
}

// appendChangedMap keeps the order of the entries, and puts new ones last.
func (t *avroType) appendChangedMap(out []byte, reader *avroReader, object map[string]any) (_ []byte, err error) {
	var names []string
	old := map[string]avroPart{}
	_ = reader.blocks(func() error {
		name, _ := reader.part(avroMapKey).value.(string)
		names, old[name] = append(names, name), reader.part(t.element)
		return nil
	})
	out = appendBlockStart(out, len(object))
	unwritten := maps.Clone(object)
	for _, name := range append(names, slices.Sorted(maps.Keys(object))...) {
		value, present := unwritten[name]
		if !present {
			continue
		}
		delete(unwritten, name)
		out = append(binary.AppendVarint(out, int64(len(name))), name...)
		if part, existed := old[name]; existed {
			out, err = t.element.appendChanged(out, part, value)
		} else {
			out, err = t.element.appendValue(out, value)
		}
		if err != nil {
			return nil, under(name, err)
		}
	}
	return append(out, 0), nil
}
