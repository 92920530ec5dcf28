package transport

import (
	"context"
	"crypto/rand"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// ticketName is both the HTTP header and the metadata key of a ticket.
const ticketName = "dlq-ticket"

// tickets carries the caller and the memory of a REST request across the in-memory pipe. A
// ticket is random, lasts one request, never leaves the process, and means
// nothing to the public gRPC server.
type tickets struct{ calls sync.Map }

func (t *tickets) issue(call admission) string {
	ticket := rand.Text()
	t.calls.Store(ticket, call)
	return ticket
}

func (t *tickets) revoke(ticket string) { t.calls.Delete(ticket) }

func (t *tickets) redeem(ctx context.Context) (admission, error) {
	if values := metadata.ValueFromIncomingContext(ctx, ticketName); len(values) == 1 {
		if call, ok := t.calls.Load(values[0]); ok {
			return call.(admission), nil
		}
	}
	return admission{}, status.Error(codes.Canceled, "the HTTP request has ended")
}
