package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const day = 24 * time.Hour

// oneRoute ends inside the route "orders", on line 6.
const oneRoute = `brokers:
  main: {driver: nats}
routes:
  orders:
    broker: main
    source: ORDERS/billing
`

var root, _ = filepath.Abs("/etc/dlq")

func parse(text string) (*config.Config, error) {
	return config.Parse([]byte(text), "dlq.yaml", root)
}

func mustParse(t *testing.T, text string) *config.Config {
	t.Helper()
	parsed, err := parse(text)
	require.NoError(t, err)
	return parsed
}

func at(line int) config.Position {
	return config.Position{File: "dlq.yaml", Line: line}
}

func defaultRoute() *config.Route {
	return &config.Route{
		Route: drivers.Route{Name: "orders", Source: "ORDERS/billing"}, At: at(4), Broker: "main",
		ConfirmTimeout: 15 * time.Minute, IdempotencyWindow: day, MaxInFlight: 1000,
		Ordering: config.Ordering{Mode: config.OrderNone},
		Retry: config.Retry{
			Inline:  []time.Duration{100 * time.Millisecond, time.Second},
			Delayed: []time.Duration{time.Minute, 10 * time.Minute, time.Hour},
			Probe:   30 * time.Second, OutageLimit: 284 * time.Minute,
		},
		Replay:    config.Replay{Rate: 500, MaxPerLetter: 3},
		Retention: config.Retention{Closed: 7 * day},
		Capture:   config.Capture{Threshold: 256 << 10},
		Alerts:    config.Alerts{Age: time.Hour, NewGroup: time.Hour, InDoubt: true, Parked: time.Hour, Stalled: 5 * time.Minute},
	}
}

func TestSettingsThatAreLeftOutHaveTheirDefaults(t *testing.T) {
	want := &config.Config{
		Listen: config.Listen{HTTP: "127.0.0.1:8080", GRPC: "127.0.0.1:8081"},
		Store:  "sqlite:" + filepath.Join(root, "dlq-data/dlq.db"), MinFreeDisk: 256 << 20, MemoryBudget: 512 << 20,
		Lease: 10 * time.Second, Sweep: 5 * time.Second,
		Log: config.Log{Level: "info", Format: "text"}, Tracing: config.Tracing{SampleRatio: 1},
	}
	assert.Empty(t, cmp.Diff(want, mustParse(t, "routes: {}\nbrokers:\ndefaults:\n---\n"), cmpopts.EquateEmpty()))
}

func TestAnEmptyFileSaysWhatIsMissing(t *testing.T) {
	for _, text := range []string{"", "\ufeff\r\n", "# nothing yet\n", "---\n", "{}", "routes:\nbrokers:\ndefaults:\n---\n"} {
		_, err := parse(text)
		assert.ErrorContains(t, err, "dlq.yaml: the file has no settings: it needs a broker under brokers and a route under routes", "%q", text)
	}
}

func TestTopLevelKeys(t *testing.T) {
	got := mustParse(t, oneRoute+`
listen:
  http: ":80"
  grpc: "[::1]:81"
  tls: {cert: c.pem, key: k.pem, client_ca: ca.pem}
  hosts: dlq.example.com
  allow_unauthenticated: Yes
store: postgres://db/dlq
min_free_disk: 1.5 GB
memory_budget: 2GiB
lease: 2s
sweep: 100ms
log: {level: DEBUG, format: json}
tracing: {endpoint: "http://127.0.0.1:4318", sample_ratio: 0.25}
auth:
  tokens: [{name: oncall, token: "abc\n", role: Operator, routes: [orders]}]
  oidc: {issuer: "https://id.example.com", audience: dlq, grants: [{claim: groups, value: b, role: viewer, owners: b}]}
  certificates: [{subject: billing, role: consumer}]
`)
	want := &config.Config{
		Listen: config.Listen{
			HTTP: ":80", GRPC: "[::1]:81", Hosts: []string{"dlq.example.com"}, AllowUnauthenticated: true,
			TLS: &config.ServerTLS{Cert: filepath.Join(root, "c.pem"), Key: filepath.Join(root, "k.pem"), ClientCA: filepath.Join(root, "ca.pem")},
		},
		Store: "postgres://db/dlq", MinFreeDisk: 1_500_000_000, MemoryBudget: 2 << 30, Lease: 2 * time.Second, Sweep: 100 * time.Millisecond,
		Log: config.Log{Level: "debug", Format: "json"}, Tracing: config.Tracing{Endpoint: "http://127.0.0.1:4318", SampleRatio: 0.25},
		Auth: config.Auth{
			Session: 12 * time.Hour,
			Tokens:  []config.Token{{Name: "oncall", Token: "abc", Grant: config.Grant{Role: "operator", Routes: []string{"orders"}}}},
			OIDC: &config.OIDC{Issuer: "https://id.example.com", Audience: "dlq", NameClaim: "sub", Grants: []config.ClaimGrant{
				{Claim: "groups", Value: "b", Grant: config.Grant{Role: "viewer", Owners: []string{"b"}}},
			}},
			Certificates: []config.Certificate{{Subject: "billing", Grant: config.Grant{Role: "consumer"}}},
		},
	}
	assert.Empty(t, cmp.Diff(want, got, cmpopts.IgnoreFields(config.Config{}, "Brokers", "Routes")))
}

func TestRouteKeys(t *testing.T) {
	type route = config.Route
	expression := func(source string) config.Expression { return config.Expression{At: at(7), Source: source} }
	for text, change := range map[string]func(*route){
		"":                         func(*route) {},
		"dead_letters: DLQ":        func(r *route) { r.DeadLetters = "DLQ" },
		"replay_to: a.b":           func(r *route) { r.ReplayTo = "a.b" },
		"owner: 007":               func(r *route) { r.Owner = "007" },
		"confirm_timeout: 1d12h":   func(r *route) { r.ConfirmTimeout = 36 * time.Hour },
		"idempotency_window: 2w":   func(r *route) { r.IdempotencyWindow = 14 * day },
		"catch_all: true":          func(r *route) { r.CatchAll = true },
		"fan_out: allow":           func(r *route) { r.AllowFanOut = true },
		"max_in_flight: 10_000":    func(r *route) { r.MaxInFlight = 10000 },
		"idempotency_key: a.b":     func(r *route) { r.IdempotencyKey = expression("a.b") },
		"redact: headers.x":        func(r *route) { r.Redact = []string{"headers.x"} },
		"replay: {rate: 30/m}":     func(r *route) { r.Replay.Rate, r.Replay.OwnRate = 0.5, true },
		"retention: {dead: 90d}":   func(r *route) { r.Retention.Dead, r.Retention.Warn = 90*day, 3*day },
		"capture: {payload: none}": func(r *route) { r.Capture.OmitPayload = true },
		"ordering: {mode: Supersede, key: k}": func(r *route) {
			r.Ordering = config.Ordering{Mode: config.OrderSupersede, Key: expression("k")}
		},
		"rules: [{when: a, reason: missing-entity}, {when: b, reason: REASON_TIMEOUT}]": func(r *route) {
			r.Rules = []config.Rule{{When: expression("a"), Reason: dlqv1.Reason_REASON_MISSING_ENTITY}, {When: expression("b"), Reason: dlqv1.Reason_REASON_TIMEOUT}}
		},
		"retry: {inline: [], delayed: [2s, 1.5m], captured: true}": func(r *route) {
			r.Retry = config.Retry{Delayed: []time.Duration{2 * time.Second, 90 * time.Second}, Captured: true, Probe: 2 * time.Second, OutageLimit: 368 * time.Second}
		},
		"retry: {probe: 5m, outage_limit: off}": func(r *route) { r.Retry.Probe, r.Retry.OutageLimit = 5*time.Minute, 0 },
		"replay: {rate: unlimited, max_per_letter: 9, in_doubt: resend}": func(r *route) {
			r.Replay = config.Replay{OwnRate: true, MaxPerLetter: 9, ResendInDoubt: true}
		},
		"retention: {dead: 30d, closed: forever, reasons: {expired: 10h, Rejected: forever}}": func(r *route) {
			r.Retention = config.Retention{Dead: 30 * day, Warn: time.Hour, Reasons: map[dlqv1.Reason]time.Duration{
				dlqv1.Reason_REASON_EXPIRED: 10 * time.Hour, dlqv1.Reason_REASON_REJECTED: 0,
			}}
		},
		"capture: {paused: true, max_bytes: 10GiB, max_letters: 5, bucket: 's3://b', threshold: 0}": func(r *route) {
			r.Capture = config.Capture{Paused: true, MaxBytes: 10 << 30, MaxLetters: 5, Bucket: "s3://b"}
		},
		"capture: {payload: full, bucket: 's3://b'}": func(*route) {},
		"capture: {payload: pointer, bucket: /big bodies}": func(r *route) {
			r.Capture.Bucket = "file:///big%20bodies?create_dir=true&no_tmp_dir=true"
		},
		"alerts: {depth: 100, age: 5m, rate: 100/5m, new_group: true, in_doubt: off, parked: off, stalled: 1m}": func(r *route) {
			r.Alerts = config.Alerts{Depth: 100, Age: 5 * time.Minute, RateCount: 100, RateWindow: 5 * time.Minute, NewGroup: time.Hour, Stalled: time.Minute}
		},
		"alerts: {new_group: off, age: off}": func(r *route) { r.Alerts.NewGroup, r.Alerts.Age = 0, 0 },
		"alerts: {new_group: 5m, webhook: ['http://a', {url: 'https://b', secret: s, format: slack}]}": func(r *route) {
			r.Alerts.NewGroup = 5 * time.Minute
			r.Alerts.Webhooks = []config.Webhook{{URL: "http://a"}, {URL: "https://b", Secret: "s", Format: config.FormatSlack}}
		},
		"schema: {registry: {url: 'http://r', username: u, password: p, tls: {ca: ca.pem}}}": func(r *route) {
			r.Schema = &config.Schema{At: at(7), Registry: &config.Registry{
				URL: "http://r", Username: "u", Password: "p", TLS: &drivers.TLS{CA: filepath.Join(root, "ca.pem")},
			}}
		},
		"schema: {version: v, default_version: 1, versions: {1: {avro: a}, 2: {proto: p, message: M, import_paths: i}}}": func(r *route) {
			r.Schema = &config.Schema{At: at(7), Version: expression("v"), DefaultVersion: "1", Versions: map[string]*config.Schema{
				"1": {At: at(7), Avro: filepath.Join(root, "a")},
				"2": {At: at(7), Proto: filepath.Join(root, "p"), Message: "M", ImportPaths: []string{filepath.Join(root, "i")}},
			}}
		},
	} {
		t.Run(text, func(t *testing.T) {
			want := defaultRoute()
			change(want)
			clean := oneRoute + "    " + text + "\n"
			for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")} {
				assert.Empty(t, cmp.Diff(want, mustParse(t, saved).Routes["orders"]))
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"    retyr: {}":                                            `7: routes.orders.retyr: unknown key; did you mean "retry"?`,
		"    replay: {zzzzzz: 1}":                                  "7: routes.orders.replay.zzzzzz: unknown key; expected one of: in_doubt, max_per_letter, rate",
		"    runbook: 'javascript:x'":                              "7: routes.orders.runbook: must be an http:// or https:// URL",
		"    alerts: {webhook: {format: pagerduty}}":               "7: routes.orders.alerts.webhook: needs routing_key",
		"    alerts: {webhook: {url: 'http://a', routing_key: k}}": "7: routes.orders.alerts.webhook.routing_key: needs format: pagerduty",
		"public_url: 'https://a/#/'":                               "7: public_url: must have no password, query or fragment",
		"    source: again":                                        "7: routes.orders.source: already set on line 6",
		"    owner:":                                               "7: routes.orders.owner: has no value",
		"    owner: [a]":                                           "7: routes.orders.owner: must be a single value",
		"    retry: 3":                                             "7: routes.orders.retry: must be a mapping",
		"    schema: order.json":                                   "7: routes.orders.schema: must be a mapping, with keys from: avro, ",
		"# caf\xe9 au lait":                                        "7: not valid YAML: this line is not UTF-8 text",
		"\u00a0\u00a0owner: a":                                     "7: this line is indented with no-break spaces",
		"    confirms: maybe":                                      "7: routes.orders.confirms: must be true or false",
		"    policy: strict":                                       `7: routes.orders.policy: there is no policy "strict"`,
		"    retention: {dead: 30}":                                "7: routes.orders.retention.dead: must be a duration",
		"    retention: {dead: 6M}":                                "7: routes.orders.retention.dead: must be a duration",
		"    retention: {dead: 0}":                                 `7: routes.orders.retention.dead: must be more than zero, or "forever"`,
		"    retry: {delayed: [1m, -1s]}":                          "7: routes.orders.retry.delayed[1]: must be a duration",
		"    replay: {rate: NaN}":                                  "7: routes.orders.replay.rate: must be a rate",
		"    alerts: {rate: 10}":                                   "7: routes.orders.alerts.rate: must be a whole number of failures and a period",
		"    capture: {max_bytes: '1,5GB'}":                        "7: routes.orders.capture.max_bytes: must be a size",
		"    redact: [card.number]":                                "7: routes.orders.redact[0]: must name a field",
		"    rules: [{when: a}]":                                   "7: routes.orders.rules[0]: needs reason",
		"    rules: [{when: a, reason: timout}]":                   `7: routes.orders.rules[0].reason: unknown reason; did you mean "TIMEOUT"?`,
		"    schema: {json: a, avro: b}":                           "7: routes.orders.schema: needs exactly one of",
		"    schema: {proto: a}":                                   "7: routes.orders.schema.proto: needs message",
		"    ordering: {mode: hold}":                               "4: routes.orders: ordering.mode: hold needs confirms",
		"    capture: {payload: pointer}":                          "4: routes.orders: capture.payload: pointer needs capture.bucket",
		"    retry: {captured: true, delayed: []}":                 "4: routes.orders: retry.captured needs",
		"    owner: ${DLQ_TEST_UNSET}":                             "7: routes.orders.owner: the environment variable DLQ_TEST_UNSET is not set",
		"    owner: ${oops":                                        "7: routes.orders.owner: write a variable as",
		"  b: {broker: mian, source: s}":                           `7: routes.b.broker: there is no broker "mian"; did you mean "main"?`,
		"  b: {source: s}":                                         "7: routes.b: needs broker",
		"  b: {broker: main}":                                      "7: routes.b: needs source",
		"  Big: {broker: main, source: s}":                         "7: routes.Big: a route's name",
		"policies: {unused: {max_in_flight: 0}}":                   "7: policies.unused.max_in_flight: must be a whole number",
		"defaults: {policy: p}":                                    "7: defaults.policy: only a route can name a policy",
		"store: mysql://db":                                        "7: store: must be sqlite:PATH or a postgres:// URL",
		"store: 'sqlite::memory:'":                                 "7: store: sqlite: needs the path of a file",
		"listen: {http: 8080}":                                     "7: listen.http: must be a host and a port",
		"listen: {tls: {cert: c}}":                                 "7: listen.tls: needs key",
		"tracing: {sample_ratio: 2}":                               "7: tracing.sample_ratio: must be a number from 0 to 1",
		"include: [missing/*.yaml]":                                "7: include[0]: ",
		"auth: {tokens: [{name: a, token: t}]}":                    "7: auth.tokens[0]: needs role",
		"---\nlease: 1s":                                           "7: a second YAML document",
		"lease: 1s\n\tsweep: 1s":                                   "7: not valid YAML",
		"auth: {certificates: [{subject: s, role: viewer}]}":       "7: auth.certificates: needs listen.tls.client_ca",

		"    retention: {reasons: {timeout: 1d, TIMEOUT: 2d}}":                       "7: routes.orders.retention.reasons.TIMEOUT: already set",
		"auth: {tokens: [{name: a, token: t, role: admin, routes: []}]}":             "7: auth.tokens[0].routes: is empty",
		"auth: {tokens: [{name: a, token: t, role: admin, routes: order}]}":          `7: auth.tokens[0].routes: there is no route "order"`,
		"auth: {tokens: [&a {name: a, token: t, role: admin}, *a]}":                  "7: auth.tokens[1].token: is the same as the token on line 7",
		"    confirms: on\n    ordering: {mode: hold}\n    capture: {payload: none}": "4: routes.orders: ordering.mode: hold cannot go with",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := parse(oneRoute + text + "\n")
			require.ErrorContains(t, err, "dlq.yaml:"+want)
			assert.NotContains(t, err.Error(), "\n", "one mistake makes one message")
		})
	}
}

func TestAllMistakesAreReportedOnceAndInOrder(t *testing.T) {
	_, err := parse(`routes:
  a: {source: s, confirms: 2}
  b: {source: s}
lease: soon
defaults: {broker: gone}
`)
	require.Error(t, err)
	lines := strings.Split(err.Error(), "\n")
	require.Len(t, lines, 3)
	for i, line := range []int{2, 4, 5} {
		assert.True(t, strings.HasPrefix(lines[i], at(line).String()+": "), lines[i])
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for _, text := range []string{
		"store: mysql://u:hunter2@db",
		"store: *hunter2",
		"lease: ${SECRET}",
		"defaults: {broker: '${SECRET}'}",
		"defaults: {alerts: {webhook: 'http://%/hunter2'}}",
		"auth: {tokens: [hunter2]}",
		"auth: {tokens: [{name: a, token:hunter2, role: admin}]}",
		"auth: {tokens: [{name: a, token: 'hunter2 x', role: admin}]}",
	} {
		_, err := parse(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestVariables(t *testing.T) {
	t.Setenv("TEAM", "a: b, #c ${TEAM}")
	t.Setenv("BLANK", "")
	for text, want := range map[string]string{
		"${TEAM}":                    "a: b, #c ${TEAM}",
		"x${BLANK}y":                 "xy",
		"${BLANK:-z}":                "z",
		"${DLQ_TEST_UNSET:-h://p:1}": "h://p:1",
		"$${TEAM} $TEAM $$":          "${TEAM} $TEAM $$",
	} {
		assert.Equal(t, want, mustParse(t, oneRoute+"    owner: "+text).Routes["orders"].Owner)
	}
}

func TestLayers(t *testing.T) {
	routes := mustParse(t, `
brokers: {main: {driver: nats}}
defaults: {broker: main, owner: platform, redact: [payload.a], schema: {json: s}, retention: {reasons: {expired: 1d}}}
policies:
  slow: {owner: slow, replay: {rate: 1, max_per_letter: 1}, retry: {delayed: [1s, 2s]}}
  fast: {replay: {rate: 9}, redact: [payload.b], schema: {avro: s}}
routes:
  layered: {source: s, retry: {delayed: [5s]}, policy: [slow, fast], retention: {reasons: {timeout: 2d}}}
  plain: &plain {source: s, schema: none}
  merged: {source: t, <<: *plain}
`).Routes
	layered, plain := routes["layered"], routes["plain"]
	assert.Equal(t, "slow", layered.Owner)
	assert.Equal(t, config.Replay{Rate: 9, OwnRate: true, MaxPerLetter: 1}, layered.Replay)
	assert.Equal(t, []time.Duration{5 * time.Second}, layered.Retry.Delayed)
	assert.Equal(t, []string{"payload.a", "payload.b"}, layered.Redact)
	assert.Empty(t, layered.Schema.JSON)
	assert.Len(t, layered.Retention.Reasons, 2)
	assert.Equal(t, "platform", plain.Owner)
	assert.Len(t, plain.Retention.Reasons, 1)
	assert.Nil(t, routes["merged"].Schema)
	assert.Equal(t, "t", routes["merged"].Source)
}

func TestInclude(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "conf[1]")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "teams"), 0o755))
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	main := write("dlq.yaml", oneRoute+"include: ['*.yaml', teams/*.yaml, teams/a.yaml, teams/*.yml]\npolicies: {p: {schema: {json: p.json}}}\n")
	write("teams/a.yaml", "routes:\n  own: {broker: main, source: s, schema: {json: a.json}}\n  shared: {broker: main, source: s, policy: p}\n")
	loaded, err := config.Load(main)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "teams", "a.json"), loaded.Routes["own"].Schema.JSON)
	assert.Equal(t, filepath.Join(dir, "p.json"), loaded.Routes["shared"].Schema.JSON)

	other := write("teams/b.yaml", "routes:\n  orders: {}\nauth: {}\n")
	_, err = config.Load(main)
	require.ErrorContains(t, err, other+":2: routes.orders: already defined at "+main+":4")
	require.ErrorContains(t, err, other+":3: auth: unknown key")

	_, err = config.Load(filepath.Join(dir, "absent.yaml"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for text, want := range map[string]string{
		bomb:                         "expands to more than",
		"routes: &r {a: *r}":         "nests deeper",
		strings.Repeat("#", 8<<20+1): "larger than 8 MiB",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want)
	}
}

func TestDriverOptions(t *testing.T) {
	type options struct {
		Password string        `yaml:"password"`
		Prefetch int           `yaml:"prefetch"`
		Wait     time.Duration `yaml:"wait"`
		Scopes   []string      `yaml:"scopes"`
		Fast     bool          `yaml:"fast"`
		TLS      *drivers.TLS  `yaml:"tls"`
	}
	t.Setenv("PREFETCH", "7")
	brokers := mustParse(t, `brokers:
  good: {driver: x, url: u, password: 0123, prefetch: "${PREFETCH}", wait: 1d, scopes: [a], fast: true, tls: {ca: ca.pem}}
  bad:
    driver: x
    prefetch: hunter2
    tls: {cerd: c}
    uri: u
`).Brokers
	var got options
	require.NoError(t, brokers["good"].Config.DecodeOptions(&got))
	assert.Equal(t, options{"0123", 7, day, []string{"a"}, true, &drivers.TLS{CA: "ca.pem"}}, got)
	for range 2 {
		require.EqualError(t, brokers["bad"].Config.DecodeOptions(&got), `dlq.yaml:5: brokers.bad.prefetch: must be a value of type int
dlq.yaml:6: brokers.bad.tls.cerd: unknown key; did you mean "cert"?
dlq.yaml:7: brokers.bad.uri: unknown key; did you mean "url"?`)
	}
}

func TestFingerprintFollowsSettingsNotLayout(t *testing.T) {
	fingerprint := func(entry string) string { return mustParse(t, "brokers:\n  b: "+entry).Brokers["b"].Fingerprint }
	t.Setenv("PASSWORD", "one")
	first := fingerprint(`{driver: x, sasl: {password: "${PASSWORD}"}}`)
	assert.Equal(t, first, fingerprint("\n    sasl: {password: one}\n    driver: 'x'"))
	t.Setenv("PASSWORD", "two")
	assert.NotEqual(t, first, fingerprint(`{driver: x, sasl: {password: "${PASSWORD}"}}`))
}

func TestEmbeddedBroker(t *testing.T) {
	broker := mustParse(t, "brokers: {b: {driver: NATS, embedded: data}}").Brokers["b"]
	assert.Equal(t, filepath.Join(root, "data"), broker.Embedded)
	assert.Equal(t, "nats://127.0.0.1:4222", broker.Config.URL)
	_, err := parse("brokers: {b: {driver: sqs, embedded: data}}")
	require.ErrorContains(t, err, "only the nats driver can be embedded")
}

func TestTheManualsExampleLoads(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/configuration.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	assert.Equal(t, config.OrderHold, mustParse(t, example).Routes["orders"].Ordering.Mode)
}
