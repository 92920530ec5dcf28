package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// bodies returns n messages. The format can use %d, which is different in each.
func (w *world) bodies(n int, format string) (messages []*dlqv1.Message) {
	for range n {
		w.reported++
		m := &dlqv1.Message{Headers: []*dlqv1.Header{envelope.NewHeader("tenant", []byte("acme"))}}
		envelope.SetID(m, fmt.Append(nil, "e-", w.reported))
		envelope.SetBody(m, fmt.Appendf(nil, format, w.reported))
		messages = append(messages, m)
	}
	return messages
}

func (w *world) failBodies(route string, n int, format string) {
	var failures []*dlqv1.Failure
	for _, m := range w.bodies(n, format) {
		failures = append(failures, &dlqv1.Failure{Message: m, Reason: rejected})
	}
	_, err := w.gateway.Messages.BatchReportFailures(w.t.Context(), &dlqv1.BatchReportFailuresRequest{Route: route, Failures: failures})
	require.NoError(w.t, err)
}

func (w *world) passBodies(route string, n int, format string) {
	_, err := w.gateway.Messages.Screen(w.t.Context(), &dlqv1.ScreenRequest{Route: route, Messages: w.bodies(n, format)})
	require.NoError(w.t, err)
}

func TestExplainPrintsACommandThatReplaysEachSegment(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.failBodies("notes", 30, `{"n":%d,"shop":"Ann's $(touch made) \u001b[31m"}`)
	w.failBodies("notes", 10, `{"n":%d,"shop":null}`)
	require.Contains(t, w.ok("explain", "notes"), "not proven causes")

	w.passBodies("notes", 60, `{"n":%d,"shop":"other"}`)
	printed := w.ok("explain", "notes", "--reason", "rejected", "--where", "payload.n > 0")
	require.Contains(t, printed, "40 letters, compared with 60 healthy messages.")
	require.Regexp(t, `25%  payload.shop is null +\(healthy 0%\)  since `, printed)
	require.NotContains(t, printed, "\x1b")

	command := regexp.MustCompile(`(dlq replay notes --reason=rejected --where .*) +# 30 letters`).FindStringSubmatch(printed)
	require.NotNil(t, command, printed)
	sh := exec.CommandContext(t.Context(), "/bin/sh", "-c", gatewaybed.Binary(t)+strings.TrimPrefix(command[1], "dlq")+" --yes")
	sh.Dir, sh.Env = w.dir, w.env
	output, err := sh.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, m := range w.notes.Take(t, 30) {
		require.Contains(t, string(envelope.Body(m)), "Ann's")
	}
	require.EqualValues(t, 10, w.counts("notes").GetDead())
	require.NoFileExists(t, filepath.Join(w.dir, "made"))
	require.Contains(t, w.fails(failed, "explain", "-"), "one route")
}

func TestFixturesAreVariedAndRedacted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.failBodies("orders", 40, `{"order_id":%d,"currency":"EUR","card":"4111111111111111"}`)
	w.failBodies("orders", 1, `{"order_id":%d,"currency":"EUR","card":"4111111111111111","gift":{"from":"x"}}`)
	w.failBodies("orders", 40, `{"order_id":%d,"currency":"EUR","card":"4111111111111111"}`)
	w.failBodies("orders", 1, `{"order_id":%d,"currency":null}`)
	args := []string{"fixtures", "orders", "--out", "testdata/orders", "-n", "2"}
	paths := strings.Fields(w.ok(args...))
	require.Equal(t, []string{"testdata/orders/41.json", "testdata/orders/41.meta.json", "testdata/orders/82.json", "testdata/orders/82.meta.json"}, paths)
	read := func(path string) string {
		data, err := os.ReadFile(filepath.Join(w.dir, path))
		require.NoError(t, err)
		return string(data)
	}
	require.JSONEq(t, `{"order_id":41,"currency":"EUR","card":"[redacted]","gift":{"from":"x"}}`, read(paths[0]))
	meta := decode[*dlqv1.Letter](t, read(paths[1]))
	require.Equal(t, "acme", meta.GetMessage().GetHeaders()[0].GetText())
	require.NotRegexp(t, testbed.CardDigits, read(paths[1]))

	w.ok(args...)
	w.write(paths[0], "edited")
	require.Contains(t, w.fails(failed, args...), "--overwrite")
	require.Equal(t, "edited", read(paths[0]))
	w.ok(append(args, "--overwrite")...)
	require.Contains(t, read(paths[0]), "gift")

	w.failBodies("notes", 1, "\xff\x00%d")
	printed, warning := w.exits(0, "fixtures", "notes", "--out", "raw", "--group", asJSON[*dlqv1.ListGroupsResponse](w.shell, "groups", "notes").GetGroups()[0].GetId())
	require.Equal(t, "\xff\x0083", read(strings.Fields(printed)[0]))
	require.Contains(t, warning, "real data")
	require.Contains(t, w.fails(failed, "fixtures", "notes", "--out", "none", "--reason", "timeout"), "no letters match")
	require.NoDirExists(t, filepath.Join(w.dir, "none"))
}

func TestSchemaTestShowsWhatWouldChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.failBodies("orders", 4, `{"order_id":"%d","currency":"EUR"}`)
	w.failBodies("orders", 3, `{"order_id":%d,"currency":"EUR","items":[{"n":1},{"n":-1},{"n":-2}]}`)
	w.passBodies("orders", 5, `{"order_id":%d,"currency":"EUR"}`)
	require.NoError(t, os.Mkdir(filepath.Join(w.dir, "schemas"), 0o700))
	w.write("item.json", `{"properties": {"n": {"minimum": 0}}}`)
	w.write("schemas/new.json", "\uFEFF{\r\n"+`"properties": {"items": {"items": {"$ref": "../item.json"}}}}`)

	tried := asJSON[*dlqv1.TestSchemaResponse](w.shell, "schema", "test", "schemas/new.json", "--route", "orders", "--exit-code")
	letters := tried.GetLetters()
	require.Equal(t, []int64{7, 4, 4, 3, 3}, []int64{letters.GetTotal(), letters.GetValid(), letters.GetNewlyValid(), letters.GetInvalid(), letters.GetNewlyInvalid()})
	require.Len(t, letters.GetViolations(), 1)
	broken := letters.GetViolations()[0]
	require.Equal(t, []any{"/items/*/n", int64(3), "5"}, []any{broken.GetPath(), broken.GetCount(), broken.GetLetterId()})
	require.EqualValues(t, 5, tried.GetHealthy().GetValid())

	printed, problem := w.exits(attention, "schema", "test", w.write("strict.json", `{"required": ["tier"]}`), "-r", "orders", "--exit-code")
	require.Regexp(t, `Healthy messages that it would refuse\n +5 +/tier +is required`, printed)
	require.Contains(t, problem, "would refuse 5 healthy messages")
	require.Contains(t, w.fails(failed, "schema", "test", w.write("bad.json", "{\n\"type\": 7}"), "-r", "orders"), "bad.json:2")
	require.Contains(t, w.fails(failed, "schema", "test", "strict.json", "-r", "orders", "--schema-version", "2"), "no versions")

	w.failBodies("notes", 2, "\x0a\x02%02d")
	w.write("id.proto", `syntax = "proto3"; message Id { string text = 1; }`)
	w.write("note.proto", `syntax = "proto3"; import "id.proto"; message Note { string text = 1; Id id = 2; }`)
	require.EqualValues(t, 2, asJSON[*dlqv1.TestSchemaResponse](w.shell, "schema", "test", "note.proto", "-r", "notes", "--message", "Note").GetLetters().GetValid())
	w.write("note.avsc", `{"type": "record", "name": "Note", "fields": [{"name": "text", "type": "string"}]}`)
	require.EqualValues(t, 2, asJSON[*dlqv1.TestSchemaResponse](w.shell, "schema", "test", "note.avsc", "-r", "notes").GetLetters().GetInvalid())

	// The gateway has this file, and must take it only from the request.
	_, err := w.gateway.Routes.TestSchema(t.Context(), &dlqv1.TestSchemaRequest{Route: "orders", Schema: &dlqv1.Schema{
		Format: "json", Definition: fmt.Sprintf(`{"$ref": "file://%s/order.json"}`, w.gateway.Dir),
	}})
	require.ErrorContains(t, err, "does not exist")
	require.EqualValues(t, 7, w.counts("orders").GetDead())
}
