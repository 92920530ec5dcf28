package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestFromRoutesToALetter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 3, timeout)
	id := w.report("orders", "-d", `{"order_id":12345678901234567890,"card":"4111-1111"}`, "--id", "bad-1", "-H", "tenant: acme", "--error", "no currency")

	assert.Regexp(t, `^ROUTE .*\norders +nats +team-billing +4 .*\nnotes `, w.ok("routes"), "worst first")
	assert.Regexp(t, `(?s)dead +4\n.*retention.closed +7d`, w.ok("routes", "show", "orders"))
	assert.Regexp(t, `\n\w{16} +orders +3 +timeout .*Broken: it broke\n\w{16} +orders +1 +schema_violation`, w.ok("groups", "orders"))
	assert.Regexp(t, `\n1 +\S+ +acme\n`, w.ok("groups", "orders", "--by", "headers.tenant", "--reason", "schema_violation"))

	shown := w.ok("letters", "show", id)
	for _, want := range []string{"schema_violation, permanent", "tenant  acme", "currency", `"order_id": 12345678901234567890`, "reported"} {
		assert.Contains(t, shown, want)
	}
	assert.NotContains(t, shown, "4111")
	assert.Contains(t, w.ok("letters", "payload", id), "4111-1111")
	assert.Contains(t, w.ok("audit", "orders"), "payload.read")

	eventually(t, "the depth alert", func() bool { return strings.Contains(w.ok("alerts"), "depth") })
	assert.Contains(t, w.fails(attention, "alerts", "orders", "--exit-code"), "1 alert firing")
	w.ok("alerts", "notes", "--exit-code")

	assert.Contains(t, w.fails(failed, "letters", "show", "999999"), "dlq letters list")
	assert.Contains(t, w.fails(failed, "groups", "ordrs"), "dlq routes")
	assert.NotContains(t, w.fails(failed, "letters", "list", "--where", "payload."), "rpc error")
}

func TestFiltersAndPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := w.fail("orders", 1003, timeout)
	w.fail("notes", 2, rejected)
	group := asJSON[*dlqv1.ListGroupsResponse](w.shell, "groups", "notes").GetGroups()[0].GetId()
	for _, c := range []struct {
		want int
		args []string
	}{
		{50, nil},
		{1005, []string{"--limit", "0"}},
		{1001, []string{"orders", "-n", "1001"}},
		{2, []string{"--reason", "Rejected,REASON_EXPIRED"}},
		{2, []string{"--group", group}},
		{2, []string{"--id", ids[0] + "," + ids[9]}},
		{3, []string{"--where", "payload.order_id <= 3 && payload.currency != 'a&b=+'"}},
		{1, []string{"--contains", "E-1004"}},
		{2, []string{"notes", "--since", "2h", "--state", "DEAD", "--error-type", "Broken"}},
		{0, []string{"notes", "--until", "2020-01-01"}},
		{0, []string{"notes", "--state", "sent"}},
	} {
		listed := asJSON[*dlqv1.ListLettersResponse](w.shell, append([]string{"letters", "list"}, c.args...)...)
		assert.Len(t, listed.GetLetters(), c.want, "%q", c.args)
	}
	stdout, stderr := w.exits(0, "letters", "list", "orders", "--newest", "--payload", "-n", "1")
	assert.Regexp(t, `\n`+ids[1002]+` +orders +dead +timeout .* e-1003 .*"order_id":1003`, stdout)
	assert.Contains(t, stderr, "--limit")
	w.fails(failed, "letters", "list", "--id", "")
}

func TestChangingLetters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := w.fail("orders", 4, timeout)

	assert.Contains(t, w.ok("letters", "discard", "orders", "--all", "--dry-run", "--yes"), "Would discard 4 letters")
	assert.Contains(t, w.fails(usage, "letters", "discard", "orders", "--all"), "--yes")
	assert.Contains(t, w.withInput("\n").fails(failed, "letters", "discard", "orders", "--all"), "nothing was changed")
	w.fails(failed, "letters", "discard", "orders", "--id", "", "--yes")
	require.EqualValues(t, 4, w.counts("orders").GetDead())

	assert.Contains(t, w.withInput("Yes\r\n").ok("letters", "discard", "orders", ids[0], ids[1], "--note", "test orders"), "Discarded 2 letters")
	assert.Contains(t, w.ok("letters", "restore", "orders", ids[0], "-y"), "Restored 1 letter ")
	assert.Contains(t, w.ok("letters", "restore", "orders", ids[0], "-y"), "No letters to restore")
	assert.EqualValues(t, 1, asJSON[*dlqv1.ResolveLettersResponse](w.shell, "letters", "resolve", "orders", ids[2], "-y").GetCount())
	assert.Contains(t, w.ok("letters", "purge", "orders", "--state", "discarded", "-y"), "Purged 1 letter ")
	counts := w.counts("orders")
	assert.Equal(t, []int64{2, 1, 1}, []int64{counts.GetDead(), counts.GetResolved(), counts.GetPurged()})
	assert.Regexp(t, `discard +orders .* 2 +test orders`, w.ok("audit"))
}

func TestALetterThatArrivesDuringTheQuestionIsNotChangedUnseen(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"letters", "discard"}, {"replay"}} {
		w := newWorld(t)
		w.fail("orders", 2, timeout)
		term := w.onTerminal(append(command, "orders", "--all")...)
		term.expect("2 letters")
		term.expect("[y/N]")
		w.fail("orders", 1, timeout)
		term.press("y\n")
		term.expect("3 letters")
		term.expect("[y/N]")
		require.EqualValues(t, 3, w.counts("orders").GetDead())
		w.fail("orders", 1, timeout)
		term.press("y\n")
		term.exits(0)
		assert.EqualValues(t, 1, w.counts("orders").GetDead())
	}
}

func TestEscapesShowAsText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const escapes = "\x1b]0;title\a\x1b[31m\u009b2J\u202e\rX"
	id := w.report("notes", "-d", escapes, "--id", escapes, "--key", escapes, "-H", escapes+"="+escapes, "--error", escapes, "--error-type", escapes)
	w.ok("routes", "pause", "notes", "--note", escapes)
	w.ok("publish", "notes", "-d", escapes)
	for _, args := range [][]string{
		{"letters", "show", id}, {"letters", "show", id, "-o", "json"}, {"letters", "list", "--payload"}, {"letters", "payload", id},
		{"groups"}, {"groups", "notes", "--by", "error.type"}, {"audit"}, {"export"}, {"receive", "notes", "--ack", "--wait", "1m"},
	} {
		screen := strings.ReplaceAll(w.onTerminal(args...).exits(0), "\r\n", "\n")
		assert.Contains(t, screen, "title", "%q", args)
		assert.False(t, strings.ContainsAny(screen, "\x1b\a\u009b\u202e\r"), "%q shows %q", args, screen)
	}
	assert.False(t, strings.ContainsAny(w.fails(failed, "letters", "list", "--where", escapes), "\x1b\a\u009b\u202e\r"))
	assert.Equal(t, escapes, w.ok("letters", "payload", id), "a pipe gets the bytes")
}

func TestExportAndImport(t *testing.T) {
	t.Parallel()
	from, to := newWorld(t), newWorld(t)
	binary := "\ufeff\x00\xff\r\n" + strings.Repeat("\x01", 4<<20)
	from.report("notes", from.write("payload.bin", binary), "--id", "binary")
	from.fail("orders", 1200, timeout)

	_, stderr := from.exits(0, "export", "--file", "all.jsonl")
	assert.Contains(t, stderr, "Exported 1,201 letters")
	assert.Regexp(t, `(?m) export +orders +- +\d+ +- +-$`, from.ok("audit"), "an export with no filter has no detail")
	assert.Contains(t, from.fails(failed, "export", "--file", "all.jsonl"), "already exists")
	from.fails(failed, "export", "absent", "--file", "none.jsonl")
	left, err := filepath.Glob(filepath.Join(from.dir, "none*"))
	require.NoError(t, err)
	assert.Empty(t, left)

	exported, err := os.ReadFile(filepath.Join(from.dir, "all.jsonl"))
	require.NoError(t, err)
	cut := to.write("cut.jsonl", string(exported[:len(exported)-20]))
	assert.Contains(t, to.fails(failed, "import", cut), "cut.jsonl:1201: not a whole letter")
	saved := "\ufeff" + strings.ReplaceAll(string(exported), "\n", "\r\n\r\n")
	imported := asJSON[*dlqv1.ImportLettersResponse](to.withInput(saved), "import", "-")
	assert.EqualValues(t, 1201, imported.GetCount()+imported.GetExisting())
	assert.EqualValues(t, 1200, to.counts("orders").GetDead())

	id := asJSON[*dlqv1.ListLettersResponse](to.shell, "letters", "list", "notes").GetLetters()[0].GetId()
	assert.True(t, binary == to.ok("letters", "payload", id), "the payload changed")

	from.fail("orders", 1, rejected)
	to.withInput(from.ok("export", "orders", "--reason", "rejected")).ok("import", "notes", "-")
	assert.EqualValues(t, 2, to.counts("notes").GetDead())
}
