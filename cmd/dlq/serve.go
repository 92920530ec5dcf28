package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dlq-gateway/dlq/gateway"
)

const usualNATSAddr = "127.0.0.1:4222"

type serveFlags struct {
	config   string
	demo     bool
	defaults gateway.Defaults
	options  gateway.Options
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: `Run the gateway. With no configuration file it keeps its letters in SQLite, starts
an embedded NATS server, and has one route, "default", with a sample schema.

SIGHUP reads the configuration again. SIGINT or SIGTERM finishes the work in hand
and stops.`,
		Example: `  dlq serve --demo
  dlq serve --config dlq.yaml`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.config, "config", "c", "", "configuration `file`")
	flags.BoolVar(&f.demo, "demo", false, `add a route "orders" and play an incident on it`)
	flags.StringVar(&f.options.HTTP, "http", "", "`address` of the REST API and the console (default: listen.http, or 127.0.0.1:8080)")
	flags.StringVar(&f.options.GRPC, "grpc", "", "`address` of the gRPC API (default: listen.grpc, or 127.0.0.1:8081)")
	flags.StringVar(&f.defaults.DataDir, "data", "", "`folder` for the store and the embedded broker when there is no file (default: dlq-data)")
	flags.StringVar(&f.defaults.NATSAddr, "nats", "", "`address` of that embedded broker (default: "+usualNATSAddr+", or a free port)")
	flags.BoolVar(&f.options.AllowUnauthenticated, "allow-unauthenticated", false, "listen beyond loopback although no auth is configured")
	return cmd
}

func (f *serveFlags) serve(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, which loses nothing either.
	context.AfterFunc(ctx, stop)
	f.options.Reload = hangups()

	config, err := f.load()
	if err != nil {
		return err
	}
	slog.SetDefault(config.Logger(os.Stderr))
	limitHeap(config.MemoryBudget())
	f.options.Version, f.options.Started = buildVersion(), f.greet
	return gateway.Run(ctx, config, f.options)
}

func hangups() <-chan struct{} {
	signals, reloads := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGHUP)
	go func() {
		for range signals {
			reloads <- struct{}{}
		}
	}()
	return reloads
}

func (f *serveFlags) load() (config *gateway.Config, err error) {
	if f.config == "" || f.demo {
		f.defaults.NATSAddr, err = embeddedAddr(f.defaults.NATSAddr)
		if err != nil {
			return nil, err
		}
	} else if f.defaults != (gateway.Defaults{}) {
		return nil, exitf(exitUsage, "--data and --nats do not go with --config: set store and brokers in the file")
	}
	if f.config == "" {
		config, err = gateway.Default(f.defaults, allDrivers())
	} else {
		config, err = gateway.Load(f.config, allDrivers())
	}
	if err == nil && f.demo {
		return config.WithDemo(f.defaults)
	}
	return config, err
}

// embeddedAddr settles on a port now, as the driver must be told it before the server starts.
func embeddedAddr(wanted string) (string, error) {
	choices := []string{strings.TrimPrefix(wanted, "nats://")}
	if wanted == "" {
		choices = []string{usualNATSAddr, "127.0.0.1:0"}
	}
	var err error
	for _, choice := range choices {
		var probe net.Listener
		probe, err = net.Listen("tcp", choice)
		if err == nil {
			return probe.Addr().String(), probe.Close()
		}
	}
	return "", fmt.Errorf("--nats: %w", err)
}

func (f *serveFlags) greet(url, _ string) {
	switch {
	case f.demo:
		fmt.Printf(demoGreeting, url)
	case f.config == "":
		fmt.Printf(defaultGreeting, url, f.defaults.NATSAddr)
	}
}

const demoGreeting = `
The billing consumer had a bug that failed every order with a discount code, and a
few orders broke the schema. The bug is now fixed.

Open the console at %[1]s, or try:

  # What failed, and why?
  curl -s %[1]s/v1/routes/orders/groups

  # What would a replay do?
  curl -s %[1]s/v1/routes/orders/replays -d '{"filter":{"all":true},"validateOnly":true}'

  # Replay the orders that hit the bug, and see it done.
  curl -s %[1]s/v1/routes/orders/replays -d '{"filter":{"errorType":"DiscountNotFound"}}'
  curl -s %[1]s/v1/replays

  # Payments failed too, and nobody said why. Find the three causes.
  curl -s %[1]s/v1/routes/payments/explanation

`

const defaultGreeting = `
The console is at %[1]s. Route "default" reads subject "default" of the
embedded broker at nats://%[2]s. Try:

  curl -s %[1]s/v1/routes/default/messages:publish -d '{"messages":[{"text":"{\"order_id\":42}"}]}'
  curl -s %[1]s/v1/routes/default/messages:receive -d '{}'

`
