// Package schemas decodes, validates and changes payloads in JSON, Protobuf and
// Avro. Every format decodes to the values of encoding/json with UseNumber.
package schemas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// codec reads the payloads of one schema. An error that is not a *Fault means that
// the payload could not be checked.
type codec interface {
	decode(ctx context.Context, body string) (document, error)
}

// document is one decoded payload. None of its methods changes it.
type document interface {
	value() any
	validate() error
	patch(changes map[string]any) ([]byte, error)
	rewrite(repaired repair.Result) ([]byte, error)
	expect(path repair.Path) repair.Expectation
}

// Set is the schemas of one route. It is safe for concurrent use.
type Set struct {
	// only is nil when version chooses among versions.
	only           codec
	version        *expr.Program
	versions       map[string]codec
	defaultVersion string
	// names lists the versions, the default first.
	names     []string
	described []*dlqv1.Schema
}

// None returns the set of a route with no schema: any JSON decodes.
func None() *Set { return &Set{only: &jsonCodec{}} }

// OnlyJSON says that every payload is read as JSON, whatever its message says.
func (s *Set) OnlyJSON() bool {
	for _, version := range s.versions {
		if _, isJSON := version.(*jsonCodec); !isJSON {
			return false
		}
	}
	_, isJSON := s.only.(*jsonCodec)
	return isJSON || s.only == nil
}

// Compile reads the files that a route's schema names. It contacts no registry.
func Compile(schema *config.Schema) (*Set, error) {
	set := &Set{versions: map[string]codec{}, defaultVersion: schema.DefaultVersion}
	var err error
	if len(schema.Versions) == 0 {
		set.only, err = set.load("", schema)
		if err != nil {
			return nil, err
		}
		return set, nil
	}
	set.version, err = expr.Compile(schema.Version.Source)
	if err != nil {
		return nil, ErrorAt(schema.Version.At, "schema.version", err)
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Versions)) {
		set.versions[name], err = set.load(name, schema.Versions[name])
		if err != nil {
			return nil, err
		}
		if name == set.defaultVersion {
			set.names = slices.Insert(set.names, 0, name)
		} else {
			set.names = append(set.names, name)
		}
	}
	return set, nil
}

func (s *Set) load(version string, schema *config.Schema) (loaded codec, err error) {
	described := &dlqv1.Schema{Version: version, Message: schema.Message}
	switch {
	case schema.JSON != "":
		described.Format = "json"
		loaded, described.Definition, err = loadJSON(schema.JSON, readSource)
	case schema.Proto != "":
		described.Format = "proto"
		loaded, described.Definition, err = loadProto(schema, readSource)
	case schema.Avro != "":
		described.Format = "avro"
		loaded, described.Definition, err = loadAvro(schema.Avro, readSource)
	case schema.Registry != nil:
		described.Format = "registry"
		loaded, err = newRegistry(schema.Registry)
	default:
		err = errors.New("give one of json, proto, avro and registry")
	}
	if err != nil {
		return nil, ErrorAt(schema.At, "schema", err)
	}
	s.described = append(s.described, described)
	return loaded, nil
}

// Describe lists the schemas in order of version. The caller must not change them.
func (s *Set) Describe() []*dlqv1.Schema { return s.described }

// Open decodes a payload. The message and what is around the payload, which can be
// nil, serve to choose the schema's version.
func (s *Set) Open(ctx context.Context, payload []byte, m *dlqv1.Message, around expr.Surroundings) *Payload {
	body := string(payload)
	if s.only != nil {
		return open(ctx, forMessage(s.only, m), body)
	}
	guess := &versionGuess{ctx: ctx, set: s, message: m, body: body}
	name, err := s.version.Text(&expr.Input{Payload: guess, Around: around, Message: m})
	if err != nil && guess.payload != nil && guess.payload.doc == nil {
		return guess.payload
	}
	if err != nil || name == "" {
		name = s.defaultVersion
	}
	if chosen, known := s.versions[name]; known {
		return guess.reopen(chosen)
	}
	// If the expression or plain JSON can read it, it can still be shown and repaired.
	opened := guess.payload
	if opened == nil {
		opened = open(ctx, &jsonCodec{}, body)
	}
	opened.err = s.unknownVersion(name)
	return opened
}

func (s *Set) unknownVersion(name string) *Fault {
	problem := "the message names no schema version"
	if name != "" {
		problem = "the message names an unknown schema version"
	}
	var path string
	if reads := s.version.Reads(); len(reads) == 1 && reads[0][0] == "payload" {
		path = pointer(reads[0][1:])
	}
	return newFault(dlqv1.Reason_REASON_UNKNOWN_SCHEMA, path, problem+"; the route has "+strings.Join(s.names, ", "))
}

// versionGuess supplies the payload to a version expression, before the version is
// known: it is read with the first schema that can decode it.
type versionGuess struct {
	ctx     context.Context
	set     *Set
	message *dlqv1.Message
	body    string
	codec   codec
	payload *Payload
}

func (g *versionGuess) Value() (any, error) {
	if g.payload != nil {
		return g.payload.Value()
	}
	for _, name := range g.set.names {
		candidate := g.set.versions[name]
		attempt := open(g.ctx, forMessage(candidate, g.message), g.body)
		var fault *Fault
		if g.payload == nil || !errors.As(attempt.err, &fault) {
			g.codec, g.payload = candidate, attempt
		}
		if attempt.err == nil {
			break
		}
	}
	return g.payload.Value()
}

// reopen returns the payload as chosen reads it, without decoding twice if it can.
func (g *versionGuess) reopen(chosen codec) *Payload {
	if chosen == g.codec {
		return g.payload
	}
	if schema, ok := chosen.(*jsonCodec); ok && g.payload != nil {
		if parsed, ok := g.payload.doc.(*jsonDocument); ok {
			return &Payload{doc: &jsonDocument{codec: schema, root: parsed.root, text: parsed.text}}
		}
	}
	return open(g.ctx, forMessage(chosen, g.message), g.body)
}

// Payload is a body after an attempt to decode it. It is for one goroutine.
type Payload struct {
	doc document
	err error
}

func open(ctx context.Context, c codec, body string) *Payload {
	doc, err := c.decode(ctx, body)
	return &Payload{doc: doc, err: err}
}

// Value returns the decoded payload, valid or not. The caller must not change it.
func (p *Payload) Value() (any, error) {
	if p.doc == nil {
		return nil, p.err
	}
	return p.doc.value(), nil
}

// PlainJSON says whether the body is JSON text, with no framing.
func (p *Payload) PlainJSON() bool {
	_, plain := p.doc.(*jsonDocument)
	return plain
}

// Validate returns nil for a valid payload and a *Fault for an invalid one. Any
// other error means that it could not be checked.
func (p *Payload) Validate() error {
	if p.err != nil {
		return p.err
	}
	return p.doc.validate()
}

// Patch applies an RFC 7396 merge patch and encodes the result in the payload's own
// format. The same payload and patch always give the same bytes.
func (p *Payload) Patch(changes map[string]any) ([]byte, error) {
	if p.doc == nil {
		return nil, fmt.Errorf("the payload cannot be decoded: %w", p.err)
	}
	return p.doc.patch(changes)
}

// Merge applies a merge patch without changing either argument.
func Merge(target, patch any) any {
	changes, ok := patch.(map[string]any)
	if !ok {
		return patch
	}
	original, _ := target.(map[string]any)
	merged := make(map[string]any, len(original)+len(changes))
	maps.Copy(merged, original)
	for name, change := range changes {
		if change == nil {
			delete(merged, name)
		} else {
			merged[name] = Merge(merged[name], change)
		}
	}
	return merged
}

// ErrorAt names the place and the key of a mistake in the configuration.
func ErrorAt(at config.Position, key string, err error) error {
	return fmt.Errorf("%s:%d: %s: %w", at.File, at.Line, key, err)
}
