package layers

import (
	"fmt"
	"slices"
)

// Kind names a type of envelope, as letters and the `unwrap` setting do.
type Kind string

// Encodings. They are opened where the message declares them, or the route names them.
const (
	Gzip    Kind = "gzip"
	Deflate Kind = "deflate"
	Zstd    Kind = "zstd"
	Snappy  Kind = "snappy"
	Base64  Kind = "base64"
)

// Carriers whose body is text. They are opened by default.
const (
	SNS         Kind = "sns"
	Kombu       Kind = "kombu"
	NServiceBus Kind = "nservicebus"
)

// Carriers whose body is inline JSON. They are opened only where the route names
// them, because expressions can already reach into them.
const (
	CloudEvents Kind = "cloudevents"
	Dapr        Kind = "dapr"
	EventBridge Kind = "eventbridge"
	MassTransit Kind = "masstransit"
	Celery      Kind = "celery"
	Connect     Kind = "connect"
)

// Failure records. They are opened by default.
const (
	Lambda   Kind = "lambda"
	EasyNetQ Kind = "easynetq"
)

// Pointers. They are marked by default.
const (
	S3Pointer      Kind = "s3-pointer"
	LambdaBatch    Kind = "lambda-batch"
	TruncatedEvent Kind = "truncated-event"
)

var (
	compressions = []Kind{Gzip, Zstd, Deflate, Snappy}
	inlineKinds  = []Kind{CloudEvents, Dapr, EventBridge, MassTransit, Celery, Connect}
	nameable     = slices.Concat(compressions, []Kind{Base64}, inlineKinds, []Kind{SNS, Kombu, NServiceBus, Lambda, EasyNetQ})
)

func (k Kind) compresses() bool { return slices.Contains(compressions, k) }

// Options is a route's `unwrap` setting. The zero value is the default.
type Options struct {
	off bool
	// skipCompression leaves compressed bodies closed.
	skipCompression bool
	// inline opens every inline carrier, named or not.
	inline bool
	named  []Kind
	// maxBytes, if set, takes the place of MaxBytes.
	maxBytes int
}

// Everything opens every kind, declared or not.
var Everything = Options{named: nameable}

// ParseOptions reads a route's `unwrap` list.
func ParseOptions(names []string) (Options, error) {
	if slices.Equal(names, []string{"none"}) {
		return Options{off: true}, nil
	}
	var options Options
	for _, name := range names {
		if !slices.Contains(nameable, Kind(name)) {
			return Options{}, fmt.Errorf("%q is not an envelope; give none alone, or any of %v", name, nameable)
		}
		options.named = append(options.named, Kind(name))
	}
	return options, nil
}

// WithInline returns options that also open every inline carrier, unless they open nothing.
func (o Options) WithInline() Options {
	o.inline = true
	return o
}

// WithUndeclared returns options that also open the compression that a body's first bytes show.
func (o Options) WithUndeclared() Options {
	o.named = slices.Concat(o.named, []Kind{Gzip, Zstd})
	return o
}

// WithMaxBytes returns options that expand no more than this.
func (o Options) WithMaxBytes(n int) Options {
	o.maxBytes = n
	return o
}

// WithoutCompression returns options that are cheap on any body. No framework compresses
// the envelope that tells of a failure.
func (o Options) WithoutCompression() Options {
	o.skipCompression = true
	return o
}

// Opens says whether these options open a kind wherever they recognise it. An
// encoding is recognised only if it is declared.
func (o Options) Opens(kind Kind) bool {
	return !o.off && (o.inline || !slices.Contains(inlineKinds, kind) || o.names(kind))
}

func (o Options) names(kind Kind) bool {
	return slices.Contains(o.named, kind) || kind == Dapr && slices.Contains(o.named, CloudEvents)
}
