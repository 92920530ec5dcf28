package openapi

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// realIDs makes generated requests name things that exist. Otherwise nearly all would end at a 404.
const realIDs = `
[parameters]
"path.route" = %q
"path.id" = "1"

[[operations]]
include-path-regex = "/groups/"
parameters = { "path.route" = %[1]q, "path.id" = %q }
`

// DLQ_TEST_SEED gives it other requests than the usual ones.
func TestSchemathesisFindsNoServerError(t *testing.T) {
	testbed.Full(t)
	packages := testbed.Pip(t, "schemathesis", "schemathesis==4.32.5")
	hooks := filepath.Join(testbed.Root(t), "tests", "openapi", "plausible.py")
	t.Run("as it comes", func(t *testing.T) { fuzz(t, packages, "sqlite:dlq.db", false, "--phases=fuzzing") })
	t.Run("boundary values", func(t *testing.T) { fuzz(t, packages, "sqlite:dlq.db", true, "--phases=coverage") })
	t.Run("plausible requests on PostgreSQL", func(t *testing.T) {
		t.Setenv("SCHEMATHESIS_HOOKS", hooks)
		fuzz(t, packages, pgbed.Start(t).NewDatabase(t), true, "--phases=fuzzing", "--mode=positive")
	})
}

func fuzz(t *testing.T, packages, store string, withRealIDs bool, options ...string) {
	s := start(t, store)
	for i := range 20 {
		_, err := s.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
			Route: route, Reason: dlqv1.Reason_REASON_REJECTED, Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: fmt.Sprintf(`{"order_id": %d}`, i)}},
		})
		require.NoError(t, err)
	}
	s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Ids: []string{"18", "19", "20"}}, Rate: 0.01})
	if withRealIDs {
		settings := fmt.Sprintf(realIDs, route, s.Letter(t, "1").GetGroupId())
		require.NoError(t, os.WriteFile(filepath.Join(s.dir, "schemathesis.toml"), []byte(settings), 0o644))
	}

	report := s.run(t, exec.Command("python3", append([]string{
		"-m", "schemathesis.cli", "run", s.spec, "--url", s.URL,
		"--header", "Authorization: Bearer " + token, "--checks", "not_a_server_error",
		"--max-examples", "30", "--seed", cmp.Or(os.Getenv("DLQ_TEST_SEED"), "1"), "--max-redirects", "0", "--request-timeout", "120",
		"--suppress-health-check", "all", "--no-color",
	}, options...)...), "PYTHONPATH="+packages)

	t.Log(report)
	require.Regexp(t, `\d{3,} generated, \d{3,} passed`, report)
	s.Counts(t, route)
}
