package redact

import (
	"encoding/json"
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/quotes"
)

// This file is for what is about many letters, or about letters that may be gone. No body
// says what the secrets are, so whatever could quote one is masked.

// Replay edits a replay or a plan for showing. trusted says that the caller may read raw
// payloads, and so may read the note as it was typed.
func (r *Rules) Replay(replay *dlqv1.Replay, trusted bool) {
	if !r.Active() || replay == nil {
		return
	}
	if replay.GetFilter() != nil {
		filter := proto.CloneOf(replay.GetFilter())
		for _, text := range []*string{filter.Contains, filter.Where, filter.ErrorType, filter.Expression, filter.Equals} {
			if text != nil {
				*text = r.Mask(*text)
			}
		}
		replay.Filter = filter
	}
	if replay.GetPatch() != "" {
		replay.Patch = `"` + Hidden + `"`
	}
	replay.Repair = r.maskRepair(replay.GetRepair())
	replay.Destination, replay.StateDetail = r.Mask(replay.GetDestination()), r.MaskQuotes(replay.GetStateDetail())
	replay.Note, replay.RequestId = r.noteFor(replay.GetNote(), trusted), r.noteFor(replay.GetRequestId(), trusted)
	for _, example := range replay.GetSkipExamples() {
		example.Detail = r.Mask(example.GetDetail())
	}
}

var (
	// filterText matches a text field of a filter in JSON. The audit log can have cut it short.
	filterText = regexp.MustCompile(`("(?:contains|where|errorType|expression|equals)":\s*)("(?:[^"\\]|\\.)*\\?"?)`)
	// sentTo ends the detail of a replay that names a destination.
	sentTo = regexp.MustCompile(`([}\]]|(?:redo|rest) of \d+) to (.*)`)
)

// AuditEntry edits an entry for showing. trusted is as for Replay.
func (r *Rules) AuditEntry(entry *dlqv1.AuditEntry, trusted bool) {
	if !r.Active() {
		return
	}
	detail := filterText.ReplaceAllStringFunc(entry.GetDetail(), func(field string) string {
		parts := filterText.FindStringSubmatch(field)
		var text string
		if json.Unmarshal([]byte(parts[2]), &text) != nil {
			text = Hidden
		}
		if text == quotes.Erased {
			return field
		}
		return parts[1] + jsonText(r.Mask(text))
	})
	if found := sentTo.FindStringSubmatchIndex(detail); found != nil {
		detail = detail[:found[4]] + r.Mask(detail[found[4]:])
	}
	if entry.GetAction() == "repair" {
		detail = r.Mask(entry.GetDetail())
	}
	entry.Detail, entry.Note = detail, r.noteFor(entry.GetNote(), trusted)
}

// Group edits what people wrote on a group for showing. trusted is as for Replay.
func (r *Rules) Group(group *dlqv1.Group, trusted bool) {
	if r.Active() {
		group.Note = r.noteFor(group.GetNote(), trusted)
	}
}

// Alert edits an alert for showing. Only one about a group quotes a failure.
func (r *Rules) Alert(alert *dlqv1.Alert) {
	if alert.GetGroupId() != "" {
		alert.Summary = r.Mask(alert.GetSummary())
	}
}

func (r *Rules) noteFor(text string, trusted bool) string {
	if trusted {
		return r.note(text)
	}
	return r.Mask(text)
}

var numberOrAddress = regexp.MustCompile(`\d(?:[ -]?\d){8,}|[\w.+-]+@[\w-]+\.[\w.-]+`)

// note hides the long numbers and email addresses in what a person typed. A person's own
// name can be an address, as in "paused by ann@example.com", and that stays.
func (r *Rules) note(text string) string {
	return numberOrAddress.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasSuffix(text, " by "+found) && strings.Contains(found, "@") {
			return found
		}
		return Hidden
	})
}

// MaskQuotes is Mask for the gateway's own sentences about a whole replay. They can quote
// an address or a broker's error, and their counts and times must stay readable.
func (r *Rules) MaskQuotes(text string) string {
	if !r.Active() || strings.HasPrefix(text, "paused by ") || strings.HasPrefix(text, "cancelled by ") || strings.HasPrefix(text, "rejected by ") {
		return text
	}
	words := strings.Split(r.note(text), " ")
	for i, word := range words {
		if !countOrTime.MatchString(word) {
			words[i] = r.Mask(word)
		}
	}
	return strings.Join(words, " ")
}

var countOrTime = regexp.MustCompile(`^\(?(?:\d{1,7}%?|(?:[\d.]{1,6}(?:ms|[hms])){1,3})[).,:;]*$`)
