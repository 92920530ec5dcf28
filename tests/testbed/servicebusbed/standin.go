package servicebusbed

import (
	"net/http/httptest"
	"testing"

	"github.com/Azure/go-amqp"
	"github.com/stretchr/testify/require"
)

// Everything in this file needs a bed from NewStandIn.

// Fault is a way for the stand-in to fail a transfer.
type Fault struct {
	// Condition is the AMQP error with which the transfer is refused.
	Condition string
	// Stored has the transfer stored instead, and its link closed with Condition.
	Stored bool
	// NextAttach, if set, is the error with which the next link is refused.
	NextAttach string
}

// Inject has the stand-in fail the next transfer to an address.
func (b *Bed) Inject(t testing.TB, address string, fault Fault) {
	t.Helper()
	require.NoError(t, b.server.command(map[string]any{
		"command": "fault", "path": address, "condition": fault.Condition, "stored": fault.Stored, "nextAttach": fault.NextAttach,
	}, nil))
}

// Forget stops serving the links that now read a path, and does not tell their clients.
func (b *Bed) Forget(t testing.TB, path string) {
	t.Helper()
	require.NoError(t, b.server.command(map[string]any{"command": "forget", "path": path}, nil))
}

// BecomeStandard gives the namespace the Standard tier and its 1,000 credits a second.
// Until then it is Premium, and never throttles.
func (b *Bed) BecomeStandard(t testing.TB) {
	t.Helper()
	b.api.mu.Lock()
	defer b.api.mu.Unlock()
	b.api.tier = "Standard"
	require.NoError(t, b.server.command(map[string]any{"command": "limit", "credits": 1000}, nil))
}

// Usage counts what clients have done to the stand-in.
type Usage struct {
	Credits, Throttled, Connections, AdminCalls int
	// MostLinkCredit is the most messages that a receiver has asked for at once.
	MostLinkCredit int
}

// Usage returns the counts since the stand-in started.
func (b *Bed) Usage(t testing.TB) (usage Usage) {
	t.Helper()
	require.NoError(t, b.server.command(map[string]any{"command": "usage"}, &usage))
	usage.AdminCalls = int(b.api.calls.Load())
	return usage
}

// SendVia sends a body to a destination through the transfer queue of another entity.
// The Go SDK cannot do that, so this sets the link property that the .NET SDK does.
func (b *Bed) SendVia(t testing.TB, via, destination, body string) {
	t.Helper()
	ctx := within(t)
	conn, err := amqp.Dial(ctx, "amqp://"+b.server.address, &amqp.ConnOptions{SASLType: amqp.SASLTypeAnonymous()})
	require.NoError(t, err)
	defer conn.Close()
	session, err := conn.NewSession(ctx, nil)
	require.NoError(t, err)
	sender, err := session.NewSender(ctx, via, &amqp.SenderOptions{
		Properties: map[string]any{"com.microsoft:transfer-destination-address": destination},
	})
	require.NoError(t, err)
	require.NoError(t, sender.Send(ctx, amqp.NewMessage([]byte(body)), nil))
}

// AsEmulator also serves the administration API over plain HTTP, as Microsoft's emulator does.
func (b *Bed) AsEmulator(t testing.TB) (connectionString, adminURL string) {
	api := httptest.NewServer(b.api)
	t.Cleanup(api.Close)
	return b.connectionString, api.URL
}
