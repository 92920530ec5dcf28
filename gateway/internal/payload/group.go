package payload

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/causes"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// groupOf returns the variant of a classified failure.
func (e *Examination) groupOf(d Decision) policy.Group {
	if value := e.groupByValue(d.Error); value != "" {
		return policy.GroupOfValue(d.Reason, d.Error, value)
	}
	if !policy.HasErrorText(d.Error, d.Violations) {
		return e.groupOfShape(d.Reason, d.Error)
	}
	if len(d.Violations) > 0 {
		return policy.GroupOf(d.Reason, d.Error, d.Violations)
	}
	return recentGroups.of(d.Reason, d.Error)
}

// groupByValue is empty if the route has no group_by, or if that gives no value. The
// expression sees the letter as a viewer does, so a group cannot show what is hidden.
func (e *Examination) groupByValue(shown *dlqv1.Error) string {
	if e.inspector.groupBy == nil {
		return ""
	}
	input := &e.input
	if e.inspector.Redacts() {
		view := e.redacted()
		input = &expr.Input{Payload: view, Around: view, Message: view.Message(), Error: shown, Attempts: e.input.Attempts}
	}
	value, _ := e.inspector.groupBy.Text(input)
	return value
}

func (e *Examination) groupOfShape(reason dlqv1.Reason, failure *dlqv1.Error) policy.Group {
	message, around := e.body.message, expr.Surroundings(&e.body)
	if e.inspector.Redacts() {
		message, around = e.redacted().Message(), e.redacted()
	}
	return policy.GroupOfShape(reason, failure, messageType(message, around), e.shape())
}

// typeHeaders are where frameworks and conventions put a message's type, in lower case.
var typeHeaders = []string{
	"ce_type", "ce-type", "cloudevents:type", "cloudevents_type", "__typeid__", "nservicebus.enclosedmessagetypes", "mt-messagetype",
	"rbs2-msg-type", "task", "message-type", "message_type", "messagetype", "event-type", "event_type", "eventtype", "type",
}

// messageType returns what kind of message this is, or else how it was routed.
func messageType(m *dlqv1.Message, around expr.Surroundings) string {
	best, found := len(typeHeaders), ""
	for _, header := range m.GetHeaders() {
		name := envelope.Name(header)
		rank := slices.IndexFunc(typeHeaders[:best], func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, name) })
		if rank >= 0 {
			best, found = rank, string(envelope.Value(header))
		}
	}
	if found != "" {
		return found
	}
	fields, _ := around.Envelope() // without the body, the rest will do
	cloudEvent, _ := fields["type"].(string)
	eventBridge, _ := fields["detail-type"].(string)
	properties := around.Properties()
	found = cmp.Or(cloudEvent, eventBridge, properties["type"], properties["subject"], properties["routing_key"])
	// Only on JetStream does the address, a subject, differ between the messages of one source.
	if found == "" && m.GetOrigin().GetStream() != "" {
		return m.GetOrigin().GetAddress()
	}
	return found
}

// shape describes the payload inside the envelopes, as it may be shown.
func (e *Examination) shape() string {
	switch {
	case e.body.missing:
		return "missing"
	case !e.body.present():
		return "null"
	case e.body.layers().Err != nil || e.body.layers().Pointer() != "":
		return "not readable"
	case e.inspector.Redacts():
		value, err := e.redacted().Value()
		if err != nil {
			return "not readable"
		}
		return causes.Shape([]byte(jsonText(value)))
	case e.inspector.validates:
		if decoded, err := e.body.decode(); err == nil && !decoded.PlainJSON() {
			if value, err := decoded.Value(); err == nil {
				return causes.Shape([]byte(jsonText(value)))
			}
		}
	}
	return causes.Shape(e.body.layers().Body)
}

// recentGroups spares masking an error that repeats word for word. It keeps a hash of each
// text and its masked form, and a new text replaces an old one.
var recentGroups = groupCache{seed: maphash.MakeSeed()}

type groupCache struct {
	seed  maphash.Seed
	slots [1024]atomic.Pointer[cachedGroup]
}

type cachedGroup struct {
	hash  uint64
	group policy.Group
}

func (c *groupCache) of(reason dlqv1.Reason, failure *dlqv1.Error) policy.Group {
	hash := maphash.String(c.seed, failure.GetMessage()) ^ 3*maphash.String(c.seed, failure.GetType()) + uint64(reason)
	slot := &c.slots[hash%uint64(len(c.slots))]
	if cached := slot.Load(); cached != nil && cached.hash == hash && cached.group.Reason == reason && cached.group.ErrorType == failure.GetType() {
		return cached.group
	}
	group := policy.GroupOf(reason, failure, nil)
	slot.Store(&cachedGroup{hash, group})
	return group
}

// ForgetGroups drops the error patterns that this process keeps in memory.
func ForgetGroups() {
	for i := range recentGroups.slots {
		recentGroups.slots[i].Store(nil)
	}
}

// ShowVariant returns a variant's texts as they may be shown, and whether those are the stored ones.
// They can be older than the route's `redact`, so they are checked against one of the variant's
// letters, whole and unredacted. With no letter, they are masked.
func (in *Inspector) ShowVariant(ctx context.Context, variant policy.Group, letter *dlqv1.Letter) (shown policy.Group, asStored bool) {
	masked := variant
	masked.ErrorType, masked.Path, masked.Pattern = in.redaction.Mask(variant.ErrorType), in.redaction.Mask(variant.Path), in.redaction.Mask(variant.Pattern)
	if letter == nil {
		return masked, masked == variant
	}
	if kind := variant.Kind(); kind != policy.ByError {
		e := in.newExamination(*in.storedBody(ctx, letter))
		defer e.release()
		failure := e.redacted().Error(letter.GetError())
		e.input.Attempts = int(letter.GetAttempts())
		again := policy.GroupOfValue(variant.Reason, failure, e.groupByValue(failure))
		if kind == policy.ByShape {
			again = e.groupOfShape(variant.Reason, failure)
		}
		if again == variant {
			return variant, true
		}
		return masked, false
	}
	texts := func() [3]string {
		path, message := policy.GroupedText(letter.GetError(), letter.GetViolations())
		return [3]string{letter.GetError().GetType(), path, message}
	}
	stored := texts()
	in.Display(ctx, letter)
	if texts() == stored {
		return variant, true
	}
	again := policy.GroupOf(variant.Reason, letter.GetError(), letter.GetViolations())
	return again, again == variant
}
