package console_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestLettersThatAFilterCannotReadAreCounted(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 1)
	report(t, gateway, "broken", `{"order_id":"Apple`, nil)
	b := openTab(t, gateway.URL)
	const warning = "1 letter could not be checked"
	where := "?where=" + url.QueryEscape(`payload.order_id=="Apple-0"`)

	b.visit("#/routes/default/letters" + where)
	b.see(".row-link", "Apple-0")
	b.see(".notice", warning)
	b.click(".card .button", "Discard")
	b.see("dialog .notice", warning)
	b.do(chromedp.Reload())

	b.visit("#/routes/default?by=payload.order_id")
	b.see("th", "payload.order_id")
	b.see(".notice", warning)

	b.visit("#/routes/default/plan" + where)
	b.see(".stat", "Will be sent")
	b.see(".notice", warning)
}

func TestFilterByFailureTime(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 1)
	b := openTab(t, gateway.URL)
	yesterday := time.Now().UTC().Add(-24 * time.Hour).Format(time.RFC3339)

	b.visit("#/routes/default/letters?failedUntil=" + yesterday)
	b.see(".empty", "No open letters match")

	b.visit("#/routes/default/letters?failedSince=" + yesterday)
	b.see(".row-link", "Apple-0")
	b.enter("#contains", "apple\r")
	b.until(`location.hash.includes("contains=apple") && location.hash.includes("failedSince=")`)
}
