package testbed

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// loggedOutput is how much of a process's last output a failed test shows.
const loggedOutput = 16 << 10

// Process is a program that runs in a process group of its own.
type Process struct {
	cmd    *exec.Cmd
	output lockedBuffer
	done   chan struct{}
	err    error
}

// StartProcess starts cmd and keeps its output, besides writing it wherever cmd
// already does. The process group is killed when the test ends, when the process
// itself ends, and when the test binary dies.
func StartProcess(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.tee(cmd.Stdout), p.tee(cmd.Stderr)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.WaitDelay = 2 * time.Second
	require.NoError(t, cmd.Start())

	stopGroup, err := watchGroup(p.PID())
	go func() {
		p.err = cmd.Wait()
		if err == nil {
			stopGroup()
		}
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() {
			t.Logf("output of %s:\n%s", cmd.Path, output[max(0, len(output)-loggedOutput):])
		}
	})
	require.NoError(t, err)
	return p
}

// watchGroup starts a shell that kills a process group once its input closes,
// which the kernel sees to even if this binary is killed.
func watchGroup(group int) (stopGroup func(), err error) {
	watchdog := exec.Command("sh", "-c", `read -r line; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		_ = input.Close()
		_ = watchdog.Wait() // It fails when the group is already empty.
	}, watchdog.Start()
}

func (p *Process) tee(w io.Writer) io.Writer {
	if w == nil {
		return &p.output
	}
	return io.MultiWriter(&p.output, w)
}

// PID returns the id of the process and of its group.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns what the process has written so far, on both streams.
func (p *Process) Output() string { return p.output.String() }

// Signal signals the process alone, not its group.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the process to end and returns what exec.Cmd.Wait did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Kill sends SIGKILL to the whole group and waits. It is safe to call twice.
func (p *Process) Kill() {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL) // It may have just ended.
		<-p.done
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
