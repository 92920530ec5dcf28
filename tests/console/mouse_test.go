package console_test

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// aim is an expression that is true once the element can be clicked at window.aim.point. Until the
// next click, it keeps mouse events from any other element. It clears window.aim.pending on a hit.
const aim = `(() => {
	const element = %s;
	if (!element || document.querySelector("main .loading")) return false;
	element.scrollIntoView({ block: "center" });
	const box = element.getClientRects()[0];
	const point = [box.x + box.width / 2, box.y + box.height / 2];
	if (!element.contains(document.elementFromPoint(...point))) return false;

	window.aim?.guard.abort();
	const aim = window.aim = { point, pending: true, guard: new AbortController() };
	for (const type of ["mousedown", "mouseup", "click"]) addEventListener(type, (event) => {
		if (!element.contains(event.target)) {
			event.preventDefault();
			event.stopImmediatePropagation();
		} else if (type === "click") {
			aim.pending = false;
			aim.guard.abort();
		}
	}, { capture: true, signal: aim.guard.signal });
	return true;
})()`

// click uses the mouse, once the page has stopped loading and nothing covers the element.
// If the page changes between aiming and clicking, it aims again, as a person would.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		b.until(aim, find(selector, text))
		point := eval[[2]float64](b, "aim.point")
		b.do(chromedp.MouseClickXY(point[0], point[1]))
		if !b.missed() {
			return
		}
	}
	b.t.Fatalf("no click reached %s with the text %q", selector, text)
}

// missed says whether the last click failed to reach its element. Only a hit makes the tab leave
// its page, and then there is nothing to ask.
func (b *tab) missed() bool {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	pending, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("!!window.aim?.pending"))
	return err == nil && pending
}

func TestALateIconDoesNotMoveTheSignInButton(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{Config: "auth: {tokens: [{name: ann, token: anns-long-token, role: admin}]}"})
	b := openTab(t, gateway.URL)
	b.until(`document.querySelector("form img")?.complete`)

	places := eval[[2]float64](b, `(() => {
		const place = () => document.querySelector("form button").getBoundingClientRect().top;
		const icon = document.querySelector("form img"), loading = icon.cloneNode(), loaded = place();
		loading.src += "?late";
		icon.replaceWith(loading);
		return [loaded, place()];
	})()`)
	assert.Equal(t, places[0], places[1])
}
