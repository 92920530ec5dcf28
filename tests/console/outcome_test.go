package console_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestAReplaySaysHowItWentAndOffersTheRest(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "")
	bed.SettleAll(routebed.Permanent, routebed.Orders("m", 3))
	replay := bed.RunReplay(t, &dlqv1.CreateReplayRequest{Route: routebed.Route, Filter: &dlqv1.Filter{All: true}, MaxReturnRatio: new(1.0)})
	b := openTab(t, bed.URL)
	b.visit("#/replays/" + replay.GetId())
	b.see(".page-head .badge.good", "Done")

	failing := bed.Queue.Arrivals(3)[1].Message
	_, err := bed.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
		Route: routebed.Route, Message: failing, Reason: routebed.Permanent, Error: &dlqv1.Error{Type: "NoStock", Message: "still none left"},
	})
	require.NoError(t, err)
	bed.Settle(routebed.Permanent, routebed.Text("unrelated", "{}"))
	b.see(".page-head .badge.bad", "Ended with failures")
	b.see(".notice", "Of 3 letters, 1 came back.")
	b.click(".notice a", "See their errors")
	b.see(".pager", "1 letter")
	b.see("tr", "NoStock: still none left")
	b.checkPage("replay with failures")

	b.visit("#/replays")
	b.see("td .badge.bad", "Ended with failures")
	b.click(".row-link", "")
	b.click(".page-head .button", "Replay the rest")
	b.click(".start .primary", "Replay 1 letter")
	b.see("h2", "1 of 1 letter sent")
	assert.Equal(t, failing.GetText(), bed.Queue.Next().GetText())
}

func TestAReplayThatTheBrokerRefusedIsNotGreen(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	queue := server.NewSource(t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1024 }})
	bed := routebed.Start(t, routebed.Options{NATS: server, Queue: queue})
	bed.Settle(routebed.Permanent, routebed.Text("large", strings.Repeat("x", 2048)))
	b := openTab(t, bed.URL)

	b.visit("#/replays/" + bed.RunReplay(t, routebed.Everything()).GetId())
	b.see(".page-head .badge.bad", "Ended with failures")
	b.see(".notice", "Of 1 letter, 1 was refused by the broker.")
	b.see(".page-head .button", "Replay the rest")
}

func TestACanaryCanBeSetAndShowsItsWatch(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "")
	bed.SettleAll(routebed.Permanent, routebed.Orders("m", 7))
	b := openTab(t, bed.URL)
	b.visit("#/routes/orders/plan")
	b.enter("[name=rate]", "6000/m")
	b.click("[name=canary]", "")
	b.enter("[name=canarySize]", "2")
	b.enter("[name=canaryWatch]", "soon")
	b.see("[role=alert]", "Watch: give a time")
	b.enter("[name=canaryWatch]", "1h")
	b.enter("[name=patch]", `{"currency":"USD"}`)
	b.enter("[name=note]", "second try")

	b.do(chromedp.Reload())
	b.see(".notice", "The canary sends 2 letters first, and watches for 1 h")
	b.see(".line.added", "USD")
	b.checkPage("plan")
	b.resize(phone)
	b.until(`document.querySelector(".start").getBoundingClientRect().top > document.querySelector("[name=destination]").getBoundingClientRect().bottom`)
	b.resize(usualScreen)

	b.click(".start .primary", "Replay 7 letters")
	b.see(".page-head .badge", "Watching")
	b.see(".notice", "The canary is watching for letters that come back. If they stay away, the next step starts in ")
	b.see("h2", "2 of 7 letters sent")
	b.see(".facts", "100 a second")
	b.see(".facts", "second try")

	b.click(".page-head .button", "Cancel")
	b.click("dialog .danger", "Cancel replay")
	b.see(".notice", "Of 7 letters, 5 were not sent.")
	b.see("header", "5 not sent")
	b.lacks("main", "left", "Waiting")
	b.click(".page-head .button", "Replay the rest")
	b.see(".start .primary", "Replay 5 letters")
	b.see(".line.added", "USD")
	assert.Empty(t, eval[string](b, `document.querySelector("[name=rate]").value`), "a new plan starts with no options")
}

func TestADiffDrawsEachChangeInItsPlace(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	report(t, gateway, "m", `{"comment":"x","items":[1,2,3,4,5,6,7,8,9],"log":true,"nested":{"gone":[1],"kept":1},"order_id":"a"}`, nil)
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/plan")
	b.enter("[name=patch]", `{"comment":[1,2],"log":null,"nested":{"gone":null}}`)
	b.see(".line.removed", "gone")

	assert.Equal(t, ` {
-  "comment": "x",
+  "comment": [
+    1,
+    2
+  ],
   "items": [
     1,
     2,
     … 5 lines
     8,
     9
   ],
-  "log": true,
   "nested": {
-    "gone": [
-      1
-    ],
     "kept": 1
   },
   "order_id": "a"
 }`, eval[string](b, `[...document.querySelectorAll("details .line")]
		.map((e) => (e.matches(".removed") ? "-" : e.matches(".added") ? "+" : " ") + e.textContent).join("\n")`))
}

// A diff is true if each document is what remains without the other's own lines, with every line inside its own parent.
func TestADiffOfAnyTwoDocumentsIsTrue(t *testing.T) {
	t.Parallel()
	b := openTab(t, gatewaybed.Start(t, gatewaybed.Options{}).URL)
	untrue := eval[[]string](b, `Promise.all([import("./assets/lib/json.js"), import("./assets/lib/diff.js")]).then(([json, { diff }]) => {
		let seed = 1;
		const below = (n) => (seed = seed * 48271 %% 2147483647) %% n;
		const some = (make) => Array.from({ length: below(5) }, make);
		const object = (depth) => Object.fromEntries(some(() => ["abcde"[below(5)], value(depth + 1)]));
		const value = (depth) => [() => below(2), () => some(() => value(depth + 1)), () => object(depth)][depth > 2 ? 0 : below(3)]();
		const content = (lines) => lines.map((line) => line.pointer + " " + line.value).sort().join("\n");
		const isNested = (lines) => {
			const open = [];
			return lines.every((line) => {
				if (json.closes(line)) return open.pop() === line.pointer;
				const inParent = line.pointer.replace(/\/[^/]*$/, "") === (open.at(-1) ?? "");
				if (json.opens(line)) open.push(line.pointer);
				return inParent;
			});
		};
		return Array.from({ length: 500 }, () => [JSON.stringify(object(0)), JSON.stringify(object(0))]).filter((texts) => {
			const [before, after] = texts.map(json.layOut);
			const changes = diff(before, after);
			const without = (change) => changes.filter((other) => other.change !== change).map(({ line }) => line);
			return content(without("added")) !== content(before) || content(without("removed")) !== content(after) || !isNested(without(""));
		}).map(String);
	})`)
	assert.Empty(t, untrue)
}
