package schemas

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/twmb/avro"
)

const avroCutShort = "not valid Avro: the data ends too soon"

type avroDocument struct {
	schema *avroType
	body   []byte
	root   any
}

func (t *avroType) decode(_ context.Context, body string) (document, error) {
	doc := &avroDocument{schema: t, body: []byte(body)}
	reader := newAvroReader(doc.body)
	var err error
	doc.root, err = reader.read(t, 0)
	if err != nil {
		return nil, err
	}
	if len(reader.rest) > 0 {
		return nil, unfit("there is data after the last field of the schema")
	}
	return doc, nil
}

func (d *avroDocument) value() any { return d.root }

// validate has nothing to add: Avro that decodes is valid.
func (d *avroDocument) validate() error { return nil }

type avroReader struct {
	rest []byte
	// budget is the values still allowed. A null takes no bytes, so a tiny payload
	// could otherwise hold billions.
	budget int
}

func newAvroReader(body []byte) *avroReader {
	return &avroReader{rest: body, budget: min(maxValues, 4096+16*len(body))}
}

func (r *avroReader) read(t *avroType, depth int) (any, error) {
	r.budget--
	if r.budget < 0 {
		return nil, malformed("not valid Avro: too many values")
	}
	switch {
	case t.leaf != nil:
		return r.leaf(t)
	case t.kind == "union":
		branch, err := r.branch(t)
		if err != nil {
			return nil, err
		}
		return r.read(branch, depth)
	case depth >= maxDepth:
		return nil, malformed(fmt.Sprintf("not valid Avro: more than %d levels of nesting", maxDepth))
	case t.kind == "array":
		return r.array(t.element, depth+1)
	case t.kind == "map":
		return r.entries(t.element, depth+1)
	}
	record := make(map[string]any, len(t.fields))
	for _, field := range t.fields {
		value, err := r.read(field.avroType, depth+1)
		if err != nil {
			return nil, under(field.name, err)
		}
		record[field.name] = value
	}
	return record, nil
}

func (r *avroReader) leaf(t *avroType) (any, error) {
	var native any
	rest, err := t.leaf.Decode(r.rest, &native)
	var short *avro.ShortBufferError
	if errors.As(err, &short) {
		return nil, malformed(avroCutShort)
	}
	if text, isText := native.(string); err != nil || isText && !utf8.ValidString(text) || t.kind == "boolean" && r.rest[0] > 1 {
		return nil, unfit("is not a valid " + t.kind)
	}
	r.rest = rest
	return avroValue(native), nil
}

// long reads Avro's zigzag varint, which is also encoding/binary's.
func (r *avroReader) long() (int64, error) {
	number, size := binary.Varint(r.rest)
	if size == 0 {
		return 0, malformed(avroCutShort)
	}
	if size < 0 {
		return 0, malformed("not valid Avro: a length or an index overflows")
	}
	r.rest = r.rest[size:]
	return number, nil
}

func (r *avroReader) branch(union *avroType) (*avroType, error) {
	index, err := r.long()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= int64(len(union.branches)) {
		return nil, unfit("is none of the union's types")
	}
	return union.branches[index], nil
}

// blocks calls readOne for each element of an array or a map.
func (r *avroReader) blocks(readOne func() error) error {
	for {
		count, err := r.long()
		if count < 0 {
			count = -count
			_, err = r.long() // the block's size in bytes
		}
		if count == 0 {
			return err
		}
		for ; count > 0 && err == nil; count-- {
			err = readOne()
		}
		if err != nil {
			return err
		}
	}
}

func (r *avroReader) array(element *avroType, depth int) (any, error) {
	items := []any{}
	err := r.blocks(func() error {
		item, err := r.read(element, depth)
		if err != nil {
			return under(strconv.Itoa(len(items)), err)
		}
		items = append(items, item)
		return nil
	})
	return items, err
}

var avroMapKey = &avroType{kind: "string", leaf: avro.MustParse(`"string"`)}

func (r *avroReader) entries(element *avroType, depth int) (any, error) {
	entries := map[string]any{}
	err := r.blocks(func() error {
		key, err := r.leaf(avroMapKey)
		if err != nil {
			return err
		}
		name, _ := key.(string)
		entries[name], err = r.read(element, depth)
		if err != nil {
			return under(name, err)
		}
		return nil
	})
	return entries, err
}

// avroValue turns a leaf or a default, as the library gives it, into a JSON value.
func avroValue(native any) any {
	switch native := native.(type) {
	case time.Time:
		return native.Format(time.RFC3339Nano)
	case time.Duration:
		return native.String()
	case avro.Duration:
		return native.String()
	case *big.Rat:
		return json.Number(decimal(native))
	case [16]byte:
		return uuid.UUID(native).String()
	case []any:
		items := make([]any, len(native))
		for i, item := range native {
			items[i] = avroValue(item)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(native))
		for name, entry := range native {
			entries[name] = avroValue(entry)
		}
		return entries
	}
	return scalarValue(native)
}
