package layers

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

var s3PointerClasses = []string{
	"software.amazon.payloadoffloading.PayloadS3Pointer", "com.amazon.sqs.javamessaging.MessageS3Pointer",
}

// openArray opens an envelope that is a JSON array.
func (o *opener) openArray(text []byte) *Layer {
	described := &dlqv1.Message{Headers: o.headers}
	maybeTask := o.options.Opens(Celery) && envelope.Find(described, "task") != nil && envelope.Find(described, "id") != nil
	if !maybeTask && !bytes.Contains(text, []byte(`S3Pointer"`)) {
		return nil
	}
	value, _ := schemas.ParseJSON(string(text))
	items, _ := value.([]any)
	switch {
	case len(items) == 2 && slices.Contains(s3PointerClasses, asText(items[0])):
		return &Layer{Kind: S3Pointer, Fields: asObject(items[1]), Inner: o.body}
	case maybeTask && IsCeleryBody(items):
		return openCelery(o.body, items, described)
	}
	return nil
}

// IsCeleryBody says whether an array has the shape of Celery's [args, kwargs, embed].
func IsCeleryBody(items []any) bool {
	if len(items) != 3 {
		return false
	}
	_, hasArgs := items[0].([]any)
	return hasArgs && asObject(items[1]) != nil && (items[2] == nil || asObject(items[2]) != nil)
}

// openCelery gives the payload as {"args": […], "kwargs": {…}}, which a merge patch can change.
func openCelery(outer []byte, items []any, described *dlqv1.Message) *Layer {
	fields := object{}
	maps.Copy(fields, asObject(items[2]))
	for _, name := range []string{"task", "id", "expires"} {
		if value := envelope.Value(envelope.Find(described, name)); len(value) > 0 {
			fields[name] = envelope.Text(string(value), maxLabel)
		}
	}
	return &Layer{
		Kind: Celery, Fields: fields,
		Inner: slices.Concat([]byte(`{"args":`), rawAt(outer, "0"), []byte(`,"kwargs":`), rawAt(outer, "1"), []byte("}")),
		close: func(inner []byte) ([]byte, error) {
			call := parseObject(inner)
			if len(call) != 2 || !IsCeleryBody([]any{call["args"], call["kwargs"], nil}) {
				return nil, errors.New("the body must have only args, an array, and kwargs, an object")
			}
			return replaceAt(replaceAt(outer, rawAt(inner, "args"), "0"), rawAt(inner, "kwargs"), "1"), nil
		},
	}
}
