package console_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestPayloadKeepsItsDigitsAndMarksFailingFields(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	id := report(t, gateway, "m", `{"z":[9007199254740993,1.10,1E+2,{ }],"order_id":true,"1":"a\"},"}`, nil)
	b := openTab(t, gateway.URL)
	b.visit("#/letters/" + id)

	b.see(".line.invalid", `"order_id": true,`)
	violation := b.text(".line .violation")
	require.NotEmpty(t, violation)
	assert.Equal(t, `{
  "z": [
    9007199254740993,
    1.10,
    1E+2,
    { }
  ],
  "order_id": true,
  "1": "a\"},"
}`, strings.Replace(b.text(".card > .code .line"), violation, "", 1))
}

func TestFiltersLiveInTheAddress(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 51)
	reportValid(t, gateway, "Pear", 1)
	b := openTab(t, gateway.URL)
	b.visit("#/routes/default/letters")
	b.see(".row-link", "Pear-0")

	b.do(chromedp.KeyEvent("/"))
	b.until(`document.activeElement.id === "contains"`)
	b.enter("#contains", "apple\r")
	b.until(`location.hash.endsWith("?contains=apple")`)
	b.do(chromedp.Reload())
	b.see(".row-link", "Apple-50")
	b.lacks(".row-link", "Pear-0", "Apple-0")
	b.click(".pager a", "Next page")
	b.see(".row-link", "Apple-0")
	assert.Equal(t, "Apple-0", b.text(".row-link"))

	b.do(chromedp.KeyEvent("j\r"))
	b.see(".facts", "Apple-0")

	b.visit("#/routes/default")
	b.enter("#group-by", "error.type\r")
	b.see("th", "error.type")
	b.click(".row-link", "Pear")
	b.see(".row-link", "Pear-0")
	b.lacks(".row-link", "Apple")
}

func TestDiscardAndRestore(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 3)
	reportValid(t, gateway, "Pear", 2)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default/letters?errorType=Apple")
	b.click(".card .button", "Discard")
	b.see("dialog h2", "Discard 3 letters")
	b.enter("dialog [name=note]", "test orders\r")
	b.see(".empty", "No open letters match")
	assert.EqualValues(t, 3, counts(t, gateway, "default").GetDiscarded())

	b.click(".empty a", "every state")
	b.click("td input", "")
	b.click(".card .button", "Restore")
	b.click("dialog .primary", "Restore 1 letter")
	b.see(".toast", "Restored 1 letter")
	assert.EqualValues(t, 2, counts(t, gateway, "default").GetDiscarded())

	b.visit("#/audit")
	b.see("tr", "test orders")
}

func TestCopiedCurlDoesWhatTheButtonWould(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		testbed.Unavailable(t, "curl", err)
	}
	const note = `it's "$HOME" \n`
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	ids := reportValid(t, gateway, "Apple", 2)
	b := openTab(t, gateway.URL)

	b.visit("#/letters/" + ids[0])
	b.click(".page-head .button", "Discard")
	b.enter("dialog [name=note]", note)
	b.click("dialog .button", "Copy as curl")
	b.see("dialog pre", "curl")
	require.Zero(t, counts(t, gateway, "default").GetDiscarded())

	shell := exec.CommandContext(t.Context(), "sh", "-c", b.text("dialog pre"))
	shell.Env = append(shell.Environ(), "no_proxy=127.0.0.1")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.EqualValues(t, 1, counts(t, gateway, "default").GetDiscarded(), "%s", output)
	b.do(chromedp.Reload())
	b.see(".timeline", note)
}

func TestPauseARouteAndResolveALetter(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	ids := reportValid(t, gateway, "Apple", 2)
	b := openTab(t, gateway.URL)

	b.visit("#/routes/default")
	b.click(".page-head .button", "Pause route")
	b.click("dialog .primary", "Pause")
	b.see(".page-head .badge", "Paused")
	b.click(".page-head .button", "Resume route")
	b.click("dialog .primary", "Resume")
	b.see(".page-head .button", "Pause route")

	b.visit("#/letters/" + ids[0])
	b.click(".page-head .button", "Resolve")
	b.click("dialog .primary", "Resolve 1 letter")
	b.see(".page-head .badge", "Resolved")
	assert.EqualValues(t, 1, counts(t, gateway, "default").GetDead())
}

func TestDownloadGivesTheRawPayload(t *testing.T) {
	t.Parallel()
	const payload = "<p>not JSON\r\n\x1b"
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	id := report(t, gateway, "m", payload, nil)
	folder := t.TempDir()
	b := openTab(t, gateway.URL)
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(t, err)

	b.visit("#/letters/" + id)
	b.click(".card .button", "Download")
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		saved, err := os.ReadFile(filepath.Join(folder, "letter-"+id+".bin"))
		require.NoError(t, err)
		assert.Equal(t, payload, string(saved))
	}, patience, 25*time.Millisecond)
}
