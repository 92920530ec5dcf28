package transport

import (
	"context"
	"crypto/rand"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
)

// ticketName is both the HTTP header and the metadata key of a ticket.
const ticketName = "dlq-ticket"

// tickets carries the caller of a REST request across the in-memory pipe. A
// ticket is random, lasts one request, never leaves the process, and means
// nothing to the public gRPC server.
type tickets struct{ callers sync.Map }

func (t *tickets) issue(caller *auth.Caller) string {
	ticket := rand.Text()
	t.callers.Store(ticket, caller)
	return ticket
}

func (t *tickets) revoke(ticket string) { t.callers.Delete(ticket) }

func (t *tickets) redeem(ctx context.Context) (*auth.Caller, error) {
	if values := metadata.ValueFromIncomingContext(ctx, ticketName); len(values) == 1 {
		if caller, ok := t.callers.Load(values[0]); ok {
			return caller.(*auth.Caller), nil
		}
	}
	return nil, status.Error(codes.Canceled, "the HTTP request has ended")
}
