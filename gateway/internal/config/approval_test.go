package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

func TestApprovalKeys(t *testing.T) {
	const auth = "auth: {tokens: [{name: a, token: a, role: admin}]}\n"
	const inherited = "defaults: {approval: {over: 100, window: 2h}}\n"
	for text, want := range map[string]config.Approval{
		"    approval: {over: 0}\n":                {Required: true, Window: time.Hour, Expiry: 24 * time.Hour},
		"    approval: {expiry: 5m}\n" + inherited: {Required: true, Over: 100, Window: 2 * time.Hour, Expiry: 5 * time.Minute},
		"    approval: off\n" + inherited:          {},
	} {
		assert.Equal(t, want, mustParse(t, oneRoute+text+auth).Routes["orders"].Approval, text)
	}
	for text, want := range map[string]string{
		"    approval: {over: 1}\n":           "approval needs auth",
		inherited:                             "approval needs auth",
		"    approval: {}\n" + auth:           "needs over",
		"    approval: {over: -1}\n" + auth:   "approval.over: ",
		"    approval: {overr: 100}\n" + auth: `did you mean "over"`,
		"    approval: 100\n" + auth:          "orders.approval: ",
		"    approval:\n" + auth:              "orders.approval: ",
	} {
		_, err := parse(oneRoute + text)
		assert.ErrorContains(t, err, want, text)
	}
}
