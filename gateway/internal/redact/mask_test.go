package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func cardRules(t *testing.T) *redact.Rules {
	rules, err := redact.Parse([]string{"payload.card.number"}, []string{"EU1_ORDERS/acme"})
	require.NoError(t, err)
	return rules
}

func short(text string) string { return strings.ReplaceAll(text, redact.Hidden, "#") }

func TestMaskKeepsOnlyKnownWords(t *testing.T) {
	rules := cardRules(t)
	for text, want := range map[string]string{
		"card 4111 1111 1111 1111 was declined":            "card # was declined",
		"no customer Ann Lee, ann@lee.test, 李":             "no customer #, #, #",
		"java.lang.NullPointerException":                   "java.lang.NullPointerException",
		"SwordfishTimeoutException, Declined4111":          "#TimeoutException, #",
		"it failed again after replay 12 in EU1_ORDERS":    "it failed again after replay 12 in EU1_ORDERS",
		"replay 4111111111111111, cvv 123":                 "replay #, #",
		"not valid JSON: unexpected character at byte 120": "not valid JSON: unexpected character at byte 120",
	} {
		masked := rules.Mask(text)
		assert.Equal(t, want, short(masked))
		assert.Equal(t, masked, rules.Mask(masked), "masking twice changes nothing more")
	}
	assert.Equal(t, "Ann Lee", new(redact.Rules).Mask("Ann Lee"))
}

func TestAuditEntries(t *testing.T) {
	for detail, want := range map[string]string{
		`{"ids":["4"], "contains": "4111"}`:                               `{"ids":["4"], "contains": "#"}`,
		`{"where":"payload.card.number == \"4111\""}`:                     `{"where":"payload.card.number == \"#\""}`,
		`{"where":"payload.card.number == \"4111`:                         `{"where":"#"`,
		`{"errorType":"Bad4111"} redo of 3 force [SKIP_IN_DOUBT] to a.41`: `{"errorType":"#"} redo of 3 force [SKIP_IN_DOUBT] to a.#`,
		`{"all":true} redo of 3 to a.41`:                                  `{"all":true} redo of 3 to a.#`,
		`3 were already there`:                                            `3 were already there`,
	} {
		entry := &dlqv1.AuditEntry{Detail: detail}
		cardRules(t).AuditEntry(entry, true)
		assert.Equal(t, want, short(entry.GetDetail()))
	}
	for trusted, want := range map[bool]string{true: "INC-7 for card #", false: "# for card #"} {
		entry := &dlqv1.AuditEntry{Note: "INC-7 for card 4111 1111 1111 1111"}
		cardRules(t).AuditEntry(entry, trusted)
		assert.Equal(t, want, short(entry.GetNote()))
	}
}

func TestAReplayKeepsItsFiguresAndItsStoredFilter(t *testing.T) {
	for detail, want := range map[string]string{
		"paused by ann@example.com":                "paused by ann@example.com",
		"4 of the last 10 came back within 1m30s":  "4 of the last 10 came back within 1m30s",
		"waiting: no stream for cards.41111111111": "waiting: no stream for cards.#",
	} {
		filter := &dlqv1.Filter{Contains: new("4111")}
		replay := &dlqv1.Replay{StateDetail: detail, Filter: filter, Destination: "cards.4111"}
		cardRules(t).Replay(replay, true)
		assert.Equal(t, want, short(replay.GetStateDetail()))
		assert.Equal(t, "# cards.#", short(replay.GetFilter().GetContains()+" "+replay.GetDestination()))
		assert.Equal(t, "4111", filter.GetContains())
	}
}
