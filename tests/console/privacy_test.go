package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestEraseACustomer(t *testing.T) {
	t.Parallel()
	const email = "ann@example.com"
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	report(t, gateway, "first", `{"email":"`+email+`"}`, nil)
	report(t, gateway, "second", `{"email":"bob@example.com"}`, nil)
	b := openTab(t, gateway.URL)

	b.visit("#/audit")
	b.click("a", "Erasure and encryption")
	b.see(".card", "Nothing is encrypted")
	b.checkPage("privacy")
	b.enter("#where", `payload.emial == "`+email+`"`)
	b.click("button", "Find letters to erase")
	b.see("dialog .notice", "Did you mean payload.email?")
	b.click("dialog button", "Close")
	b.enter("#where", "\b")
	b.enter("#contains", email)
	b.click("button", "Find letters to erase")
	b.see("dialog", "Erase 1 letter of all your routes?")
	b.checkPage("erase")
	b.enter("dialog input", "asked by "+email)
	b.click("dialog .danger", "Erase 1 letter")
	b.see("body", "Erased 1 letter.")
	gateway.AwaitCounts(t, "default", &dlqv1.Counts{Received: 2, Purged: 1, Dead: 1})
	require.NotContains(t, eval[string](b, `location.href + document.querySelector("#contains").value`), "ann")

	b.visit("#/audit")
	b.see("td", "asked by [erased]")
	b.lacks("main", email)
}
