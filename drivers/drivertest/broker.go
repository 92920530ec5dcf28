package drivertest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// outageCall bounds a call to a broker that is away.
const outageCall = time.Second

func (f *fixture) requireWithin(source drivers.Source, origin *dlqv1.Origin) {
	f.Helper()
	require.NotNil(f, origin, "the message has no origin")
	address, ok := source.Resolve(origin)
	require.True(f, ok, "the source disowns origin %v", origin)
	require.Equal(f, source.Address, address)
}

func resolveRefusesForeignOrigins(f *fixture) {
	other := newFixture(f.T, f.harness)
	receiver := other.drain()
	other.deadLetter(named("a")...)
	message, _ := capture(other.receive(receiver, 1)[0])
	foreign, own, others := message.GetOrigin(), f.source(), other.source()
	require.NotNil(f, foreign)

	for _, origin := range []*dlqv1.Origin{foreign, {Address: others.Address}} {
		_, ok := own.Resolve(origin)
		assert.False(f, ok, "origin %v belongs to another source", origin)
	}
	forged := proto.CloneOf(foreign)
	forged.Address = own.Address
	for _, origin := range []*dlqv1.Origin{forged, {}, nil} {
		if address, ok := others.Resolve(origin); ok {
			assert.Equal(f, others.Address, address, "origin %v chose its destination", origin)
		}
	}
}

func cutAndReconnect(f *fixture) {
	receiver, address := f.drain(), f.source().Address
	f.deliver(address, replayOf(named("held")[0]))
	f.queue.Fail(f.T, 1)
	held := f.await(receiver, "held")["held"]

	restore := f.harness.Cut()
	defer restore()
	ctx, cancel := context.WithTimeout(f.ctx, outageCall)
	defer cancel()
	during := f.publish(ctx, address, replayOf(named("during")[0]))[0]
	require.Contains(f, []drivers.Status{drivers.Unknown, drivers.Retryable}, during.Status, "%v", during.Err)
	f.requireUnreachable(address)
	_ = receiver.Close() // It may not reach the broker.
	restore()

	f.retry(func() error {
		_, err := f.broker.Destination(f.ctx, address)
		return err
	})
	mayArrive := map[string]bool{"during": during.Status == drivers.Unknown}
	f.retry(func() error {
		outcome := f.publish(f.ctx, address, replayOf(named("after")[0]))[0]
		require.NotEqual(f, drivers.Rejected, outcome.Status, "%v", outcome.Err)
		mayArrive["after"] = mayArrive["after"] || outcome.Status == drivers.Unknown
		return outcome.Err
	})
	for name := ""; name != "after"; {
		name = nameOf(f.queue.Take(f.T, 1)[0])
		require.True(f, name == "after" || mayArrive[name], "%q arrived although the driver said it had not", name)
	}
	assert.True(f, mayArrive["during"] || mayArrive["after"] || f.queue.Empty(f.T), "a retryable message arrived")

	assert.Equal(f, held.Identity, f.await(f.drain(), "held")["held"].Identity)
}

func (f *fixture) requireUnreachable(address string) {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.ctx, outageCall)
	defer cancel()
	_, err := f.broker.Destination(ctx, address)
	require.Error(f, err)
	require.NotErrorIs(f, err, drivers.ErrNotFound, "an outage is not a missing queue")
}

func openWhileDown(f *fixture) {
	address := f.source().Address
	restore := f.harness.Cut()
	defer restore()
	f.broker = Open(f.T, f.harness)
	_, err := f.broker.DeadLetterQueue(f.queue.Route())
	require.NoError(f, err, "DeadLetterQueue needs no broker")
	f.requireUnreachable(address)

	ctx, cancel := context.WithTimeout(f.ctx, outageCall)
	defer cancel()
	findings := f.broker.Check(ctx, f.queue.Route())
	assert.True(f, slices.ContainsFunc(findings, func(finding *dlqv1.Finding) bool {
		return finding.GetSeverity() == dlqv1.Severity_SEVERITY_UNKNOWN
	}), "Check must say that it could not read the broker: %v", findings)
	restore()

	f.retry(func() error { return f.publish(f.ctx, address, replayOf(named("a")[0]))[0].Err })
	assert.Equal(f, []string{"a"}, namesOf(f.queue.Take(f.T, 1)))
}

func openRefusesUnknownKeys(f *fixture) {
	settings := maps.Clone(f.harness.Settings())
	settings["pasword"] = "typo"
	_, err := f.harness.Driver().Open(Config(f.T, settings))
	assert.ErrorContains(f, err, "pasword")
}

func checkAndDiscoverConsumeNothing(f *fixture) {
	require.NoError(f, f.drain().Close())
	f.deadLetter(named("dead")...)
	f.queue.Send(f.T, named("live")...)

	for _, finding := range f.broker.Check(f.ctx, f.queue.Route()) {
		assert.NotEmpty(f, finding.GetCode(), "%v", finding)
		assert.NotEmpty(f, finding.GetMessage(), "%v", finding)
		assert.NotZero(f, finding.GetSeverity(), "%v", finding)
	}
	routes, err := f.broker.Discover(f.ctx)
	require.NoError(f, err)
	i := slices.IndexFunc(routes, func(route drivers.Route) bool { return route.Source == f.queue.Route().Source })
	require.GreaterOrEqual(f, i, 0, "%s is not among %v", f.queue.Route().Source, routes)
	routes[i].Name = "discovered"
	_, err = f.broker.DeadLetterQueue(routes[i])
	assert.NoError(f, err, "a proposed route must be valid")

	assert.Equal(f, []string{"live"}, namesOf(f.queue.Take(f.T, 1)))
	f.await(f.drain(), "dead")
}
