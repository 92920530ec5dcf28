// Package gateway runs DLQ Gateway: Load a configuration, then Run it. It names no
// driver itself, so a program can offer drivers of its own beside the built-in ones.
package gateway

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
)

// Config is a configuration that has been checked, with its schemas and rules compiled.
type Config struct {
	settings   *config.Config
	inspectors map[string]*payload.Inspector
	drivers    []drivers.Driver
	// defaultBroker and demoBroker name the embedded brokers to set up, if any.
	defaultBroker, demoBroker string
	// reload reads the same sources again.
	reload func() (*Config, error)
}

// Load reads a configuration file and everything that it names. It uses no
// network. Its error lists each problem with its file and line.
func Load(path string, available []drivers.Driver) (*Config, error) {
	settings, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	c, err := compile(settings, available)
	if err != nil {
		return nil, err
	}
	c.reload = func() (*Config, error) { return Load(path, available) }
	return c, nil
}

func compile(settings *config.Config, available []drivers.Driver) (*Config, error) {
	c := &Config{settings: settings, inspectors: map[string]*payload.Inspector{}, drivers: available}
	var problems []error
	for _, name := range c.Routes() {
		route := settings.Routes[name]
		own := slices.DeleteFunc(slices.Clone(available), func(d drivers.Driver) bool { return d.Name != settings.Brokers[route.Broker].Driver })
		inspector, err := payload.Compile(route, own...)
		c.inspectors[name], problems = inspector, append(problems, err)
	}
	links, err := c.openBrokers(nil)
	if err == nil {
		_, err = c.bindRoutes(links)
		links.closeExcept(nil)
	}
	return c, errors.Join(append(problems, err)...)
}

// Routes returns the names of the routes, sorted.
func (c *Config) Routes() []string { return slices.Sorted(maps.Keys(c.settings.Routes)) }

// Brokers returns the names of the brokers, sorted.
func (c *Config) Brokers() []string { return slices.Sorted(maps.Keys(c.settings.Brokers)) }

// MemoryBudget returns the most bytes of messages that Run holds at once.
func (c *Config) MemoryBudget() int64 { return c.settings.MemoryBudget }

// Logger returns a logger with the configured level and format.
func (c *Config) Logger(out io.Writer) *slog.Logger {
	var level slog.Level
	// The level was checked when it was read.
	_ = level.UnmarshalText([]byte(c.settings.Log.Level))
	if c.settings.Log.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level}))
}

// links are open brokers by name.
type links map[string]link

type link struct {
	drivers.Broker
	fingerprint string
}

// openBrokers opens every broker, except those that it can take unchanged from current.
func (c *Config) openBrokers(current links) (links, error) {
	opened := links{}
	var problems []error
	for _, name := range c.Brokers() {
		settings := c.settings.Brokers[name]
		if kept, ok := current[name]; ok && kept.fingerprint == settings.Fingerprint {
			opened[name] = kept
		} else if broker, err := c.openBroker(name); err != nil {
			problems = append(problems, err)
		} else {
			opened[name] = link{broker, settings.Fingerprint}
		}
	}
	if len(problems) > 0 {
		opened.closeExcept(current)
		return nil, errors.Join(problems...)
	}
	return opened, nil
}

func (c *Config) openBroker(name string) (drivers.Broker, error) {
	settings, ok := c.settings.Brokers[name]
	if !ok {
		return nil, fmt.Errorf("there is no broker %q; the configuration has: %s", name, strings.Join(c.Brokers(), ", "))
	}
	var known []string
	for _, driver := range c.drivers {
		known = append(known, driver.Name)
		if driver.Name != settings.Driver {
			continue
		}
		broker, err := driver.Open(settings.Config)
		if err != nil {
			return nil, fmt.Errorf("%s: brokers.%s: %w", settings.At, name, err)
		}
		return broker, nil
	}
	return nil, fmt.Errorf("%s: brokers.%s: unknown driver %q; the drivers are %s", settings.At, name, settings.Driver, strings.Join(known, ", "))
}

func (l links) closeExcept(kept links) {
	for name, own := range l {
		if kept[name].Broker != own.Broker {
			// Everything that was acknowledged or published has been confirmed by now.
			_ = own.Close()
		}
	}
}

// bindRoutes joins each route to its broker.
func (c *Config) bindRoutes(opened links) ([]*catalog.Route, error) {
	var routes []*catalog.Route
	var problems []error
	catchAll := map[[2]string]string{}
	for _, name := range c.Routes() {
		settings := c.settings.Routes[name]
		route := &catalog.Route{
			Route: settings, Inspector: c.inspectors[name], Driver: c.settings.Brokers[settings.Broker].Driver, Link: opened[settings.Broker].Broker,
		}
		var err error
		route.Queue, err = route.Link.DeadLetterQueue(settings.Route)
		if queue := [2]string{settings.Broker, route.Queue}; err == nil && settings.CatchAll && route.Queue != "" {
			if other := catchAll[queue]; other != "" {
				err = fmt.Errorf("route %s is already the catch_all of this dead-letter queue", other)
			}
			catchAll[queue] = name
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: routes.%s: %w", settings.At, name, err))
		}
		routes = append(routes, route)
	}
	return routes, errors.Join(problems...)
}
