package console_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestApplySearchesAgainAndEveryFilterIsVisible(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	apple := reportValid(t, gateway, "Apple", 1)[0]
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/letters?contains=pear")
	b.see(".empty", "No open letters match")
	reportValid(t, gateway, "Pear", 1)
	b.click("#apply", "")
	b.see(".row-link", "Pear-0")

	for query, chip := range map[string]string{"ids=" + apple: "Letter " + apple, "groupId=0123456789abcdef": "Group 0123456789abcdef"} {
		b.visit("#/routes/default/letters?contains=pear&" + query)
		b.see(".empty", "letters match")
		b.click(".chip", chip)
		b.see(".row-link", "Pear-0")
		b.lacks(".row-link", "Apple")
	}
}

func TestAMisspeltFieldIsPointedOut(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 2)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default/letters?where=" + url.QueryEscape(`payload.oder_id == "Apple-0"`))
	b.see(".notice", "The field payload.oder_id is not in the newest 2 letters. Did you mean payload.order_id?")
	b.enter("#where", `payload.order_id == "Pear"`+"\r")
	b.seeNo(".notice", "")
	b.see(".empty", "No open letters match")
	b.lacks("main", "The field")
	b.enter("#where", "paylod.order_id == 1\r")
	b.see(".problem", "Where: column 1")

	b.visit("#/routes/default?by=payload.orderid")
	b.see(".notice", "Did you mean payload.order_id?")
}

func TestSearchFindsWhatTheScreenShows(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	numbered := report(t, gateway, "numbered", `{"order_id":"x"}`, nil)
	invalid := report(t, gateway, "invalid", `{"order_id":true}`, nil)
	report(t, gateway, "indented", `{"order_id":"x","customer_id":909090,"city":"\u5ddd"}`, nil)
	noted := report(t, gateway, "noted", `{"order_id":"x"}`, nil)
	_, err := gateway.Letters.DiscardLetters(t.Context(),
		&dlqv1.DiscardLettersRequest{Route: "default", Filter: &dlqv1.Filter{Ids: []string{noted}}, Note: "refunded by hand"})
	require.NoError(t, err)
	violation := gateway.Letter(t, invalid).GetViolations()[0]
	b := openTab(t, gateway.URL)

	for text, want := range map[string]string{
		numbered:             "numbered",
		"Letter " + numbered: "numbered",
		violation.GetPath() + " " + violation.GetMessage(): "invalid",
		"Refunded by":           "noted",
		`"customer_id": 909090`: "indented",
		`"city": "川"`:           "indented",
	} {
		b.visit("#/routes/default/letters?state=STATE_DEAD&state=STATE_DISCARDED&contains=" + url.QueryEscape(text))
		b.settle()
		assert.Equal(t, want, b.text(".row-link"), text)
	}
	b.visit("#/routes/default/letters?contains=" + noted)
	b.see(".notice", "Open letter "+noted+", which is discarded.")
}

func TestAFailingFieldOfALongPayloadHasALink(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	id := report(t, gateway, "m", `{"city":"\u5c71 \ud83d\ude00 \\u5c71 \u0022","items":[`+strings.Repeat("0,", 6000)+`0],"order_id":true}`, nil)
	b := openTab(t, gateway.URL)
	b.visit("#/letters/" + id)

	b.see(".line", `"city": "山 😀 \\u5c71 \u0022",`)
	assert.False(t, b.onScreen(".line.invalid", `"order_id": true`))
	b.click(".violations .link", "/order_id")
	assert.True(t, b.onScreen(".line.invalid", `"order_id": true`))
}

func TestTheAuditLogFiltersAndSpeaksPlainly(t *testing.T) {
	t.Parallel()
	gateway, bobsToken := startWithTwoRoutes(t)
	ann, bob := gateway.As(annsToken), gateway.As(bobsToken)
	for route, person := range map[string]*gatewaybed.Client{"orders": ann, "payments": bob} {
		_, err := person.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: route, Note: "Ticket about " + route})
		require.NoError(t, err)
	}
	ann.StartReplay(t, &dlqv1.CreateReplayRequest{
		Route: "orders", Force: []dlqv1.Skip{dlqv1.Skip_SKIP_STILL_INVALID},
		Filter: &dlqv1.Filter{Reason: []dlqv1.Reason{dlqv1.Reason_REASON_REJECTED}, Where: new(`payload.name == "}" || payload.name == "` + strings.Repeat("long ", 60) + `end"`)},
	})
	b := openTab(t, gateway.URL)
	b.signIn(annsToken)
	b.visit("#/audit")
	b.see(".pager", "4 actions")
	b.see(".chip", `long end"`)
	b.see(".chip", "Overrides: still invalid")
	b.lacks("main", "SKIP_", "REASON_", `"where"`)
	assert.Regexp(t, `\d+:\d\d:\d\d`, b.text("td time"))
	b.checkPage("audit")

	only := func(text string) {
		t.Helper()
		b.see(".pager", "1 action")
		b.see("tbody", text)
		b.click(".filters a", "Clear")
		b.see(".pager", "4 actions")
	}
	b.choose("#route", "payments")
	only("Ticket about payments")
	b.enter("#actor", "BOB\r")
	only("Ticket about payments")
	b.choose("#action", "Started a replay")
	only("Overrides")
	b.enter("#noteContains", "about orders\r")
	only("Ticket about orders")

	tomorrow := time.Now().UTC().Add(24 * time.Hour).Format(time.RFC3339)
	b.visit("#/audit?since=" + tomorrow)
	b.see(".empty", "No actions match")
	b.visit("#/audit?until=" + tomorrow)
	b.enter("#actor", "ann\r")
	b.see(".pager", "3 actions")
	b.until(`location.hash.includes("until=")`)
}
