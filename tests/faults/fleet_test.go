package faults

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// replica is one gateway.
type replica struct {
	*gatewaybed.Gateway
	// storeLink is its own way to PostgreSQL, or nil.
	storeLink *testbed.Proxy
}

// fleet is the gateways of a run.
type fleet struct {
	t        *testing.T
	replicas []replica
	// refusals counts the calls that a gateway turned down for lack of room.
	refusals atomic.Int64
	// surprises has the codes of the errors that no fault explains.
	surprises sync.Map
}

// caller is one goroutine's client. It stays with a replica until a call fails.
type caller struct {
	fleet   *fleet
	replica int
}

func (f *fleet) caller(replica int) *caller { return &caller{f, replica} }

// call repeats a request until it is answered. It returns zero if the context ends first.
func call[T any](ctx context.Context, c *caller, request func(context.Context, *gatewaybed.Client) (T, error)) (none T) {
	for timeout := lease; ; c.replica++ {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		response, err := request(attempt, c.fleet.replicas[c.replica%len(c.fleet.replicas)].Client)
		cancel()
		switch code := status.Code(err); code {
		case codes.OK:
			return response
		case codes.DeadlineExceeded, codes.Canceled:
			timeout *= 2
		case codes.ResourceExhausted:
			c.fleet.refusals.Add(1)
		case codes.Unavailable:
		default:
			if _, seen := c.fleet.surprises.LoadOrStore(code, true); !seen {
				c.fleet.t.Errorf("a sound request got an error that does not invite a retry: %v", err)
			}
		}
		if !timing.Sleep(ctx, 5*poll) {
			return none
		}
	}
}

// judged is a response with a verdict for each message.
type judged interface{ GetVerdicts() []*dlqv1.Verdict }

// verdicts is call for a batch, all of which it repeats if any verdict is an error.
func (c *caller) verdicts(ctx context.Context, request func(context.Context, *gatewaybed.Client) (judged, error)) []*dlqv1.Verdict {
	return call(ctx, c, func(ctx context.Context, client *gatewaybed.Client) ([]*dlqv1.Verdict, error) {
		response, err := request(ctx, client)
		for _, verdict := range response.GetVerdicts() {
			err = cmp.Or(err, status.ErrorProto(verdict.GetStatus()))
		}
		return response.GetVerdicts(), err
	})
}
