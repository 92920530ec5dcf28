package readme

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestTheRunbookGoesFromAnAlertToAVerifiedReplayInFourCommands(t *testing.T) {
	t.Parallel()
	const good, bad = 400, 175
	runbook, err := os.ReadFile(filepath.Join(testbed.Root(t), "docs/runbook.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)<!-- tested: incident -->\n```sh\n(.*?)```").FindSubmatch(runbook)
	require.NotNil(t, block)
	commands := regexp.MustCompile(`(?m)^[^#\n].*`).FindAllString(string(block[1]), -1)
	require.Len(t, commands, 4)

	g := gatewaybed.Start(t, gatewaybed.Options{Args: []string{"--demo"}})
	for _, letter := range g.AllLetters(t, "payments", nil) {
		require.Empty(t, letter.GetError().GetMessage()+letter.GetError().GetType())
	}
	awaitAlerts := func(n int) {
		gatewaybed.Await(t, "the route's alerts", func() int {
			response, err := g.Platform.ListAlerts(t.Context(), &dlqv1.ListAlertsRequest{Route: "payments"})
			require.NoError(t, err)
			return len(response.GetAlerts())
		}, func(firing int) bool { return firing == n })
	}
	run := func(command string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-c", `dlq() { "$DLQ" "$@"; }; `+command)
		shell.Env, shell.Stdin = []string{"DLQ=" + gatewaybed.Binary(t), "DLQ_SERVER=" + g.URL}, strings.NewReader("y\n")
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s\n%s", command, output)
		return string(output)
	}

	awaitAlerts(1)
	require.Contains(t, run(commands[0]), "175 letters are dead")
	explained := run(commands[1])
	require.Regexp(t, `175 letters, compared with 400 healthy messages.\n`+
		`  57%  have payload.voucher .*\n  29%  payload.region is "eu" and payload.tier is "pro" .*\n  14%  payload.amount is text .*\n\n`, explained)
	segment, _, _ := strings.Cut(commands[2], " --suggested")
	require.Contains(t, explained, segment)
	repaired := run(commands[2])
	require.Contains(t, repaired, "payload.amount=decimal(payload.amount)")
	require.Contains(t, repaired, "25 of 25 sent")
	require.Contains(t, run(commands[3]), "150 of 150 sent")

	// A letter is resolved only when the demo's consumer has booked it.
	g.AwaitCounts(t, "payments", &dlqv1.Counts{Received: bad, Resolved: bad})
	conn, err := nats.Connect(g.NATSURL)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	stream, err := js.Stream(t.Context(), "PAYMENTS")
	require.NoError(t, err)
	require.EqualValues(t, good+2*bad, stream.CachedInfo().State.Msgs)
	replayed := map[string]bool{}
	for i := range uint64(bad) {
		stored, err := stream.GetMsg(t.Context(), good+bad+i+1)
		require.NoError(t, err)
		var payment struct {
			ID     string `json:"payment_id"`
			Amount float64
		}
		require.NoError(t, json.Unmarshal(stored.Data, &payment))
		replayed[payment.ID] = true
	}
	require.Len(t, replayed, bad)
}
