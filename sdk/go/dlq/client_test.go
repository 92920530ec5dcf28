package dlq_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/sdktest"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

func violatedFields(t *testing.T, err error) (fields []string) {
	t.Helper()
	var refusal *dlq.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, codes.InvalidArgument, refusal.Code)
	assert.False(t, refusal.Transient())
	for _, violation := range refusal.Violations {
		assert.NotEmpty(t, violation.Description)
		fields = append(fields, violation.Field)
	}
	return fields
}

func TestErrorsNameTheirFields(t *testing.T) {
	f := start(t)
	_, err := f.client.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: f.Name, PageSize: -1})
	assert.Equal(t, []string{"pageSize"}, violatedFields(t, err))

	batch, err := f.client.Messages.BatchReportFailures(t.Context(), &dlqv1.BatchReportFailuresRequest{
		Route: f.Name, Failures: []*dlqv1.Failure{{Message: text(order)}, {}},
	})
	require.NoError(t, err)
	assert.NoError(t, dlq.VerdictError(batch.GetVerdicts()[0]))
	assert.Len(t, violatedFields(t, dlq.VerdictError(batch.GetVerdicts()[1])), 1)
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	address, pki := sdkbed.StartTLS(t)
	for config, want := range map[*tls.Config]codes.Code{pki.Client: codes.OK, {}: codes.Unavailable} {
		client, err := dlq.NewClient(address, dlq.Options{TLS: config})
		require.NoError(t, err)
		defer client.Close()
		_, err = client.Platform.GetCaller(t.Context(), &dlqv1.GetCallerRequest{})
		assert.Equal(t, want, status.Code(err), err)
	}
}

func collect[T any](t *testing.T, all iter.Seq2[T, error]) (items []T) {
	t.Helper()
	for item, err := range all {
		require.NoError(t, err)
		items = append(items, item)
	}
	return items
}

func TestIteratorsCrossPages(t *testing.T) {
	f, ctx := start(t), t.Context()
	kinds := []string{"A", "B", "C", "D", "E"}
	for i, kind := range kinds {
		_, err := f.client.Messages.ReportFailure(ctx, &dlqv1.ReportFailureRequest{
			Route: f.Name, Message: text(fmt.Sprintf(`{"order_id":%d}`, i)), Error: &dlqv1.Error{Type: kind},
		})
		require.NoError(t, err)
	}
	request := &dlqv1.ListLettersRequest{Route: f.Name, PageSize: 2}
	letters := f.client.AllLetters(ctx, request)
	for range letters {
		break
	}
	var seen []string
	for _, letter := range collect(t, letters) {
		seen = append(seen, letter.GetError().GetType())
	}
	assert.Equal(t, kinds, seen)
	assert.Empty(t, request.GetPageToken(), "the caller's request is unchanged")
	assert.Len(t, collect(t, f.client.AllGroups(ctx, &dlqv1.ListGroupsRequest{Route: f.Name, PageSize: 2})), 5)
	assert.Len(t, collect(t, f.client.AllExportedLetters(ctx, &dlqv1.ExportLettersRequest{Route: f.Name, PageSize: 2})), 5)

	job, err := f.client.Replays.CreateReplay(ctx, &dlqv1.CreateReplayRequest{Route: f.Name, Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	assert.Len(t, collect(t, f.client.AllReplays(ctx, nil)), 1)
	assert.Len(t, collect(t, f.client.AllReplayItems(ctx, &dlqv1.ListReplayItemsRequest{Id: job.GetReplay().GetId(), PageSize: 2})), 5)
	assert.Greater(t, len(collect(t, f.client.AllAuditEntries(ctx, &dlqv1.ListAuditEntriesRequest{PageSize: 1}))), 1)

	var yielded []codes.Code
	for _, err := range f.client.AllLetters(ctx, &dlqv1.ListLettersRequest{Route: "no-such-route"}) {
		yielded = append(yielded, status.Code(err))
	}
	assert.Equal(t, []codes.Code{codes.NotFound}, yielded)
}

func TestAReportWhoseAnswerIsLostMakesOneLetter(t *testing.T) {
	f := start(t)
	drops := make(chan func(), 1)
	done := sdktest.Go(func() error {
		return f.client.Process(f.ctx, f.Name, text(order), func(context.Context) error {
			drops <- f.Link.DropReplies()
			return dlq.Permanent(dlqv1.Reason_REASON_REJECTED, errors.New("no"))
		})
	})
	restore := sdktest.Next(t, drops)
	sdkbed.Eventually(t, func(c *assert.CollectT) { assert.Len(c, f.Letters(t), 1) })
	assert.Empty(t, done, "there is no verdict yet")

	restore()
	require.NoError(t, sdktest.Next(t, done))
	assert.Len(t, f.Letters(t), 1)
}
