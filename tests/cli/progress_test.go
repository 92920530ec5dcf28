package cli_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

func TestALongSearchShowsProgressAndStopsWithItsCaller(t *testing.T) {
	t.Parallel()
	broker, url := natsbed.New(t), pgbed.Start(t).NewDatabase(t)
	g := gatewaybed.Start(t, gatewaybed.Options{Config: fmt.Sprintf("store: %q\nbrokers: {main: {driver: nats, url: %q}}\nroutes: {orders: {broker: main, source: %s}}",
		url, broker.Settings()["url"], broker.NewQueue(t).Route().Source)})
	for _, body := range []string{`{"city": "Bern"}`, `{"city": "Kiel"}`, `{"city": "Oslo"}`} {
		_, err := g.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
			Route: "orders", Reason: dlqv1.Reason_REASON_REJECTED, Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}},
		})
		require.NoError(t, err)
	}
	// The lock makes a search last until the test lets it go on.
	db, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), "BEGIN; LOCK TABLE contents")
	require.NoError(t, err)

	ctx, leave := context.WithCancel(metadata.AppendToOutgoingContext(t.Context(), "dlq-search-id", "mine"))
	defer leave()
	go func() {
		_, _ = g.Letters.ListLetters(ctx, &dlqv1.ListLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Contains: new("kiel")}})
	}()
	total := func() int64 {
		progress, err := g.Letters.GetSearchProgress(t.Context(), &dlqv1.GetSearchProgressRequest{Id: "mine"})
		require.NoError(t, err)
		return progress.GetTotal()
	}
	gatewaybed.Await(t, "the search to start", total, func(n int64) bool { return n == 3 })
	leave()
	gatewaybed.Await(t, "the search to stop", total, func(n int64) bool { return n == 0 })

	term := newShell(t).withEnv("DLQ_SERVER="+g.URL).onTerminal("letters", "list", "orders", "--contains", "kiel", "--payload", "-o", "json")
	term.expect("Searched 0 of 3 letters")
	require.NoError(t, db.Close(t.Context()))
	screen := term.exits(0)
	assert.Contains(t, screen, "Kiel")
	assert.NotContains(t, screen, "Oslo")
}
