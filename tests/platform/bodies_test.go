package platform_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/bucketbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// startWithBucket runs a gateway that keeps every body of the route "orders" in a stand-in for S3.
func startWithBucket(t *testing.T) (*site, *bucketbed.Bucket) {
	bucket := bucketbed.New(t)
	config := fmt.Sprintf(`store: sqlite:dlq.db
routes: {orders: {source: @orders, fan_out: allow, retry: {delayed: [50ms]}, capture: {bucket: %q, threshold: 1}}}`, bucket.S3URL())
	return newBroker(t).start(t, gatewaybed.Options{Config: config, Env: bucketbed.Env}), bucket
}

// run runs a dlq command that may fail.
func (s *site) run(args ...string) (exitCode int, stdout, stderr string) {
	s.t.Helper()
	var out, problems strings.Builder
	cmd := exec.Command(gatewaybed.Binary(s.t), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir, append(os.Environ(), "DLQ_SERVER="+s.URL), &out, &problems
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(s.t, err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), problems.String()
}

func TestABadObjectIsNeverSentAndStopsNoOtherLetter(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spoil func(bucket *bucketbed.Bucket, key string)
		cause string
	}{
		"cut short": {func(b *bucketbed.Bucket, key string) { b.Set(key, []byte("spo")) }, "cut short"},
		"lost, where the role may not list": {func(b *bucketbed.Bucket, key string) {
			b.DenyListing()
			b.Set(key, nil)
		}, "403 AccessDenied"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, bucket := startWithBucket(t)
			bad := s.reject("orders", "first", "spoiled", "last")[1]
			test.spoil(bucket, bucket.KeyOf("spoiled"))

			letter := s.Letter(t, bad)
			require.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE, letter.GetPayloadState())
			require.Contains(t, letter.GetPayloadProblem(), test.cause)
			require.Contains(t, s.cli("letters", "show", bad), test.cause)
			_, err := s.Letters.GetPayload(t.Context(), &dlqv1.GetPayloadRequest{Id: bad})
			require.ErrorContains(t, err, test.cause)
			found := must(s.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Contains: new("spoiled")}}))(t)
			require.EqualValues(t, 1, found.GetUnreadable())

			code, lines, problems := s.run("export")
			require.Equal(t, 3, code, problems)
			require.Equal(t, 2, strings.Count(lines, "\n"))
			require.Regexp(t, "Skipped letter "+bad+": .*"+test.cause, problems)

			replay := s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything})
			require.Len(t, replay.GetSkips(), 1)
			require.Equal(t, dlqv1.Skip_SKIP_UNREADABLE, replay.GetSkips()[0].GetCause())
			items := must(s.Replays.ListReplayItems(t.Context(), &dlqv1.ListReplayItemsRequest{Id: replay.GetId()}))(t)
			require.Contains(t, items.GetItems()[1].GetDetail(), test.cause)
			require.Equal(t, []string{"first", "last"}, s.take("orders", 2))
			require.True(t, s.queues["orders"].Empty(t))
			require.Equal(t, dead, s.Letter(t, bad).GetState())
		})
	}
}

func (s *site) take(route string, n int) (bodies []string) {
	for _, m := range s.queues[route].Take(s.t, n) {
		bodies = append(bodies, string(envelope.Body(m)))
	}
	return bodies
}

// queueRetries pauses the route, and reports a failure worth retrying for each body.
func (s *site) queueRetries(bodies ...string) (ids []string) {
	s.cli("routes", "pause", "orders")
	for _, body := range bodies {
		request := &dlqv1.ReportFailureRequest{Route: "orders", Message: s.message("orders", body), Reason: dlqv1.Reason_REASON_TIMEOUT}
		ids = append(ids, must(s.Messages.ReportFailure(s.t.Context(), request))(s.t).GetVerdict().GetLetterId())
	}
	return ids
}

func TestAForbiddenObjectStallsNoRetry(t *testing.T) {
	t.Parallel()
	s, bucket := startWithBucket(t)
	ids := s.queueRetries("forbidden", "fine")
	bucket.FailKey(bucket.KeyOf("forbidden"), bucketbed.Forbidden)

	s.cli("routes", "resume", "orders")

	require.Contains(t, s.AwaitState(t, ids[0], dead).GetStateDetail(), "403 AccessDenied")
	require.Equal(t, []string{"fine"}, s.take("orders", 1))
}

func TestABucketThatIsAwayIsWaitedFor(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]bucketbed.Fault{"NoSuchBucket": bucketbed.NoBucket, "AccessDenied": bucketbed.Forbidden} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, bucket := startWithBucket(t)
			s.queueRetries("waits")
			bucket.Fail(fault)

			code, _, problems := s.run("export", "--file", "letters.jsonl")
			require.Equal(t, 4, code, problems)
			require.Contains(t, problems, name)
			require.NoFileExists(t, filepath.Join(s.Dir, "letters.jsonl"))
			require.Equal(t, codes.Unavailable, status.Code(s.tryReport("orders", "refused")))

			s.cli("routes", "resume", "orders")
			s.awaitOutput("will be tried again")
			bucket.Fail(bucketbed.Fault{})
			require.Equal(t, []string{"waits"}, s.take("orders", 1))
		})
	}
}

func TestACrashLeavesNoObjectWithoutALetter(t *testing.T) {
	t.Parallel()
	s, bucket := startWithBucket(t)
	s.reject("orders", "kept")
	bucket.AfterPut(s.Kill)
	require.Error(t, s.tryReport("orders", "never committed"))
	s.Kill() // The call fails a moment before the process has ended, and this waits for that.
	bucket.AfterPut(nil)
	require.Len(t, bucket.Keys(), 2)

	// Such an object is kept for an hour, in case its letter is still on its way.
	db := must(sql.Open("sqlite", filepath.Join(s.Dir, "dlq.db")))(t)
	must(db.ExecContext(t.Context(), "UPDATE uploads SET expire_time = expire_time - 3600000000"))(t)
	require.NoError(t, db.Close())
	s.Restart()

	gatewaybed.Await(t, "one object", bucket.Keys, func(keys []string) bool { return len(keys) == 1 })
	require.Equal(t, []string{"kept"}, s.replayed("orders"))
}

func TestConfigCheckRefusesABucketThatCannotWork(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	s.WriteFile("gs.yaml", s.expand(t, fmt.Sprintf(bucketConfig, "gs://bodies")))

	code, _, problems := s.run("config", "check", "gs.yaml")

	require.NotZero(t, code)
	require.Contains(t, problems, "gs:// is not supported")
}
