package pgbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// StartStandby starts a copy of the server. From then on, each commit waits until the standby has it.
func (s *Server) StartStandby(t testing.TB) *Server {
	t.Helper()
	standby := newServer(t)
	backup := standby.command("pg_basebackup", "--host=127.0.0.1", "--port="+strconv.Itoa(s.port), "--username=dlq",
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	output, err := backup.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, standby.serve())
	s.Set(t, "synchronous_standby_names", "*")
	s.await(t, "a synchronous standby", "EXISTS (SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync')")
	return standby
}

// Promote makes a standby take writes.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	require.NoError(t, s.exec("SELECT pg_promote()"))
	s.await(t, "the promotion", "NOT pg_is_in_recovery()")
}

// Crash ends the server without a checkpoint.
func (s *Server) Crash() { crash(s.process) }

// RestartAsStandby crashes the server, and starts it again on the same address as a standby with no primary.
func (s *Server) RestartAsStandby(t testing.TB) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "standby.signal"), nil, 0o644))
	s.Restart(t)
}

// Set changes a setting of the running server. Open connections stay, and get the new value.
func (s *Server) Set(t testing.TB, name, value string) {
	t.Helper()
	require.NoError(t, s.exec(fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value)))
	require.NoError(t, s.exec("SELECT pg_reload_conf()"))
	s.await(t, name, fmt.Sprintf("current_setting('%s') = '%s'", name, value))
}

func (s *Server) await(t testing.TB, what, condition string) {
	t.Helper()
	check := "DO $$ BEGIN ASSERT " + condition + "; END $$"
	require.Eventually(t, func() bool { return s.exec(check) == nil }, testbed.StartTimeout, 20*time.Millisecond, "waiting for %s", what)
}
