package nats_test

import (
	"testing"
	"time"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestConformanceOnAdvisories(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, natsbed.New(t))
}

func TestConformanceOnDeadLetterStreams(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, natsbed.New(t).WithDeadLetterStreams())
}

func TestConformanceOnACluster(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, natsbed.NewCluster(t))
}

func TestConformanceOnAClustersDeadLetterStreams(t *testing.T) {
	testbed.Full(t)
	t.Parallel()
	drivertest.Run(t, natsbed.NewCluster(t).WithDeadLetterStreams())
}

func TestConformanceThroughLatency(t *testing.T) {
	t.Parallel()
	bed := natsbed.New(t)
	bed.Proxy().SetLatency(30 * time.Millisecond)
	drivertest.Run(t, bed)
}

func TestConformanceFromAnotherDomain(t *testing.T) {
	t.Parallel()
	hub, leaf := natsbed.NewHubAndLeaf(t, "hub", "edge")
	drivertest.Run(t, throughHub{leaf, hub})
}

// throughHub has its queues on a leaf node, and connects the driver to the hub.
type throughHub struct {
	*natsbed.Bed
	hub *natsbed.Bed
}

func (h throughHub) Cut() func() { return h.hub.Cut() }

// Features leaves room for the base64 in which an original crosses the link.
func (h throughHub) Features() drivertest.Features {
	features := h.Bed.Features()
	features.LargestBody = 750_000
	return features
}

func (h throughHub) Settings() map[string]any {
	settings := h.hub.Settings()
	settings["domain"] = "edge"
	return settings
}

func (h throughHub) NewQueue(t testing.TB) drivertest.Queue {
	defer h.AwaitLink(t, h.hub)
	return h.Bed.NewQueue(t)
}
