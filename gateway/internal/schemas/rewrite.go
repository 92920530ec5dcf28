package schemas

import (
	"context"
	"errors"
	"reflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// Rewrite encodes the payload of a repair that has edits, and changes no more than they do.
// m is the repaired message but for its body. If that names another version of the schema,
// and either version is binary, the whole payload is written in the new one.
func (s *Set) Rewrite(ctx context.Context, p *Payload, repaired repair.Result, m *dlqv1.Message, around expr.Surroundings) ([]byte, error) {
	if s.only != nil || p.err != nil {
		return p.doc.rewrite(repaired)
	}
	name, err := s.version.Text(&expr.Input{Payload: decodedValue{repaired.Payload}, Around: around, Message: m})
	if err != nil || name == "" {
		name = s.defaultVersion
	}
	switch version := s.versions[name].(type) {
	case *jsonCodec:
		if !p.PlainJSON() {
			return FormatJSON(repaired.Payload)
		}
	case *avroType:
		if doc, isAvro := p.doc.(*avroDocument); !isAvro || doc.schema != version {
			return version.appendValue([]byte{}, repaired.Payload)
		}
	case *protoCodec:
		if doc, isProto := p.doc.(*protoDocument); !isProto || doc.protoFiles != version.protoFiles {
			return version.encode(ctx, repaired.Payload)
		}
	}
	return p.doc.rewrite(repaired)
}

type decodedValue struct{ value any }

func (d decodedValue) Value() (any, error) { return d.value, nil }

// FixedFields says that the payload is Protobuf or Avro, where a field that was not sent can read as its zero value.
func (p *Payload) FixedFields() bool {
	doc := p.doc
	for {
		framed, isFramed := doc.(*framedDocument)
		if !isFramed {
			_, isJSON := doc.(*jsonDocument)
			return !isJSON
		}
		doc = framed.document
	}
}

// Expect returns what the payload's schema says about a place in it.
func (p *Payload) Expect(path repair.Path) repair.Expectation {
	if p.doc == nil {
		return repair.Expectation{}
	}
	return p.doc.expect(path)
}

func (d *framedDocument) rewrite(repaired repair.Result) ([]byte, error) {
	rewritten, err := d.document.rewrite(repaired)
	if err != nil {
		return nil, err
	}
	return append([]byte(d.frame), rewritten...), nil
}

var errBadEdit = errors.New("the change does not fit the payload")

func sameValue(a, b any) bool { return reflect.DeepEqual(a, b) }
