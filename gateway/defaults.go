package gateway

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

//go:embed builtin
var builtin embed.FS

// builtinBroker is the broker that the built-in routes name.
const builtinBroker = "embedded"

// Defaults place what the gateway runs when it has no configuration file.
type Defaults struct {
	// DataDir holds the store and the embedded broker's streams. The default is "dlq-data".
	DataDir string
	// NATSAddr is where the embedded broker listens. The default is "127.0.0.1:4222".
	NATSAddr string
}

// Default returns the configuration for running with no file: SQLite, an embedded
// NATS server, and a route "default" with its own stream and a sample schema.
func Default(defaults Defaults, available []drivers.Driver) (*Config, error) {
	c, err := loadBuiltin("default.yaml", defaults, available)
	if err != nil {
		return nil, err
	}
	c.defaultBroker = builtinBroker
	c.reload = func() (*Config, error) { return Default(defaults, available) }
	return c, nil
}

// WithDemo returns the configuration with the demo's routes, on the embedded
// broker. Run plays an incident on each before it starts serving.
func (c *Config) WithDemo(defaults Defaults) (*Config, error) {
	extra, err := loadBuiltin("demo.yaml", defaults, c.drivers)
	if err != nil {
		return nil, err
	}
	if _, taken := c.settings.Brokers[builtinBroker]; taken && c.defaultBroker == "" {
		return nil, fmt.Errorf("the demo needs the name of broker %q for itself", builtinBroker)
	}
	for _, name := range extra.Routes() {
		if c.settings.Routes[name] != nil {
			return nil, fmt.Errorf("the demo needs the name of route %q for itself", name)
		}
	}
	both, settings := *c, *c.settings
	both.settings, both.demoBroker = &settings, builtinBroker
	settings.Brokers, settings.Routes = merged(c.settings.Brokers, extra.settings.Brokers), merged(c.settings.Routes, extra.settings.Routes)
	both.inspectors = merged(c.inspectors, extra.inspectors)
	both.reload = func() (*Config, error) {
		fresh, err := c.reload()
		if err != nil {
			return nil, err
		}
		return fresh.WithDemo(defaults)
	}
	return &both, nil
}

func merged[V any](a, b map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// loadBuiltin compiles a built-in file in a temporary folder, as schemas are read from disk.
func loadBuiltin(name string, defaults Defaults, available []drivers.Driver) (_ *Config, err error) {
	data, err := filepath.Abs(cmp.Or(defaults.DataDir, "dlq-data"))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "dlq")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	routes, err := builtin.ReadFile("builtin/" + name)
	if err = errors.Join(err, os.CopyFS(dir, builtin)); err != nil {
		return nil, err
	}
	url := "nats://" + cmp.Or(strings.TrimPrefix(defaults.NATSAddr, "nats://"), "127.0.0.1:4222")
	text := fmt.Sprintf("brokers: {%s: {driver: nats, url: %q}}\n%s", builtinBroker, url, routes)
	settings, err := config.Parse([]byte(text), name, filepath.Join(dir, "builtin"))
	if err != nil {
		return nil, err
	}
	broker := settings.Brokers[builtinBroker]
	broker.Embedded, broker.Fingerprint = filepath.Join(data, "nats"), url
	settings.Brokers[builtinBroker], settings.Store = broker, "sqlite:"+filepath.Join(data, "dlq.db")
	return compile(settings, available)
}
