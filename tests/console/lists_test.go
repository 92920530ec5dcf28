package console_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestAListHasATotalAndAWayBack(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "")
	bed.SettleAll(routebed.Permanent, routebed.Orders("m", 101))
	b := openTab(t, bed.URL)
	b.visit("#/routes/orders/letters?contains=eur")
	b.see(".toolbar", "All 101 matching letters")

	b.click(".pager a", "Next page")
	b.see(".pager", "101 letters · page 2")
	b.click(".pager a", "Next page")
	b.see(".pager", "page 3")
	b.do(chromedp.Reload())
	b.click(".pager a", "Previous page")
	b.see(".pager", "101 letters · page 2")
	b.see(".row-link", "m-50")

	b.click(".pager a", "Next page")
	b.see(".pager", "page 3")
	b.click("td input", "")
	b.click(".toolbar .button", "Discard")
	b.enter("dialog [name=note]", "the last one\r")
	b.see(".pager", "100 letters · page 2")
	b.lacks("main", "No open letters", "selected")
}

func TestBackKeepsTheScrollTheTicksAndTheFilter(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "")
	bed.SettleAll(routebed.Permanent, routebed.Orders("m", 50))
	b := openTab(t, bed.URL)
	b.visit("#/routes/orders/letters?contains=eur")
	b.click("tr:nth-child(30) input", "")
	b.click("tr:nth-child(31) input", "")
	assert.True(t, b.onScreen(".toolbar .button", "Discard"), "the toolbar stays in view")

	for _, goBack := range []func(){
		func() { eval[bool](b, "(history.back(), true)") },
		func() { b.click(".trail a", "Letters") },
	} {
		eval[bool](b, `(addEventListener("click", () => window.leftAt = scrollY, { once: true }), true)`)
		b.click("tr:nth-child(32) .row-link", "")
		b.see("h2", "Timeline")
		goBack()
		b.see(".toolbar", "2 selected")
		b.until(`leftAt > 500 && Math.abs(scrollY - leftAt) < 2`)
		b.until(`document.activeElement.matches("tr:nth-child(32) .row-link")`)
		assert.Equal(t, "#/routes/orders/letters?contains=eur", eval[string](b, "location.hash"))
		assert.Equal(t, 2, eval[int](b, `document.querySelectorAll("td input:checked").length`))
	}
}

func TestTheFocusStaysOnARouteThatMoves(t *testing.T) {
	t.Parallel()
	gateway, _ := startWithTwoRoutes(t)
	b := openTab(t, gateway.URL)
	b.signIn(annsToken)
	b.see("tr:first-child .row-link", "orders")
	assert.Zero(t, eval[int](b, `document.querySelector(".table").scrollWidth - document.querySelector(".table").clientWidth`),
		"a long owner pushes nothing off the screen")
	b.checkPage("overview with a long owner")
	b.do(chromedp.KeyEvent("jj"))
	b.until(`document.activeElement.innerText.startsWith("payments")`)

	reportOn(t, gateway, "payments")
	b.see("tr:first-child .row-link", "payments")
	assert.Contains(t, eval[string](b, "document.activeElement.closest('a')?.innerText ?? ''"), "payments")
}

func TestButtonsFollowTheRoleOnEachRoute(t *testing.T) {
	t.Parallel()
	gateway, bobsToken := startWithTwoRoutes(t)
	letters := map[string]string{"orders": reportOn(t, gateway, "orders"), "payments": reportOn(t, gateway, "payments")}
	b := openTab(t, gateway.URL)
	b.signIn(bobsToken)

	for route, letter := range letters {
		for address, offers := range map[string][]string{
			"#/routes/" + route:              {"Pause route", "Replay all", "Check"},
			"#/routes/" + route + "/letters": {"Discard", "Resolve"},
			"#/letters/" + letter:            {"Discard", "Download"},
		} {
			b.visit(address)
			b.settle()
			for _, offer := range offers {
				assert.Equal(t, route == "payments", strings.Contains(b.text("main .button, main .tabs a"), offer), "%s at %s", offer, address)
			}
		}
	}
}
