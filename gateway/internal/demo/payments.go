package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

// The payments incident. The ledger consumer terminates what it cannot book, so the broker
// has no error text, and three causes look alike.
const (
	paymentsRoute    = "payments"
	paymentsStream   = "PAYMENTS"
	paymentsConsumer = "ledger"
	paymentsSubject  = "payments.made"

	goodPayments = 400
	// The ledger has a bug for each of the first two kinds. The third is a producer's mistake.
	withVoucher, europeanPro, amountAsText = 100, 50, 25
	badPayments                            = withVoucher + europeanPro + amountAsText

	// captureTimeout bounds each wait for the gateway.
	captureTimeout = time.Minute
)

// The stream keeps handled messages, so an explanation can read healthy ones from it.
func preparePayments(ctx context.Context, js jetstream.JetStream) error {
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: paymentsStream, Subjects: []string{paymentsSubject}})
	if err == nil {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: paymentsConsumer, AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: 5})
	}
	return err
}

// playPayments returns the repaired consumer, once the gateway has every failure.
func playPayments(ctx context.Context, js jetstream.JetStream, gateway Gateway) (*ledger, error) {
	consumer, err := js.Consumer(ctx, paymentsStream, paymentsConsumer)
	if err != nil {
		return nil, err
	}
	// NATS keeps no record of a terminated message until the gateway has begun to capture.
	before, err := awaitPayments(ctx, gateway, func(r *dlqv1.Route) bool { return r.GetHealth().GetState() == dlqv1.HealthState_HEALTH_STATE_OK })
	if err != nil {
		return nil, err
	}
	if err := producePayments(ctx, js); err != nil {
		return nil, err
	}
	service := &ledger{gateway: gateway, consumer: consumer}
	if err := workOff(ctx, service.work); err != nil {
		return nil, err
	}
	_, err = awaitPayments(ctx, gateway, func(r *dlqv1.Route) bool {
		return r.GetCounts().GetReceived() >= before.GetCounts().GetReceived()+badPayments
	})
	service.fixed = true
	return service, err
}

func awaitPayments(ctx context.Context, gateway Gateway, ready func(*dlqv1.Route) bool) (*dlqv1.Route, error) {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	for {
		response, err := gateway.GetRoute(ctx, &dlqv1.GetRouteRequest{Route: paymentsRoute})
		if err != nil || ready(response.GetRoute()) {
			return response.GetRoute(), err
		}
		if !timing.Sleep(ctx, pollInterval/5) {
			return nil, fmt.Errorf("wait for route %s: %w", paymentsRoute, ctx.Err())
		}
	}
}

func producePayments(ctx context.Context, js jetstream.JetStream) error {
	random, run := rand.New(rand.NewPCG(1, 1)), runName()
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	var messages []*nats.Msg
	for n, kind := range random.Perm(goodPayments + badPayments) {
		amount := fmt.Sprintf("%d.%02d", 5+random.IntN(240), random.IntN(100))
		region, tier, voucher := pick("eu", "us", "apac"), pick("free", "team", "pro"), ""
		for region == "eu" && tier == "pro" {
			region, tier = pick("eu", "us", "apac"), pick("free", "team", "pro")
		}
		switch {
		case kind < withVoucher:
			voucher = fmt.Sprintf(`,"voucher":"GIFT%d"`, 10+random.IntN(90))
		case kind < withVoucher+europeanPro:
			region, tier = "eu", "pro"
		case kind < badPayments:
			amount = `"` + amount + `"`
		}
		id := fmt.Sprintf("p-%s-%d", run, n+1)
		messages = append(messages, &nats.Msg{
			Subject: paymentsSubject,
			Header:  nats.Header{jetstream.MsgIDHeader: {id}, "Content-Type": {"application/json"}, "client": {pick("web", "ios", "android")}},
			Data: fmt.Appendf(nil, `{"payment_id":%q,"customer":"c-%d","amount":%s,"method":%q,"region":%q,"tier":%q%s}`,
				id, 1000+random.IntN(9000), amount, pick("card", "transfer", "wallet"), region, tier, voucher),
		})
	}
	return publishAll(ctx, js, messages)
}

// ledger is the consumer of payments. It tells the gateway only what it has completed.
type ledger struct {
	gateway  Gateway
	consumer jetstream.Consumer
	fixed    bool
}

// work takes the payments that are waiting, and returns how many it settled.
func (l *ledger) work(ctx context.Context) (int, error) {
	batch, err := l.consumer.FetchNoWait(batchSize)
	if err != nil {
		return 0, err
	}
	var settle []func() error
	done := &dlqv1.CompleteRequest{Route: paymentsRoute}
	for msg := range batch.Messages() {
		if l.books(msg.Data()) {
			settle, done.Messages = append(settle, msg.Ack), append(done.Messages, messageOf(msg))
		} else {
			settle = append(settle, msg.Term)
		}
	}
	if len(done.GetMessages()) > 0 {
		if _, err := l.gateway.Complete(ctx, done); err != nil {
			return 0, err
		}
	}
	for i, answer := range settle {
		if err := answer(); err != nil {
			return i, err
		}
	}
	return len(settle), batch.Error()
}

func (l *ledger) books(body []byte) bool {
	var payment struct {
		Amount                float64
		Region, Tier, Voucher string
	}
	if json.Unmarshal(body, &payment) != nil {
		return false
	}
	hitsBug := payment.Voucher != "" || payment.Region == "eu" && payment.Tier == "pro"
	return l.fixed || !hitsBug
}
