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

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

const patience = 90 * time.Second

// stopChromium is set once Chromium runs.
var stopChromium = func() {}

// chromium starts the one browser that the tests share. They can run side by side, because each
// gateway has an origin and cookie names of its own.
var chromium = sync.OnceValues(func() (context.Context, error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		// Otherwise Chromium drops input until a new page has been painted.
		chromedp.Flag("allow-pre-commit-input", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	stopChromium = stop
	ctx, _ := chromedp.NewContext(allocator) // Ends with its allocator.
	return ctx, chromedp.Do(ctx)
})

// screen is the size of a window, in CSS pixels.
type screen struct {
	name          string
	width, height int64
}

var (
	desktop = screen{"desktop", 1280, 800}
	phone   = screen{"phone", 375, 667}
	// usualScreen is the size that a new tab has.
	usualScreen screen
)

// TestMain runs the tests on a desktop screen, and under `make test-full` again on a phone's.
// DLQ_TEST_SCREEN=desktop or phone picks just one.
func TestMain(m *testing.M) {
	screens := []screen{desktop}
	if chosen := os.Getenv("DLQ_TEST_SCREEN"); chosen == phone.name {
		screens = []screen{phone}
	} else if chosen == "" && os.Getenv("DLQ_TEST_FULL") != "" {
		screens = append(screens, phone)
	}
	code := 0
	for _, usualScreen = range screens {
		code = max(code, m.Run())
	}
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
	// Otherwise a window that another test opens takes the focus away.
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(t, err)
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
	b.resize(usualScreen)
	b.do(chromedp.Navigate(base + "/"))
	return b
}

func (b *tab) resize(size screen) {
	b.t.Helper()
	b.t.Logf("the screen is a %s's", size.name)
	b.do(chromedp.EmulateViewport(size.width, size.height))
}

// signIn fills in the form that asks for a token.
func (b *tab) signIn(token string) {
	b.t.Helper()
	b.enter("[name=token]", token+"\r")
	b.see(".caller", "")
}

// settle waits until nothing on the page is loading.
func (b *tab) settle() {
	b.t.Helper()
	b.until(`document.querySelector("main") && !document.querySelector(".loading, [aria-busy=true]")`)
}

// screenshot saves the whole page as a PNG file.
func (b *tab) screenshot(path string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	image, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(path, image, 0o644))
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
	eval[bool](b, `new Promise((done) => {
		const before = location.hash;
		addEventListener("hashchange", () => setTimeout(done, 0, true), { once: true });
		location.hash = %q;
		if (location.hash === before) done(true);
	})`, fragment)
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until("%s", find(selector, text))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, `[...document.querySelectorAll(%q)].map((e) => e.innerText).join("\n")`, selector)
}

// enter types over a field's content.
func (b *tab) enter(selector, keys string) {
	b.t.Helper()
	b.click(selector, "")
	eval[bool](b, "(document.activeElement.select(), true)")
	b.do(chromedp.KeyEvent(keys))
}

// choose picks the option of a select by its text.
func (b *tab) choose(selector, text string) {
	b.t.Helper()
	b.until(`(() => {
		const select = document.querySelector(%q);
		const option = [...select?.options ?? []].find((o) => o.text === %q);
		if (!option) return false;
		option.selected = true;
		return select.dispatchEvent(new Event("change", { bubbles: true }));
	})()`, selector, text)
}

// seeNo waits until no element that matches the selector shows the text.
func (b *tab) seeNo(selector, text string) {
	b.t.Helper()
	b.until("!%s", find(selector, text))
}

// onScreen says whether an element is wholly inside the window, with nothing over it.
func (b *tab) onScreen(selector, text string) bool {
	b.t.Helper()
	b.see(selector, text)
	return eval[bool](b, `(() => {
		const element = %s, box = element.getBoundingClientRect();
		return box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth &&
			element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})()`, find(selector, text))
}

func (b *tab) lacks(selector string, texts ...string) {
	b.t.Helper()
	shown := b.text(selector)
	for _, text := range texts {
		assert.NotContains(b.t, shown, text)
	}
}
