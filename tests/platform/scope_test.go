package platform_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

// storeFiles returns all the bytes of the SQLite store, its journal included.
func (s *site) storeFiles() (all string) {
	for _, path := range must(filepath.Glob(filepath.Join(s.Dir, "dlq-data", "dlq.db*")))(s.t) {
		all += string(must(os.ReadFile(path))(s.t))
	}
	return all
}

func TestCaptureNoneKeepsNoBody(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, capture: {payload: none}}, whole: {source: @whole}}")
	s.AwaitHealth(t, "orders", healthy)
	const body = `{"diagnosis": "marmalade"}`
	s.exhaust("orders", body)
	s.reject("orders", body)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 2, Dead: 2})

	for _, letter := range s.AllLetters(t, "orders", nil) {
		require.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_OMITTED, letter.GetPayloadState())
		require.EqualValues(t, len(body), letter.GetPayloadSize())
		require.True(t, strings.Contains(s.storeFiles(), letter.GetMessage().GetId()), "the rest of the message is kept")
	}
	require.False(t, strings.Contains(s.storeFiles(), "marmalade"))
	replay := s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything})
	require.EqualValues(t, 2, replay.GetCounts().GetSkipped())
	require.Equal(t, dlqv1.Skip_SKIP_NO_PAYLOAD, replay.GetSkips()[0].GetCause())

	s.reject("whole", body)
	exported := must(s.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: "whole"}))(t)
	_, err := s.Letters.ImportLetters(t.Context(), &dlqv1.ImportLettersRequest{Route: "orders", Letters: exported.GetLetters()})
	require.Equal(t, codes.FailedPrecondition, status.Code(err), "an import brings in no body either")
}

const bucketConfig = "routes: {orders: {source: @orders, capture: {bucket: %q, threshold: 1KiB}}}"

// keepsLargeBodiesInBucket follows a body from intake to its purge.
func keepsLargeBodiesInBucket(s *site, objects func() int) {
	t := s.t
	bodies := []string{strings.Repeat("s", 1024), strings.Repeat("marmalade\xff\x00", 100)}
	s.reject("orders", bodies...)
	require.Equal(t, 1, objects(), "only a body over the threshold is written, before the answer")
	require.False(t, strings.Contains(s.storeFiles(), "marmalade"))

	s.Restart()
	require.ElementsMatch(t, bodies, s.replayed("orders"))

	must(s.Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: "orders", Filter: everything}))(t)
	gatewaybed.Await(t, "an empty bucket", objects, func(n int) bool { return n == 0 })
}

func TestCapturePointerInFolder(t *testing.T) {
	t.Parallel()
	s := start(t, fmt.Sprintf(bucketConfig, "big bodies"))
	folder := filepath.Join(s.Dir, "big bodies")
	keepsLargeBodiesInBucket(s, func() int {
		objects := map[string]bool{}
		for _, file := range must(os.ReadDir(folder))(t) {
			objects[strings.TrimSuffix(file.Name(), ".attrs")] = true
		}
		return len(objects)
	})

	require.NoError(t, os.Remove(folder), "nothing is left in the folder")
	s.WriteFile("big bodies", "not a folder")
	require.Equal(t, codes.Unavailable, status.Code(s.tryReport("orders", strings.Repeat("x", 2000))))
	require.EqualValues(t, 2, s.Counts(t, "orders").GetReceived(), "no letter without its body")
}

func TestCapturePointerInS3(t *testing.T) {
	t.Parallel()
	// The emulator behind the SQS bed serves S3 too, and tells them apart by the signature.
	endpoint := sqsbed.New(t).Settings()["url"].(string)
	bucket := func(method string) string {
		request := must(http.NewRequestWithContext(t.Context(), method, endpoint+"/bodies", nil))(t)
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request")
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		listing := string(must(io.ReadAll(response.Body))(t))
		require.Equal(t, http.StatusOK, response.StatusCode, listing)
		return listing
	}
	bucket(http.MethodPut)
	s := newBroker(t).start(t, gatewaybed.Options{
		Config: fmt.Sprintf(bucketConfig, "s3://bodies?region=us-east-1&use_path_style=true&endpoint="+endpoint),
		Env:    []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"},
	})
	keepsLargeBodiesInBucket(s, func() int { return strings.Count(bucket(http.MethodGet), "<Key>") })
}
