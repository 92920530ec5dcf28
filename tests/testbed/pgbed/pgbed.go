// Package pgbed runs a real PostgreSQL server for tests, with fsync on.
package pgbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Server is a PostgreSQL cluster in a temporary folder.
type Server struct {
	// owner is the test that the server lives as long as, across restarts.
	owner     testing.TB
	bin, dir  string
	port      int
	account   *syscall.Credential
	process   *testbed.Process
	databases atomic.Int64
}

// Start creates a cluster and serves it until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := newServer(t)
	initdb := s.command("initdb", "--username=dlq", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		testbed.Unavailable(t, "PostgreSQL", fmt.Errorf("initdb: %w\n%s", err, output))
	}
	if err := s.serve(); err != nil {
		testbed.Unavailable(t, "PostgreSQL", err)
	}
	return s
}

// newServer makes a server's empty folder.
func newServer(t testing.TB) *Server {
	t.Helper()
	// Not t.TempDir, whose parent another account cannot enter.
	dir, err := os.MkdirTemp("", "dlq-postgres-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{owner: t, bin: findPrograms(t), port: testbed.FreePort(t), dir: dir}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		s.account = nobody(t)
		require.NoError(t, os.Chown(dir, int(s.account.Uid), int(s.account.Gid)))
	}
	return s
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return "127.0.0.1:" + strconv.Itoa(s.port) }

// NewDatabase creates an empty database and returns its URL.
func (s *Server) NewDatabase(t testing.TB) (url string) {
	t.Helper()
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	require.NoError(t, s.exec("CREATE DATABASE "+name))
	return s.url(name)
}

// Restart crashes the server, without a checkpoint, and waits until it has
// recovered on the same address.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	crash(s.process)
	require.NoError(t, s.serve(), "restart PostgreSQL")
}

func (s *Server) serve() error {
	process := testbed.StartProcess(s.owner, s.command("postgres", "-p", strconv.Itoa(s.port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=300"))
	s.process = process
	s.owner.Cleanup(func() { crash(process) })
	deadline := time.After(testbed.StartTimeout)
	for s.exec("SELECT 1") != nil {
		select {
		case <-process.Done():
			return fmt.Errorf("the server ended:\n%s", process.Output())
		case <-deadline:
			return fmt.Errorf("the server does not answer:\n%s", process.Output())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// crash asks for an immediate shutdown. Unlike SIGKILL, that also ends the
// backends and frees the shared memory.
func crash(process *testbed.Process) {
	_ = process.Signal(syscall.SIGQUIT) // It may have ended already.
	<-process.Done()
}

func (s *Server) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), testbed.StartTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func (s *Server) url(database string) string {
	return "postgres://dlq@" + s.Addr() + "/" + database + "?sslmode=disable"
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), append([]string{"-D", s.dir}, args...)...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.account}
	return cmd
}

// findPrograms returns the folder of initdb and postgres.
func findPrograms(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("postgres"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		require.NoError(t, err)
		return filepath.Dir(path)
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(paths) > 0 {
		return filepath.Dir(paths[len(paths)-1])
	}
	return filepath.Join(testbed.Conda(t, "postgresql", "postgresql"), "bin")
}

func nobody(t testing.TB) *syscall.Credential {
	t.Helper()
	account, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.Atoi(account.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(account.Gid)
	require.NoError(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
