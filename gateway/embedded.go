package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/demo"
	"github.com/dlq-gateway/dlq/internal/limits"
)

const embeddedStartTimeout = time.Minute

// startEmbedded runs a NATS server for a broker that asks for one.
func (c *Config) startEmbedded(ctx context.Context, name string) (stop func(), err error) {
	embedded, err := listenEmbedded(c.settings.Brokers[name])
	if err != nil {
		return nil, fmt.Errorf("start the embedded NATS server: %w", err)
	}
	stop = func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
	}
	if err := c.createBuiltinStreams(ctx, name, embedded); err != nil {
		stop()
		return nil, fmt.Errorf("set up the embedded NATS server: %w", err)
	}
	return stop, nil
}

func listenEmbedded(broker config.Broker) (*server.Server, error) {
	location, err := url.Parse(broker.Config.URL)
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	// The server reports a taken port only to its log.
	probe, err := net.Listen("tcp", location.Host)
	if err != nil {
		return nil, err
	}
	address := probe.Addr().(*net.TCPAddr)
	if err := errors.Join(probe.Close(), os.MkdirAll(broker.Embedded, 0o700)); err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() {
		return nil, errors.New("it has no authentication, so it listens on loopback only; run a NATS server of your own for other hosts")
	}
	embedded, err := server.NewServer(&server.Options{
		Host: address.IP.String(), Port: address.Port, JetStream: true, StoreDir: broker.Embedded, NoSigs: true, NoLog: true,
		MaxPayload: limits.MessageBytes + 1<<20,
		// By default the server confirms at once and syncs every two minutes.
		SyncAlways: true,
	})
	if err != nil {
		return nil, err
	}
	embedded.Start()
	if !embedded.ReadyForConnections(embeddedStartTimeout) {
		embedded.Shutdown()
		return nil, fmt.Errorf("it did not come up, with its data in %s", broker.Embedded)
	}
	return embedded, nil
}

func (c *Config) createBuiltinStreams(ctx context.Context, name string, embedded *server.Server) error {
	conn, err := nats.Connect("", nats.InProcessServer(embedded))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err == nil && name == c.demoBroker {
		err = demo.Prepare(ctx, js)
	}
	if err != nil || name != c.defaultBroker {
		return err
	}
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: "DEFAULT", Subjects: []string{"default"}, Retention: jetstream.WorkQueuePolicy})
	if err == nil {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: "default", AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: 10})
	}
	return err
}
