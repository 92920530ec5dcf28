// Package payload is the only part of the gateway that looks inside a message. It
// applies a route's schema, rules and keys, searches letters, and makes the message
// that a replay sends. What it shows has been through package redact.
package payload

import (
	"fmt"
	"regexp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/payload/layers"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// ErrUnavailable means that the schema registry could not be used.
var ErrUnavailable = schemas.ErrUnavailable

// Inspector is one route's compiled policy. It is safe for concurrent use.
type Inspector struct {
	schemas   *schemas.Set
	validates bool
	rules     []policy.Rule
	ordered   bool
	// A nil key is the message's own id or key.
	idempotencyKey, orderingKey *expr.Program
	groupBy                     *expr.Program
	redaction                   *redact.Rules
	unwrap                      layers.Options
	// drivers read broker properties.
	drivers    []drivers.Driver
	frameworks *frameworks.Set
}

// Plain returns an inspector with no schema, rules or redaction.
func Plain() *Inspector { return &Inspector{schemas: schemas.None(), redaction: &redact.Rules{}} }

// Compile reads a route's schema files and compiles its expressions. Errors name a
// file and a line. candidates is the route's driver, or every driver if that is not known.
func Compile(route *config.Route, candidates ...drivers.Driver) (*Inspector, error) {
	in := Plain()
	in.frameworks, in.drivers = route.Frameworks, candidates
	var err error
	in.validates = route.Schema != nil
	if in.validates {
		in.schemas, err = schemas.Compile(route.Schema)
		if err != nil {
			return nil, err
		}
	}
	for i, rule := range route.Rules {
		when, err := expr.CompileCondition(rule.When.Source)
		if err != nil {
			return nil, schemas.ErrorAt(rule.When.At, fmt.Sprintf("rules[%d].when", i), err)
		}
		in.rules = append(in.rules, policy.Rule{When: when, Reason: rule.Reason})
	}
	in.idempotencyKey, err = compileKey("idempotency_key", route.IdempotencyKey)
	if err != nil {
		return nil, err
	}
	in.ordered = route.Ordering.Mode == config.OrderHold || route.Ordering.Mode == config.OrderSupersede
	in.orderingKey, err = compileKey("ordering.key", route.Ordering.Key)
	if err != nil {
		return nil, err
	}
	if route.GroupBy.Source != "" {
		in.groupBy, err = expr.Compile(route.GroupBy.Source)
		if err != nil {
			return nil, schemas.ErrorAt(route.GroupBy.At, "group_by", err)
		}
	}
	in.unwrap, err = layers.ParseOptions(route.Unwrap)
	if err != nil {
		return nil, schemas.ErrorAt(route.At, "unwrap", err)
	}
	in.redaction, err = redact.Parse(route.Redact, in.ownNames(route))
	if err != nil {
		return nil, schemas.ErrorAt(route.At, "redact", err)
	}
	return in, nil
}

// fieldName finds the name of a field in JSON Schema, Avro or Protobuf. It leaves out the
// values of enums, which a payload can hold.
var fieldName = regexp.MustCompile(`"name"\s*:\s*"(\w+)"|"([\w-]+)"\s*:|\b([a-z]\w*)\s*=\s*\d`)

// ownNames returns the names in a route's configuration, which every viewer can read.
func (in *Inspector) ownNames(route *config.Route) []string {
	names := []string{route.Name, route.Source, route.DeadLetters, route.ReplayTo}
	for _, schema := range in.Schemas() {
		for _, match := range fieldName.FindAllStringSubmatch(schema.GetDefinition(), -1) {
			names = append(names, match[1:]...)
		}
	}
	return names
}

func compileKey(name string, key config.Expression) (*expr.Program, error) {
	if key.Source == "" {
		return nil, nil
	}
	program, err := expr.Compile(key.Source)
	if err != nil {
		return nil, schemas.ErrorAt(key.At, name, err)
	}
	for _, path := range program.Reads() {
		if path[0] == "error" || path[0] == "attempts" {
			return nil, schemas.ErrorAt(key.At, name, fmt.Errorf("a key cannot use %s, which differs between deliveries", path[0]))
		}
	}
	return program, nil
}

// Schemas lists the route's schemas. The caller must not change them.
func (in *Inspector) Schemas() []*dlqv1.Schema { return in.schemas.Describe() }

// Redacts says whether the route hides anything on display.
func (in *Inspector) Redacts() bool { return in.redaction.Active() }

// Redaction returns the route's rules, for showing what is not a letter or a group.
func (in *Inspector) Redaction() *redact.Rules { return in.redaction }
