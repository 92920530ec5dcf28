package payload

import (
	"context"
	"errors"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// CheckPatch returns a bad request unless patch is a JSON object, or is empty,
// which is no patch.
func CheckPatch(patch string) error {
	if patch == "" {
		return nil
	}
	_, err := parsePatch(patch)
	return err
}

// parsePatch is stricter than RFC 7396, under which anything but an object, such as
// a patch quoted once too often, would replace every payload.
func parsePatch(patch string) (map[string]any, error) {
	parsed, err := schemas.ParseJSON(patch)
	if err != nil {
		return nil, problem.Field("patch", "%s", err.Error())
	}
	changes, ok := parsed.(map[string]any)
	if !ok {
		return nil, problem.Field("patch", "must be a JSON object")
	}
	return changes, nil
}

// Patch returns a copy of m with a merge patch applied to its payload, which keeps
// its format and its envelopes, and is not validated. The error is ErrUnavailable, or a bad request
// when the patch is bad or does not fit this payload.
func (in *Inspector) Patch(ctx context.Context, m *dlqv1.Message, patch string) (*dlqv1.Message, error) {
	patched := envelope.Copy(m)
	if patch == "" {
		return patched, nil
	}
	changes, err := parsePatch(patch)
	if err != nil {
		return nil, err
	}
	if in.Redacts() && hasRedactedName(changes) {
		return nil, problem.Field("patch", "names a field as it is shown, with %s in its name", redact.Hidden)
	}
	original := in.bodyOf(ctx, m)
	defer original.release()
	if !original.present() {
		return nil, problem.Field("patch", "the message has no body to patch")
	}
	encoded, err := original.patch(changes)
	if errors.Is(err, ErrUnavailable) {
		return nil, err
	}
	if err != nil {
		return nil, problem.Field("patch", "%s", describe(err, func(violations []*dlqv1.Violation) []*dlqv1.Violation {
			if !in.Redacts() {
				return violations
			}
			return original.view().Typed().Violations(violations)
		}))
	}
	envelope.SetBody(patched, encoded)
	return patched, nil
}

// patch returns the whole body, with the patched payload back in its envelopes.
func (b *body) patch(changes map[string]any) ([]byte, error) {
	decoded, err := b.decode()
	if err != nil {
		return nil, err
	}
	inner, err := decoded.Patch(changes)
	if err != nil {
		return nil, err
	}
	return b.layers().Close(inner)
}

func hasRedactedName(changes map[string]any) bool {
	for name, change := range changes {
		inner, _ := change.(map[string]any)
		if strings.Contains(name, redact.Hidden) || hasRedactedName(inner) {
			return true
		}
	}
	return false
}

// describe words why a change does not fit, with its violations as they may be shown.
func describe(err error, show func([]*dlqv1.Violation) []*dlqv1.Violation) string {
	fault, isFault := errors.AsType[*schemas.Fault](err)
	if !isFault {
		return err.Error()
	}
	shown := schemas.Fault{Reason: fault.Reason, Violations: show(fault.Violations)}
	return strings.Replace(err.Error(), fault.Error(), shown.Error(), 1)
}
