// Package console_test drives the web console in headless Chromium, against the
// real gateway.
package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

const patience = 90 * time.Second

// stopChromium is set once Chromium runs.
var stopChromium = func() {}

// chromium starts the one browser that the tests share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	stopChromium = stop
	ctx, _ := chromedp.NewContext(allocator) // Ends with its allocator.
	return ctx, chromedp.Do(ctx)
})

func TestMain(m *testing.M) {
	code := m.Run()
	stopChromium()
	os.Exit(code)
}

// tab is a browser tab on one gateway's console.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

// openTab shows the console's first page. Any uncaught exception fails the test.
func openTab(t *testing.T, base string) *tab {
	t.Helper()
	browser, err := chromium()
	if err != nil {
		testbed.Unavailable(t, "Chromium", err)
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	require.NoError(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && message.Type == chromedp.ConsoleException {
				t.Errorf("uncaught in the page: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	b := &tab{t: t, ctx: ctx, base: base}
	b.do(chromedp.EmulateViewport(1280, 1400), chromedp.Navigate(base+"/"))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// eval returns the value of a JavaScript expression, or of its promise.
func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// until waits for a JavaScript expression to be truthy.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(patience); !eval[bool](b, "!!(%s)", condition); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nThe page says:\n%s", condition, b.text("body"))
		}
	}
}

// find is an expression for the first usable element that matches the selector
// and shows the text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => !e.disabled && e.innerText.includes(%q))", selector, text)
}

// visit changes the address and waits for the old view to go.
func (b *tab) visit(fragment string) {
	b.t.Helper()
	b.until(`document.querySelector("main")`)
	eval[bool](b, `new Promise((done) => { addEventListener("hashchange", () => done(true)); location.hash = %q })`, fragment)
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until("%s", find(selector, text))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].map((e) => e.innerText).join("\n")`, selector)
}

// click uses the mouse, once the page has stopped loading and nothing covers the element.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.until(`(() => {
		const element = %s;
		if (!element || document.querySelector("main .loading")) return false;
		element.scrollIntoView({ block: "center" });
		const box = element.getClientRects()[0];
		window.clickAt = [box.x + box.width / 2, box.y + box.height / 2];
		return element.contains(document.elementFromPoint(...clickAt));
	})()`, find(selector, text))
	point := eval[[2]float64](b, "clickAt")
	b.do(chromedp.MouseClickXY(point[0], point[1]))
}

// enter types over a field's content.
func (b *tab) enter(selector, keys string) {
	b.t.Helper()
	b.click(selector, "")
	eval[bool](b, "(document.activeElement.select(), true)")
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) lacks(selector string, texts ...string) {
	b.t.Helper()
	shown := b.text(selector)
	for _, text := range texts {
		assert.NotContains(b.t, shown, text)
	}
}
