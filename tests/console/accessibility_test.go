package console_test

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// checkPage fails the test if axe finds anything serious on the page as it is now, or if the page
// is wider than the window. With DLQ_TEST_SCREENSHOTS set to a folder, it also saves a picture there.
func (b *tab) checkPage(name string) {
	b.t.Helper()
	b.settle()
	if !eval[bool](b, `"axe" in window`) {
		dir := filepath.Join(testbed.Root(b.t), "tests", "console", "axe")
		if err := testbed.InstallNodeModules(dir); err != nil {
			testbed.Unavailable(b.t, "axe", err)
		}
		source, err := os.ReadFile(filepath.Join(dir, "node_modules", "axe-core", "axe.min.js"))
		require.NoError(b.t, err)
		eval[bool](b, "%s; true", source)
	}
	// A passing message fades, so its contrast depends on the moment.
	found := eval[[]string](b, `axe.run({ exclude: ".toasts" }, { resultTypes: ["violations"], preload: false }).then(({ violations }) => violations
		.filter(({ impact }) => impact === "serious" || impact === "critical")
		.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => id + ": " + node.html.slice(0, 200) + "\n" + node.failureSummary)))`)
	assert.Empty(b.t, found, "axe on %s", name)
	assert.True(b.t, eval[bool](b, "document.documentElement.scrollWidth <= innerWidth"), "%s is wider than the window", name)

	if folder := os.Getenv("DLQ_TEST_SCREENSHOTS"); folder != "" {
		width := eval[string](b, "String(innerWidth)")
		b.screenshot(filepath.Join(folder, strings.ReplaceAll(name, " ", "-")+"-"+width+".png"))
	}
}
