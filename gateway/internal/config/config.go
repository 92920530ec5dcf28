// Package config reads and checks the gateway's configuration files. It knows
// nothing of drivers, and leaves schemas and expressions to be compiled elsewhere.
package config

import (
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/autorule"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// Config is a checked configuration with every default applied and every path
// made absolute.
type Config struct {
	Listen Listen
	// PublicURL is where people reach the console, with no slash at the end. It can be empty.
	PublicURL string
	// Store is "sqlite:" and a path, or a PostgreSQL URL.
	Store string
	// MinFreeDisk is the free space, in bytes, below which a SQLite store stops intake.
	MinFreeDisk int64
	// MemoryBudget bounds the bytes of messages that the process holds.
	MemoryBudget int64
	// Lease is how long a silent replica keeps its work.
	Lease time.Duration
	// Sweep is the interval between runs of retention and of alert evaluation.
	Sweep   time.Duration
	Brokers map[string]Broker
	Routes  map[string]*Route
	// DefaultWebhooks are those under `defaults`, which also serve removed routes.
	DefaultWebhooks []Webhook
	Auth            Auth
	Log             Log
	Tracing         Tracing
	// Keys encrypt the store. The first is for new data.
	Keys seal.Ring
}

// Position is a place in a configuration or schema file.
type Position struct {
	File string
	Line int
}

// Listen says where and how the API is served.
type Listen struct {
	HTTP, GRPC string
	// TLS applies to both listeners. Nil serves in the clear.
	TLS *ServerTLS
	// AllowUnauthenticated permits an address other than loopback with no auth.
	AllowUnauthenticated bool
	// Hosts are Host header values to accept, besides loopback, with no auth.
	Hosts []string
}

// ServerTLS names PEM files. With ClientCA, every client needs a certificate.
type ServerTLS struct {
	Cert, Key, ClientCA string
}

// Broker is one entry of `brokers`.
type Broker struct {
	At     Position
	Driver string
	Config drivers.Config
	// Fingerprint differs between two entries if any of their settings does.
	Fingerprint string
	// Embedded, if set, is the data folder of a NATS server that the gateway runs
	// itself, listening at Config.URL.
	Embedded string
}

// Route is one entry of `routes`, merged over its policies and the defaults.
type Route struct {
	drivers.Route
	At     Position
	Broker string
	Owner  string
	// Runbook is a link to the owner's instructions. It can be empty.
	Runbook  string
	Confirms bool
	// ConfirmTimeout is how long a sent letter waits for its completion.
	ConfirmTimeout time.Duration
	// CatchAll takes the letters of a shared queue that no route claims.
	CatchAll bool
	// AllowFanOut lets the ladder send where other consumers also listen.
	AllowFanOut bool
	// Schema is nil on a route that has none.
	Schema *Schema
	Rules  []Rule
	// GroupBy has an empty source when letters group by the way they failed.
	GroupBy Expression
	// IdempotencyKey has an empty source when the message id serves.
	IdempotencyKey    Expression
	IdempotencyWindow time.Duration
	Ordering          Ordering
	Retry             Retry
	Replay            Replay
	Approval          Approval
	Retention         Retention
	Capture           Capture
	// AutoReplay has the rules that start replays by themselves.
	AutoReplay []autorule.Rule
	// MaxInFlight bounds the deliveries that one replica holds for Receive.
	MaxInFlight int
	// Redact lists fields to hide, such as payload.card.number or headers.token.
	Redact []string
	// Unwrap lists the envelopes to open beside the default ones, or is just "none".
	Unwrap []string
	Alerts Alerts
	// Frameworks is the same for every route. It is nil if none is declared.
	Frameworks *frameworks.Set
}

// Expression is CEL source with its place.
type Expression struct {
	At     Position
	Source string
}

// Rule gives a reason to the failures that match it.
type Rule struct {
	When   Expression
	Reason dlqv1.Reason
}

// Schema is one schema, a registry, or several schemas chosen by version.
type Schema struct {
	At Position
	// JSON, Proto and Avro are paths. Proto is a .proto file or a descriptor set.
	JSON, Proto, Avro string
	// Message is the full name of the Protobuf message.
	Message string
	// ImportPaths are searched for the imports of Proto, after its own folder.
	ImportPaths []string
	Registry    *Registry
	// Version picks among Versions.
	Version  Expression
	Versions map[string]*Schema
	// DefaultVersion serves a message that names no version.
	DefaultVersion string
}

// Registry is a Confluent-compatible schema registry.
type Registry struct {
	URL, Username, Password string
	TLS                     *drivers.TLS
}

// OrderingMode is the value of `ordering.mode`.
type OrderingMode string

// The ordering modes.
const (
	OrderNone      OrderingMode = "none"
	OrderHold      OrderingMode = "hold"
	OrderSupersede OrderingMode = "supersede"
)

// Ordering says how the messages of one key relate.
type Ordering struct {
	Mode OrderingMode
	// Key has an empty source when the message's own key serves.
	Key Expression
}

// Retry is the ladder.
type Retry struct {
	Inline, Delayed []time.Duration
	// Captured puts transient letters from the broker's queue on the ladder too.
	Captured bool
	// Probe is the interval between sends in an outage.
	Probe time.Duration
	// OutageLimit bounds how long an outage spares the rungs. Zero turns probing off.
	OutageLimit time.Duration
}

// Replay bounds a route's sends.
type Replay struct {
	// Rate is in sends a second. Zero is unlimited.
	Rate float64
	// OwnRate says that Rate was set, and so replaces any cap of the broker.
	OwnRate      bool
	MaxPerLetter int
	// ResendInDoubt prefers a flagged duplicate to waiting for a person.
	ResendInDoubt bool
}

// Retention says how long letters are kept. Zero is for ever.
type Retention struct {
	Dead, Closed time.Duration
	// Audit is for the route's entries in the audit log.
	Audit time.Duration
	// Reasons overrides Dead.
	Reasons map[dlqv1.Reason]time.Duration
	// Warn is how long before a dead letter expires that an alert fires.
	Warn time.Duration
}

// Capture says what a route takes into the store.
type Capture struct {
	// Paused leaves the broker's dead-letter queue alone.
	Paused bool
	// OmitPayload keeps no bodies.
	OmitPayload bool
	// MaxBytes and MaxLetters are quotas that pause intake. Zero is none.
	MaxBytes, MaxLetters int64
	// Bucket, if set, is the gocloud.dev/blob URL for bodies over Threshold bytes.
	Bucket    string
	Threshold int64
}

// Alerts are a route's thresholds. A zero threshold is off.
type Alerts struct {
	Depth int64
	Age   time.Duration
	// RateCount failures within RateWindow fire the rate alert.
	RateCount  int64
	RateWindow time.Duration
	// NewGroup is the longest that the alert for a new kind of failure stays up.
	NewGroup time.Duration
	// NoRegression turns off the alert for a cleared group that fails again.
	NoRegression bool
	InDoubt      bool
	Parked       time.Duration
	Stalled      time.Duration
	Webhooks     []Webhook
}

// Auth says who may call. With nothing set, every caller is an admin.
type Auth struct {
	Tokens       []Token
	OIDC         *OIDC
	Certificates []Certificate
	// Session is the longest that a sign-in lasts.
	Session time.Duration
}

// Enabled says whether callers must identify themselves.
func (a Auth) Enabled() bool {
	return len(a.Tokens) > 0 || a.OIDC != nil || len(a.Certificates) > 0
}

// Grant is a role on the routes named, and on those of the owners named. With
// neither it covers every route.
type Grant struct {
	// Role is consumer, viewer, operator or admin.
	Role           string
	Routes, Owners []string
}

// Token is a static bearer token.
type Token struct {
	Grant
	Name, Token string
}

// OIDC accepts the signed tokens of one issuer.
type OIDC struct {
	Issuer, Audience string
	// NameClaim names the caller in the audit log. The default is "sub".
	NameClaim string
	Grants    []ClaimGrant
	// ClientID, if set, lets people sign in through the issuer. ClientSecret is empty for a public client.
	ClientID, ClientSecret string
	// Scopes is empty for the usual ones.
	Scopes []string
}

// ClaimGrant applies to tokens whose claim equals, or is a list with, the value.
type ClaimGrant struct {
	Grant
	Claim, Value string
}

// Certificate applies to verified client certificates with this common name or SAN.
type Certificate struct {
	Grant
	Subject string
}

// Log says how the gateway logs.
type Log struct {
	// Level is debug, info, warn or error. Format is text or json.
	Level, Format string
}

// Tracing exports OpenTelemetry traces when Endpoint, an OTLP/HTTP URL, is set.
type Tracing struct {
	Endpoint    string
	SampleRatio float64
}
