// Command mutant is a gateway that is broken on purpose: it acknowledges dead
// letters before they are stored. The fault tests must catch it losing messages.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/nats"
	"github.com/dlq-gateway/dlq/gateway"
)

// main takes the arguments of `dlq serve` that the test bed passes.
func main() {
	var options gateway.Options
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	path := flags.String("config", "", "configuration file")
	flags.StringVar(&options.HTTP, "http", "", "address of the REST API")
	flags.StringVar(&options.GRPC, "grpc", "", "address of the gRPC API")
	_ = flags.Parse(os.Args[min(2, len(os.Args)):]) // It exits on an error.

	config, err := gateway.Load(*path, []drivers.Driver{{Name: nats.Driver().Name, Open: open}})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(gateway.Run(context.Background(), config, options))
}

func open(config drivers.Config) (drivers.Broker, error) {
	broker, err := nats.Driver().Open(config)
	return earlyAckBroker{broker}, err
}

type earlyAckBroker struct{ drivers.Broker }

func (b earlyAckBroker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	receiver, err := b.Broker.Drain(ctx, route)
	return earlyAckReceiver{receiver}, err
}

type earlyAckReceiver struct{ drivers.Receiver }

func (r earlyAckReceiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	deliveries, err := r.Receiver.Receive(ctx, limit)
	if err != nil {
		return nil, err
	}
	return deliveries, r.Ack(ctx, deliveries)
}
