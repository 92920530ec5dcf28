package console_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestMarkupAndEscapesShowAsText(t *testing.T) {
	t.Parallel()
	const (
		markup = "<img src=x onerror=alert()><b>bold</b>"
		raw    = markup + "\x1b[31m\a\u009b\u202e"
		shown  = markup + `\u001b[31m\u0007\u009b\u202e`
	)
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	id := report(t, gateway, "id"+raw, "payload"+raw,
		&dlqv1.Error{Type: "type" + raw, Message: "message" + raw, Stack: "stack" + raw},
		&dlqv1.Header{Name: "name" + raw, Value: &dlqv1.Header_Text{Text: "value" + raw}})
	inJSON := report(t, gateway, "json", `{"key`+markup+`":"text`+markup+"\\u001b[31m\\u0007\u009b\u202e\"}", nil)
	b := openTab(t, gateway.URL)

	for _, page := range []struct {
		address string
		want    []string
	}{
		{"#/routes/default", []string{"type" + shown}},
		{"#/routes/default/letters", []string{"id" + shown, "type" + shown, "message" + shown}},
		{"#/letters/" + id, []string{"id" + shown, "payload" + shown, "type" + shown, "message" + shown, "stack" + shown, "name" + shown, "value" + shown}},
		{"#/letters/" + inJSON, []string{"key" + markup, "text" + shown}},
		{"#/routes/default/plan?contains=" + url.QueryEscape(raw), []string{shown}},
	} {
		b.visit(page.address)
		for _, text := range page.want {
			b.see("main", text)
		}
		b.lacks("body", "\x1b", "\a", "\u009b", "\u202e")
		assert.Zero(t, eval[int](b, `document.querySelectorAll("main img, main b").length`), page.address)
	}
}

func TestTheBrowserEnforcesThePolicy(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	id := reportValid(t, gateway, "Refused", 1)[0]
	b := openTab(t, gateway.URL)
	b.see("h1", "Routes")
	eval[bool](b, `(window.violations = [], addEventListener("securitypolicyviolation", (e) => violations.push(e.effectiveDirective)), true)`)

	for address, text := range map[string]string{
		"#/routes/default": "Refused", "#/routes/default/letters": "Refused-0", "#/routes/default/plan": "Will be sent",
		"#/routes/default/check": "Check again", "#/routes/default/policy": "Delayed retries", "#/letters/" + id: "Timeline",
		"#/replays": "No replays yet", "#/alerts": "clears by itself", "#/audit": "Nothing has been done",
	} {
		b.visit(address)
		b.see("main", text)
		b.until(`!document.querySelector(".loading")`)
		assert.Empty(t, b.text(".problem"), address)
	}
	assert.Empty(t, eval[[]string](b, "violations"), "the console keeps to its own policy")
	assert.Empty(t, eval[[]string](b, `performance.getEntriesByType("resource").map((e) => e.name).filter((name) => !name.startsWith(origin + "/"))`))

	for directive, attempt := range map[string]string{
		"require-trusted-types-for": `document.body.innerHTML = "<b>bold</b>"`,
		"trusted-types":             `trustedTypes.createPolicy("default", {})`,
		"style-src-attr":            `document.body.setAttribute("style", "color: red")`,
		"connect-src":               `fetch("data:,text").catch(() => {})`,
		"img-src":                   `new Image().src = "data:image/gif,"`,
	} {
		eval[bool](b, `try { %s } catch {}; true`, attempt)
		b.until(`violations.includes(%q)`, directive)
	}
}

func TestAMistypedAddressNeverWidensAReplay(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Refused", 2)
	b := openTab(t, gateway.URL)

	for query, want := range map[string]string{
		"eror=Refused":            `unknown filter, "eror"`,
		"errorType=A&errorType=B": "more than once",
		"reason=REASON_TIMEOT":    "filter.reason",
		"groupId=":                "group",
	} {
		b.visit("#/routes/default/plan?" + query)
		b.see("[role=alert]", want)
		assert.False(t, eval[bool](b, "!!%s", find(".start .primary", "")), query)
	}
}

func TestALostGatewayIsShownAndRecoveredFrom(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	b := openTab(t, gateway.URL)
	b.see(".row-link", "default")

	gateway.Kill()
	b.see(".notice", "may be out of date")
	assert.Contains(t, b.text(".row-link"), "default", "the last good content stays")

	gateway.Restart()
	b.until(`!document.querySelector(".notice")`)
}
