package pgbed

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Pooler is PgBouncer in transaction mode. Apart from logging, its other settings are the defaults.
type Pooler struct {
	server *Server
	addr   string
}

// StartPooler puts PgBouncer in front of all the server's databases, until the test ends.
func (s *Server) StartPooler(t testing.TB) *Pooler {
	t.Helper()
	program, libraries := findPgBouncer(t)
	port := testbed.FreePort(t)
	users, config := filepath.Join(s.dir, fmt.Sprint("users-", port)), filepath.Join(s.dir, fmt.Sprint("pgbouncer-", port))
	require.NoError(t, os.WriteFile(users, []byte(`"dlq" ""`+"\n"), 0o644))
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = trust
auth_file = %s
pool_mode = transaction
log_connections = 0
log_disconnections = 0
`, s.port, port, users), 0o644))
	cmd := exec.Command(program, config)
	if s.account != nil {
		cmd = exec.Command(program, "--user", "nobody", config)
	}
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	process := testbed.StartProcess(t, cmd)
	p := &Pooler{server: s, addr: fmt.Sprint("127.0.0.1:", port)}
	for deadline := time.Now().Add(testbed.StartTimeout); ; {
		if conn, err := net.Dial("tcp", p.addr); err == nil {
			require.NoError(t, conn.Close())
			return p
		}
		select {
		case <-process.Done():
			testbed.Unavailable(t, "PgBouncer", fmt.Errorf("it ended:\n%s", process.Output()))
		case <-time.After(20 * time.Millisecond):
			require.True(t, time.Now().Before(deadline), "PgBouncer does not listen:\n%s", process.Output())
		}
	}
}

// URL turns the URL of one of the server's databases into one that goes through the pooler.
func (p *Pooler) URL(direct string) string {
	return strings.Replace(direct, p.server.Addr(), p.addr, 1)
}

// findPgBouncer uses an installed PgBouncer, or unpacks Debian's into the cache without installing it.
func findPgBouncer(t testing.TB) (program string, libraries []string) {
	t.Helper()
	for _, name := range []string{"pgbouncer", "/usr/sbin/pgbouncer"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	dir := filepath.Join(testbed.Root(t), ".cache", "downloads", "pgbouncer")
	require.NoError(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	if _, err := os.Stat(dir); err != nil {
		unpack := exec.Command("sh", "-ec", unpackPgBouncer, "sh", dir)
		if output, err := unpack.CombinedOutput(); err != nil {
			testbed.Unavailable(t, "PgBouncer", fmt.Errorf("install it, as it cannot be fetched with apt: %w\n%s", err, output))
		}
	}
	for _, pattern := range []string{"usr/lib/*-linux-*", "lib/*-linux-*"} {
		found, _ := filepath.Glob(filepath.Join(dir, pattern))
		libraries = append(libraries, found...)
	}
	return filepath.Join(dir, "usr", "sbin", "pgbouncer"), libraries
}

// unpackPgBouncer keeps apt's state in a folder of its own, so it changes nothing on the machine.
const unpackPgBouncer = `
work="$1.partial"
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root"
apt() { apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Debug::NoLocking=1 "$@"; }
apt update
apt install --download-only --no-install-recommends pgbouncer
for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
mv "$work/root" "$1"
rm -rf "$work"
`
