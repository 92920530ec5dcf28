package pgbed_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

func TestCommitsSurviveRestart(t *testing.T) {
	server := pgbed.Start(t)
	url := server.NewDatabase(t)
	before, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = before.Exec(t.Context(), "CREATE TABLE kept AS SELECT current_setting('fsync') AS fsync")
	require.NoError(t, err)

	server.Restart(t)

	require.Error(t, before.Ping(t.Context()))
	after, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer after.Close(t.Context())
	var fsync string
	require.NoError(t, after.QueryRow(t.Context(), "SELECT fsync FROM kept").Scan(&fsync))
	require.Equal(t, "on", fsync)
}
