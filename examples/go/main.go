// Command go publishes three orders to a bare `dlq serve`, consumes the two that pass
// the schema, and lists the dead letters. DLQ_ADDRESS and DLQ_TOKEN pick another gateway.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
)

const route = "default"

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	client, err := dlq.NewClient(cmp.Or(os.Getenv("DLQ_ADDRESS"), "127.0.0.1:8081"), dlq.Options{Token: os.Getenv("DLQ_TOKEN")})
	if err != nil {
		return err
	}
	defer client.Close()
	if err := publish(ctx, client, `{"customer":"no order id"}`, `{"order_id":1,"discount_code":"GONE"}`, `{"order_id":2}`); err != nil {
		return err
	}
	if err := consume(ctx, client); err != nil {
		return err
	}
	dead := &dlqv1.ListLettersRequest{Route: route, Filter: &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}}}
	for letter, err := range client.AllLetters(ctx, dead) {
		if err != nil {
			return err
		}
		fmt.Println("dead letter:", letter.GetReason())
	}
	return nil
}

func publish(ctx context.Context, client *dlq.Client, orders ...string) error {
	request := &dlqv1.PublishRequest{Route: route}
	for _, order := range orders {
		request.Messages = append(request.Messages, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: order}})
	}
	response, err := client.Messages.Publish(ctx, request)
	if err != nil {
		return err
	}
	for _, verdict := range response.GetVerdicts() {
		if err := dlq.VerdictError(verdict); err != nil {
			return err
		}
		fmt.Println("publish:", verdict.GetAction())
	}
	return nil
}

func consume(ctx context.Context, client *dlq.Client) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return client.Consume(ctx, route, func(_ context.Context, delivery dlq.Delivery) error {
		var order struct {
			ID       int    `json:"order_id"`
			Discount string `json:"discount_code"`
		}
		if err := json.Unmarshal(dlq.Body(delivery.Message), &order); err != nil {
			return dlq.Permanent(dlqv1.Reason_REASON_MALFORMED_PAYLOAD, err)
		}
		if order.Discount != "" {
			return dlq.Permanent(dlqv1.Reason_REASON_MISSING_ENTITY, fmt.Errorf("no discount %s", order.Discount))
		}
		fmt.Println("handled order", order.ID)
		stop() // A service would go on until it is signalled.
		return nil
	}, dlq.ConsumeOptions{})
}
