package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/quotes"
)

// EachText visits the routes' stored texts that could quote a message, other than the messages themselves.
func (s *Store) EachText(ctx context.Context, routes []int64, visit func(string)) error {
	return s.editTexts(ctx, routes, func(privateTable) bool { return true }, func(text string) string {
		visit(text)
		return text
	})
}

// EraseQuotes replaces some values in those texts.
func (s *Store) EraseQuotes(ctx context.Context, routes []int64, values *quotes.Set) error {
	if values.Len() == 0 {
		return nil
	}
	return s.editTexts(ctx, routes, func(t privateTable) bool { return !t.verbatim }, values.Replace)
}

// PatchErased says that a job's patch, repair or destination quoted an erased value. Its patch is
// then not JSON, so the job can send nothing more.
func (j *Job) PatchErased() bool { return j.Request.GetPatch() == quotes.Erased }

func (s *Store) editTexts(ctx context.Context, routes []int64, include func(privateTable) bool, edit func(string) string) error {
	for _, table := range privateTables {
		w := rewrite{table: table, routes: routes, edit: func(column sealedColumn, plain []byte) []byte { return editColumn(column, plain, edit) }}
		// No key changes here.
		w.table.keyHashed = false
		for _, column := range table.columns() {
			if column.form == textForm || column.message != nil || column.name == "request_id" {
				w.columns = append(w.columns, column)
			}
		}
		if len(w.columns) == 0 || !include(table) {
			continue
		}
		if err := w.run(ctx, s, func(int) {}); err != nil {
			return fmt.Errorf("go through the table %s: %w", table.name, err)
		}
	}
	return nil
}

// editColumn returns a value's replacement, or nil.
func editColumn(column sealedColumn, plain []byte, edit func(string) string) []byte {
	if column.message == nil {
		edited := edit(string(plain))
		switch {
		case edited == string(plain):
			return nil
		case column.form == keyForm:
			// A request id must stay unique.
			return []byte(rand.Text())
		}
		return []byte(edited)
	}
	before := column.message.ProtoReflect().New().Interface()
	if proto.Unmarshal(plain, before) != nil {
		return nil
	}
	after := proto.Clone(before)
	if !editMessage(after.ProtoReflect(), edit) {
		return nil
	}
	if request, ok := after.(*dlqv1.CreateReplayRequest); ok {
		disarm(request, before.(*dlqv1.CreateReplayRequest))
	}
	// It was valid before, and an edit only puts valid text into it.
	data, _ := proto.Marshal(after)
	return data
}

// disarm keeps a job from using what was edited: it must never send "[erased]" in place of a value.
func disarm(edited, before *dlqv1.CreateReplayRequest) {
	changeOf := func(r *dlqv1.CreateReplayRequest) proto.Message {
		return &dlqv1.CreateReplayRequest{Patch: r.GetPatch(), Repair: r.GetRepair(), Destination: r.GetDestination()}
	}
	if !proto.Equal(changeOf(edited), changeOf(before)) {
		edited.Patch, edited.Repair = quotes.Erased, nil
	}
	if edited.GetRequestId() != before.GetRequestId() {
		edited.RequestId = ""
	}
}

// editMessage edits every text in a message, and says whether any changed.
func editMessage(message protoreflect.Message, edit func(string) string) (changed bool) {
	editValue := func(value protoreflect.Value, set func(protoreflect.Value)) {
		switch content := value.Interface().(type) {
		case protoreflect.Message:
			changed = editMessage(content, edit) || changed
		case string:
			if edited := edit(content); edited != content {
				set(protoreflect.ValueOfString(edited))
				changed = true
			}
		}
	}
	for field, value := range message.Range {
		switch {
		case isOwnName(string(field.Name())):
		case field.IsList():
			for i := range value.List().Len() {
				editValue(value.List().Get(i), func(edited protoreflect.Value) { value.List().Set(i, edited) })
			}
		case field.IsMap():
			for key, element := range value.Map().Range {
				editValue(element, func(edited protoreflect.Value) { value.Map().Set(key, edited) })
			}
		default:
			editValue(value, func(edited protoreflect.Value) { message.Set(field, edited) })
		}
	}
	return changed
}

// isOwnName says that a field names something of the gateway's. A message can have the same text only by chance.
func isOwnName(field string) bool {
	switch field {
	case "id", "ids", "route", "owner", "actor", "redo_of", "rest_of":
		return true
	case "request_id":
		return false
	}
	return strings.HasSuffix(field, "_id") || strings.HasSuffix(field, "_ids")
}
