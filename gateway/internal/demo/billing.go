package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// billing is the consumer. It acknowledges a message only when a verdict says so.
type billing struct {
	gateway        dlqv1.MessageServiceServer
	consumer       jetstream.Consumer
	knowsDiscounts bool
}

// work takes the orders that are waiting, and returns how many it settled.
func (b *billing) work(ctx context.Context) (int, error) {
	batch, err := b.consumer.FetchNoWait(batchSize)
	if err != nil {
		return 0, err
	}
	var received []jetstream.Msg
	var messages []*dlqv1.Message
	for msg := range batch.Messages() {
		received, messages = append(received, msg), append(messages, messageOf(msg))
	}
	if len(messages) == 0 {
		return 0, batch.Error()
	}
	screened, err := b.gateway.Screen(ctx, &dlqv1.ScreenRequest{Route: ordersRoute, Messages: messages})
	if err != nil {
		return 0, err
	}
	verdicts := screened.GetVerdicts()
	if err := b.handle(ctx, messages, verdicts); err != nil {
		return 0, err
	}
	for i, verdict := range verdicts {
		if !verdict.GetAck() {
			return i, fmt.Errorf("the gateway did not take an order: %s", verdict.GetStatus().GetMessage())
		}
		if err := received[i].Ack(); err != nil {
			return i, err
		}
	}
	return len(messages), nil
}

// handle bills the messages that passed screening, and replaces their verdicts
// with those of their report or completion.
func (b *billing) handle(ctx context.Context, messages []*dlqv1.Message, verdicts []*dlqv1.Verdict) error {
	done := &dlqv1.CompleteRequest{Route: ordersRoute}
	var places []int
	for i, message := range messages {
		if verdicts[i].GetAction() != dlqv1.Action_ACTION_PROCESS {
			continue
		}
		failure := b.bill(envelope.Body(message))
		if failure == nil {
			done.Messages, places = append(done.Messages, message), append(places, i)
			continue
		}
		reported, err := b.gateway.ReportFailure(ctx, &dlqv1.ReportFailureRequest{Route: ordersRoute, Message: message, Error: failure})
		if err != nil {
			return err
		}
		verdicts[i] = reported.GetVerdict()
	}
	completed, err := b.gateway.Complete(ctx, done)
	for i, verdict := range completed.GetVerdicts() {
		verdicts[places[i]] = verdict
	}
	return err
}

func (b *billing) bill(body []byte) *dlqv1.Error {
	var order struct {
		ID       any    `json:"order_id"`
		Discount string `json:"discount_code"`
	}
	if err := json.Unmarshal(body, &order); err != nil {
		return &dlqv1.Error{Type: "BadOrder", Message: err.Error()}
	}
	if order.Discount == "" || b.knowsDiscounts {
		return nil
	}
	return &dlqv1.Error{
		Type: "DiscountNotFound", Message: fmt.Sprintf("no discount for order %v in the price list", order.ID),
		Stack: "billing.lookUpDiscount\n\tbilling/discounts.go:58\nbilling.priceOrder\n\tbilling/invoice.go:131\nbilling.handleOrder\n\tbilling/consumer.go:44",
	}
}

func messageOf(msg jetstream.Msg) *dlqv1.Message {
	headers := msg.Headers()
	message := &dlqv1.Message{ContentType: headers.Get("Content-Type"), Origin: &dlqv1.Origin{Address: msg.Subject()}}
	envelope.SetBody(message, msg.Data())
	envelope.SetID(message, []byte(headers.Get(jetstream.MsgIDHeader)))
	for name := range headers {
		if name != "Content-Type" && name != jetstream.MsgIDHeader {
			message.Headers = append(message.Headers, envelope.NewHeader(name, []byte(headers.Get(name))))
		}
	}
	if place, err := msg.Metadata(); err == nil {
		message.Origin.Stream, message.Origin.Consumer = place.Stream, place.Consumer
		message.Origin.Position = strconv.FormatUint(place.Sequence.Stream, 10)
	}
	return message
}
