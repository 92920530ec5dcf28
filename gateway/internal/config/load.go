package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Load reads the file at path and the files that it includes. The error has a
// line for each problem, in the form "file:line: key: what is wrong".
func Load(path string) (*Config, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return Parse(data, path, filepath.Dir(path))
}

// Parse is Load for a file already read. Errors call the file name, and its
// relative paths start from dir.
func Parse(data []byte, name, dir string) (*Config, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	main := &source{name: name, dir: dir, problems: &problems{}}
	root := main.parse(data)
	// A file that a failed deployment left empty would otherwise remove every route, and all access control.
	if root.isEmpty() && len(main.problems.found) == 0 {
		return nil, fmt.Errorf("%s: the file has no settings: it needs a broker under brokers and a route under routes; see docs/configuration.md", name)
	}
	config := &Config{
		Listen:       Listen{HTTP: "127.0.0.1:8080", GRPC: "127.0.0.1:8081"},
		Store:        sqlitePrefix + main.resolve("dlq-data/dlq.db"),
		MinFreeDisk:  256 << 20,
		MemoryBudget: 512 << 20,
		Lease:        10 * time.Second,
		Sweep:        5 * time.Second,
		Brokers:      map[string]Broker{},
		Routes:       map[string]*Route{},
		Log:          Log{Level: "info", Format: "text"},
		Tracing:      Tracing{SampleRatio: 1},
	}
	l := &loader{
		brokers: definitions{}, routes: definitions{}, policies: definitions{}, frameworks: definitions{},
		defaults: &value{source: main}, auth: &value{source: main},
		read: map[string]bool{filepath.Join(dir, filepath.Base(name)): true},
	}
	root.read(l.rootKeys(config))

	for name, entry := range l.brokers {
		config.Brokers[name] = readBroker(entry)
	}
	// Shared settings are checked even if no route uses them.
	defaults := l.newDraft()
	defaults.inherit(l.defaults)
	config.DefaultWebhooks = defaults.Alerts.Webhooks
	for _, policy := range l.policies {
		l.newDraft().inherit(policy)
	}
	known := readFrameworks(l.frameworks)
	for name, entry := range l.routes {
		config.Routes[name] = l.readRoute(entry)
		config.Routes[name].Frameworks = known
	}
	config.Auth = l.readAuth(config.Listen)
	l.checkApprovals(config)
	if err := main.problems.err(); err != nil {
		return nil, err
	}
	return config, nil
}

// readFile reads just enough to tell that a file is over the limit.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}

// loader gathers the sections that refer to each other, from every file, before
// any of them is read.
type loader struct {
	brokers, routes, policies, frameworks definitions
	defaults, auth                        *value
	// read holds the files already taken in, since patterns can overlap.
	read map[string]bool
}

// definitions are the entries of a section, by name.
type definitions map[string]*value

func (d definitions) add(section *value) {
	for _, entry := range section.entries() {
		if first, ok := d[entry.key]; ok {
			entry.fail("already defined at %s", first.at())
			continue
		}
		d[entry.key] = entry
	}
}

func (l *loader) rootKeys(c *Config) keys {
	return keys{
		"listen": section(keys{
			"http":                  set(&c.Listen.HTTP, (*value).address),
			"grpc":                  set(&c.Listen.GRPC, (*value).address),
			"tls":                   set(&c.Listen.TLS, readServerTLS),
			"hosts":                 set(&c.Listen.Hosts, listOf((*value).text)),
			"allow_unauthenticated": set(&c.Listen.AllowUnauthenticated, (*value).boolean),
		}),
		"public_url":    set(&c.PublicURL, readPublicURL),
		"store":         set(&c.Store, readStore),
		"min_free_disk": set(&c.MinFreeDisk, (*value).size),
		"memory_budget": set(&c.MemoryBudget, readMemoryBudget),
		"lease":         set(&c.Lease, (*value).duration),
		"sweep":         set(&c.Sweep, (*value).duration),
		"encryption":    set(&c.Keys, readEncryption),
		"log": section(keys{
			"level":  set(&c.Log.Level, oneOf("debug", "info", "warn", "error")),
			"format": set(&c.Log.Format, oneOf("text", "json")),
		}),
		"tracing": section(keys{
			"endpoint":     set(&c.Tracing.Endpoint, zeroFor("off", (*value).webURL)),
			"sample_ratio": set(&c.Tracing.SampleRatio, (*value).ratio),
		}),
		"brokers":    l.brokers.add,
		"routes":     l.routes.add,
		"policies":   l.policies.add,
		"frameworks": l.frameworks.add,
		"defaults":   func(v *value) { l.defaults = v },
		"auth":       func(v *value) { l.auth = v },
		"include": func(v *value) {
			for _, pattern := range v.items() {
				l.include(pattern)
			}
		},
	}
}

var wildcard = regexp.MustCompile(`[*?[]`)

func (l *loader) include(pattern *value) {
	from, text := pattern.source, pattern.text()
	if pattern.broken {
		return
	}
	// A wildcard may match nothing, but a misspelt folder must not drop its routes.
	fixed := text
	if first := wildcard.FindStringIndex(text); first != nil {
		fixed = filepath.Dir(text[:first[0]] + "*")
	}
	if _, err := os.Stat(from.resolve(fixed)); err != nil {
		pattern.fail("%v", err)
		return
	}
	if !filepath.IsAbs(text) {
		text = filepath.Join(wildcard.ReplaceAllString(from.dir, "[$0]"), text)
	}
	paths, err := filepath.Glob(text)
	if err != nil {
		pattern.fail("%v", err)
	}
	for _, path := range paths {
		if l.read[path] {
			continue
		}
		l.read[path] = true
		data, err := readFile(path)
		if err != nil {
			pattern.fail("%v", err)
			continue
		}
		file := &source{name: path, dir: filepath.Dir(path), problems: from.problems}
		if relative, err := filepath.Rel(from.dir, path); err == nil {
			file.name = filepath.Join(filepath.Dir(from.name), relative)
		}
		file.parse(data).read(keys{"brokers": l.brokers.add, "routes": l.routes.add, "policies": l.policies.add, "frameworks": l.frameworks.add})
	}
}

const sqlitePrefix = "sqlite:"

func readStore(v *value) string {
	text := v.text()
	if path, ok := strings.CutPrefix(text, sqlitePrefix); ok {
		path = strings.TrimPrefix(path, "//")
		if path == "" || path == ":memory:" {
			v.fail("sqlite: needs the path of a file")
		}
		return sqlitePrefix + v.source.resolve(path)
	}
	if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		v.fail("must be sqlite:PATH or a postgres:// URL")
	}
	return text
}

func readServerTLS(v *value) *ServerTLS {
	tls := &ServerTLS{}
	v.read(keys{
		"cert":      set(&tls.Cert, (*value).file),
		"key":       set(&tls.Key, (*value).file),
		"client_ca": set(&tls.ClientCA, (*value).file),
	})
	v.require("cert", "key")
	return tls
}

// minMemoryBudget leaves each share of the budget room for a batch of messages.
const minMemoryBudget = 64 << 20

func readMemoryBudget(v *value) int64 {
	bytes := v.size()
	if bytes < minMemoryBudget {
		v.fail("must be at least 64MiB")
	}
	return bytes
}
