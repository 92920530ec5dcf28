package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/rest"
)

// Results go to stdout. Plans, questions, progress and advice go to stderr.
var stdout, stderr = display.NewPrinter(os.Stdout), display.NewPrinter(os.Stderr)

// The exit codes, as docs/cli.md lists them.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitAttention   = 3
	exitUnavailable = 4
	exitDenied      = 5
	exitDetached    = 130
)

// exitError is an error with an exit code of its own.
type exitError struct {
	code int
	text string
}

func (e *exitError) Error() string { return e.text }

func exitf(code int, format string, args ...any) error {
	return &exitError{code, display.Text(fmt.Sprintf(format, args...))}
}

// execute runs the command line, explains any error, and returns the exit code.
func execute(root *cobra.Command) int {
	// Cobra's errors have no type, but all come before a command starts.
	started := false
	onStart(root, func() { started = true })
	cmd, err := root.ExecuteC()
	err = cmp.Or(err, stdout.Err())
	if err == nil {
		return 0
	}
	code, text, advice := explain(err)
	if !started || code == exitUsage {
		code, advice = exitUsage, fmt.Sprintf("See `%s --help`.", cmd.CommandPath())
	}
	stderr.Block("", "dlq: "+display.Join("\n", strings.TrimSpace(text), advice))
	return code
}

func onStart(cmd *cobra.Command, notify func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			notify()
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		onStart(child, notify)
	}
}

func explain(err error) (code int, text, advice string) {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code, err.Error(), ""
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return exitUnavailable, err.Error(), "Give the authority that signed the gateway's certificate with --ca or DLQ_CA."
	}
	if _, ok := errors.AsType[*rest.NoAnswerError](err); ok {
		return exitUnavailable, err.Error(), "Start one with `dlq serve`, or give its HTTP address with --server or DLQ_SERVER."
	}
	refusal, ok := errors.AsType[statusError](err)
	if !ok {
		return exitFailed, err.Error(), ""
	}
	text = strings.TrimSuffix(err.Error(), refusal.Error()) + describeStatus(refusal.GRPCStatus())
	if ids := heldBy(refusal.GRPCStatus()); ids != nil {
		return exitAttention, text, "Another person must run `dlq approvals approve " + display.Text(strings.Join(ids, "` and `dlq approvals approve ")) + "`."
	}
	switch refusal.GRPCStatus().Code() {
	case codes.Unauthenticated:
		return exitDenied, text, "Give a valid token with --token or DLQ_TOKEN, or sign in with `dlq login`."
	case codes.PermissionDenied:
		return exitDenied, text, "Use a token that may do this. `dlq routes` lists the routes that yours can see."
	case codes.NotFound:
		return exitFailed, text, "`dlq routes`, `dlq letters list` and `dlq replays` list what there is."
	case codes.Unavailable, codes.DeadlineExceeded:
		return exitUnavailable, text, "Try again. `dlq routes` shows the health of each route."
	}
	return exitFailed, text, ""
}

type statusError interface {
	error
	GRPCStatus() *status.Status
}

// describeStatus gives a refusal's message, and the details that it leaves out.
func describeStatus(refusal *status.Status) string {
	text := display.Text(refusal.Message())
	for _, detail := range refusal.Details() {
		bad, _ := detail.(*errdetails.BadRequest)
		for _, violation := range bad.GetFieldViolations() {
			if !strings.Contains(refusal.Message(), violation.GetDescription()) {
				text += "\n  " + display.Text(display.Join(": ", violation.GetField(), violation.GetDescription()))
			}
		}
	}
	return text
}

// unavailable says whether the same call may succeed in a moment.
func unavailable(err error) bool {
	_, silent := errors.AsType[*rest.NoAnswerError](err)
	return silent || status.Code(err) == codes.Unavailable
}

// arguments checks a command's arguments against names as its usage line has
// them: ROUTE is required, [ROUTE] optional, and ID... can repeat.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		for i, name := range names {
			if i >= len(args) && !strings.HasPrefix(name, "[") {
				return fmt.Errorf("missing %s; the usage is `%s`", strings.TrimSuffix(name, "..."), cmd.UseLine())
			}
		}
		for i, arg := range args {
			if i >= len(names) && (len(names) == 0 || !strings.Contains(names[len(names)-1], "...")) {
				return fmt.Errorf("unexpected argument %q", arg)
			}
			// An unset shell variable must not stand for "every route".
			if arg == "" {
				return fmt.Errorf("argument %d is empty", i+1)
			}
		}
		return nil
	}
}

// parentCommand only holds others. Unlike cobra's own, it fails on a misspelt one.
func parentCommand(use, short, example string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}
