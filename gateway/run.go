package gateway

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/api"
	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/autoreplay"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/capture"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/console"
	"github.com/dlq-gateway/dlq/gateway/internal/demo"
	"github.com/dlq-gateway/dlq/gateway/internal/health"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/metrics"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/receive"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
	"github.com/dlq-gateway/dlq/gateway/internal/sender"
	"github.com/dlq-gateway/dlq/gateway/internal/signin"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/transport"
)

// drainTimeout is how long calls under way may go on after a shutdown begins.
const drainTimeout = 15 * time.Second

// Options adjust Run. The zero value is fine.
type Options struct {
	// HTTP and GRPC replace the configured addresses.
	HTTP, GRPC string
	// AllowUnauthenticated permits addresses other than loopback with no auth.
	AllowUnauthenticated bool
	// Version is what the API reports.
	Version string
	// Log is slog.Default if nil.
	Log *slog.Logger
	// Each signal on Reload reads the configuration again. A bad one changes nothing.
	Reload <-chan struct{}
	// Started is called with the base URL of the REST API and the gRPC address,
	// once they answer.
	Started func(url, grpc string)
}

// instance is a running gateway.
type instance struct {
	api.Services
	config   *Config
	links    links
	auth     *auth.Authenticator
	sessions *signin.Sessions
	// access is what auth was last given.
	access   config.Auth
	counters *metrics.Counters
	memory   *budget.Budget
	drains   *capture.Drains
	// cleanups run in reverse order.
	cleanups []func()
}

// Run serves until the context ends. It then stops taking work, finishes what it
// holds and closes the store. It needs the store to start, but no broker.
func Run(ctx context.Context, c *Config, options Options) error {
	g := &instance{config: c, Services: api.Services{
		Routes: &catalog.Current{}, Version: options.Version, Log: cmp.Or(options.Log, slog.Default()),
	}}
	defer func() {
		for _, cleanup := range slices.Backward(g.cleanups) {
			cleanup()
		}
	}()
	server, err := g.start(ctx, options)
	if err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve() }()
	url := "http://" + server.HTTPAddr()
	if c.settings.Listen.TLS != nil {
		url = "https://" + server.HTTPAddr()
	}
	g.Log.Info("serving", "http", server.HTTPAddr(), "grpc", server.GRPCAddr(), "routes", len(c.settings.Routes), "version", options.Version)
	if options.Started != nil {
		options.Started(url, server.GRPCAddr())
	}
	for {
		select {
		case <-ctx.Done():
			g.Log.Info("shutting down")
			return nil
		case err := <-served:
			return err
		case <-options.Reload:
			g.reload(ctx)
		}
	}
}

func (g *instance) onStop(cleanup func()) { g.cleanups = append(g.cleanups, cleanup) }

func (g *instance) start(ctx context.Context, options Options) (*transport.Server, error) {
	settings := g.config.settings
	var err error
	g.Store, err = store.Open(ctx, store.Options{URL: settings.Store, MinFreeDisk: settings.MinFreeDisk, Lease: settings.Lease, Log: g.Log, Keys: settings.Keys})
	if err != nil {
		return nil, err
	}
	g.onStop(func() {
		if err := g.Store.Close(); err != nil {
			g.Log.Error("closing the store failed", "error", err)
		}
	})
	if g.Store.IsCopy() {
		g.Log.Warn("every route is paused", "cause", store.CopyDetail)
	}
	for name, broker := range settings.Brokers {
		if broker.Embedded != "" {
			stop, err := g.config.startEmbedded(ctx, name)
			if err != nil {
				return nil, err
			}
			g.onStop(stop)
		}
	}
	g.counters, g.memory = metrics.NewCounters(), budget.New(settings.MemoryBudget)
	g.Senders = sender.New(sender.Options{
		Store: g.Store, Routes: g.Routes, Memory: g.memory.Sends, Lease: settings.Lease, Log: g.Log, Published: g.counters.Published,
	})
	g.Jobs = jobs.New(g.Store, g.Senders.Wake)
	g.Healthy = &healthy.Samples{}
	g.AutoReplay = autoreplay.New(g.Store, g.Jobs)
	g.Store.OnErasure(g.Healthy.Forget)
	g.Store.OnErasure(func(...int64) { payload.ForgetGroups() })
	g.Intake = intake.New(g.Store, intake.Hooks{Traffic: g.Healthy, Due: g.Senders.Wake, Failed: g.counters.Failed})
	g.drains = capture.New(g.Store, g.Intake, g.memory.Capture, g.Log)
	replicas := relay.New(g.Store, settings.Lease, g.Log)
	g.Pools = receive.New(g.Intake, g.Routes, g.memory.Leases, replicas, g.Log)
	// It stops after the server, whose last calls may wait for another replica.
	stopRelay, err := replicas.Start(ctx, g.Pools)
	if err != nil {
		return nil, err
	}
	g.onStop(stopRelay)
	g.Health = health.New(health.Options{
		Store: g.Store, Drains: g.drains, Sweep: settings.Sweep, Replicated: !strings.HasPrefix(settings.Store, "sqlite:"), Log: g.Log,
	})
	g.auth, err = auth.New(settings.Auth, g.ownerOf)
	if err != nil {
		return nil, err
	}
	g.sessions = signin.New(g.Store, g.Routes, g.auth, g.Log)

	// Binding first means that a gateway which cannot serve has taken no message.
	server, err := g.listen(ctx, options)
	if err != nil {
		return nil, err
	}
	background, stopBackground := context.WithCancel(ctx)
	var workers sync.WaitGroup
	g.onStop(func() {
		stopBackground()
		workers.Go(func() { g.drains.Apply(nil) })
		workers.Go(func() { g.Health.Apply(nil) })
		g.Pools.Close()
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		if err := server.Shutdown(draining); err != nil {
			g.Log.Warn("some calls were cut short", "error", err)
		}
		workers.Wait()
		g.links.closeExcept(nil)
	})
	if err := g.apply(ctx, g.config); err != nil {
		return nil, err
	}
	workers.Go(func() { g.Store.Attend(background) })
	workers.Go(func() { g.Senders.Run(background) })
	workers.Go(func() { g.runHousekeeping(background, settings.Lease, settings.Sweep) })
	if name := g.config.demoBroker; name != "" {
		wait, err := demo.Play(background, settings.Brokers[name].Config.URL, &g.Services)
		if wait != nil {
			workers.Go(wait)
		}
		if err != nil {
			return nil, fmt.Errorf("play the demo: %w", err)
		}
	}
	return server, nil
}

func (g *instance) listen(ctx context.Context, options Options) (*transport.Server, error) {
	tracer, stopTracing, err := startTracing(ctx, g.config.settings.Tracing, options.Version, g.Log)
	if err != nil {
		return nil, err
	}
	g.onStop(stopTracing)
	listen := g.config.settings.Listen
	listen.HTTP, listen.GRPC = cmp.Or(options.HTTP, listen.HTTP), cmp.Or(options.GRPC, listen.GRPC)
	listen.AllowUnauthenticated = listen.AllowUnauthenticated || options.AllowUnauthenticated
	return transport.Listen(transport.Options{
		Listen: listen, Auth: g.auth, SignIn: g.sessions, Memory: g.memory, Register: g.Register, Around: g.WatchSearch, MapError: g.MapError, Ready: g.Store.Ping,
		Metrics: g.counters.Handler(g.Store, g.Routes, g.Health, g.memory), Console: console.Handler(), Tracer: tracer, Log: g.Log,
	})
}

func (g *instance) ownerOf(name string) string {
	if route := g.Routes.Load().Named(name); route != nil {
		return route.Owner
	}
	return ""
}
