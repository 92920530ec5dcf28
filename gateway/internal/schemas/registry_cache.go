package schemas

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	maxCachedSchemas = 1024
	fetchTimeout     = 5 * time.Second
	// In an outage the registry is tried once in each outagePause, and no message
	// waits longer than outagePatience for the answer.
	outagePause    = time.Second
	outagePatience = 100 * time.Millisecond
	// refusalLifetime is how long an unknown id or an unusable schema is remembered.
	refusalLifetime = 10 * time.Second
)

// ErrUnusable marks an ErrUnavailable that waiting will not cure. The registry has
// answered, and the gateway cannot use the schema.
var ErrUnusable = errors.New("the registry's schema cannot be used")

type unusableError struct {
	id    schemaID
	cause error
}

func unusable(id schemaID, cause error) error { return &unusableError{id: id, cause: cause} }

func (e *unusableError) Error() string {
	return fmt.Sprintf("schema %s of the registry cannot be used: %v", e.id, e.cause)
}

func (e *unusableError) Unwrap() []error { return []error{ErrUnusable, ErrUnavailable} }

// registry is the codec for payloads that name their schema by id. An id's schema
// never changes, so what is cached keeps working while the registry is down.
type registry struct {
	client  *registryClient
	now     func() time.Time
	fetches singleflight.Group

	mu     sync.Mutex
	cached map[schemaID]cachedSchema
	// outage is the last fetch's error, if the registry gave no usable answer.
	outage  error
	retryAt time.Time
}

type cachedSchema struct {
	codec codec
	// refusal stands in for codec until it expires.
	refusal error
	expires time.Time
}

func newRegistry(settings *config.Registry) (*registry, error) {
	client, err := newRegistryClient(settings)
	return &registry{client: client, now: time.Now, cached: map[schemaID]cachedSchema{}}, err
}

func (r *registry) schema(ctx context.Context, id schemaID) (codec, error) {
	r.mu.Lock()
	entry, found := r.cached[id]
	if found && (entry.refusal == nil || r.now().Before(entry.expires)) {
		r.mu.Unlock()
		return entry.codec, entry.refusal
	}
	outage := r.outage
	var giveUp <-chan time.Time
	if outage != nil {
		if r.now().Before(r.retryAt) {
			r.mu.Unlock()
			return nil, outage
		}
		r.retryAt, giveUp = r.now().Add(outagePause), time.After(outagePatience)
	}
	r.mu.Unlock()

	select {
	case result := <-r.fetches.DoChan(id.String(), func() (any, error) { return r.fetch(id) }):
		fetched, _ := result.Val.(codec)
		return fetched, result.Err
	case <-giveUp:
		return nil, outage
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	}
}

// fetch outlives the message that asked for it, because others share its result.
func (r *registry) fetch(id schemaID) (codec, error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	var entry cachedSchema
	var outage error
	switch schema, err := r.client.download(ctx, id); {
	case errors.Is(err, errNoSuchSchema):
		entry.refusal = newFault(dlqv1.Reason_REASON_UNKNOWN_SCHEMA, "", fmt.Sprintf("the registry has no schema with id %s", id))
	case errors.Is(err, ErrUnusable):
		entry.refusal = err
	case err != nil:
		outage = fmt.Errorf("%w: %w", ErrUnavailable, err)
	default:
		// A schema that will not compile says nothing against the message.
		entry.codec, err = schema.compile()
		if err != nil {
			entry = cachedSchema{refusal: unusable(id, err)}
		}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.outage = outage
	if outage != nil {
		r.retryAt = r.now().Add(outagePause)
		return nil, outage
	}
	r.makeRoom()
	entry.expires = r.now().Add(refusalLifetime)
	r.cached[id] = entry
	return entry.codec, entry.refusal
}

// makeRoom drops a refusal if there is one, so that junk ids cannot push out schemas.
func (r *registry) makeRoom() {
	if len(r.cached) < maxCachedSchemas {
		return
	}
	var victim schemaID
	for victim = range r.cached {
		if r.cached[victim].refusal != nil {
			break
		}
	}
	delete(r.cached, victim)
}
