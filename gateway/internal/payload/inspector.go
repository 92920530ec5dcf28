// Package payload is the only part of the gateway that looks inside a message. It
// applies a route's schema, rules and keys, searches letters, and makes the message
// that a replay sends. What it shows has been through package redact.
package payload

import (
	"fmt"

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
	redaction                   redact.Rules
	frameworks                  *frameworks.Set
}

// Plain returns an inspector with no schema, rules or redaction.
func Plain() *Inspector { return &Inspector{schemas: schemas.None()} }

// Compile reads a route's schema files and compiles its expressions. Errors name a
// file and a line.
func Compile(route *config.Route) (*Inspector, error) {
	in := Plain()
	in.frameworks = route.Frameworks
	var err error
	if in.validates = route.Schema != nil; in.validates {
		if in.schemas, err = schemas.Compile(route.Schema); err != nil {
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
	if in.idempotencyKey, err = compileKey("idempotency_key", route.IdempotencyKey); err != nil {
		return nil, err
	}
	in.ordered = route.Ordering.Mode == config.OrderHold || route.Ordering.Mode == config.OrderSupersede
	if in.orderingKey, err = compileKey("ordering.key", route.Ordering.Key); err != nil {
		return nil, err
	}
	if in.redaction, err = redact.Parse(route.Redact); err != nil {
		return nil, schemas.ErrorAt(route.At, "redact", err)
	}
	return in, nil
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
