package consumers

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// event is the nth message of an order.
type event struct {
	Order int `json:"order_id"`
	N     int `json:"n"`
}

func (e event) message() *dlqv1.Message {
	return routebed.Text(fmt.Sprintf("e-%d-%d", e.Order, e.N), fmt.Sprintf(`{"order_id":%d,"n":%d}`, e.Order, e.N))
}

func eventOf(t *testing.T, m *dlqv1.Message) (e event) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(m.GetText()), &e))
	return e
}

type handler func(event) dlqv1.Reason

// A consumer gives its handler what has arrived, if anything, and settles it.
type consumer func(client, handler)

func screening(c client, handle handler) {
	if c.Queue.Waiting() == 0 {
		time.Sleep(20 * time.Millisecond)
	} else if m := c.Queue.Next(); c.Screen(m).GetAction() == process {
		c.Settle(handle(eventOf(c.t, m)), m)
	}
}

func receiving(c client, handle handler) {
	for _, d := range c.receive(10, 100*time.Millisecond, time.Hour) {
		if outcome := handle(eventOf(c.t, d.GetMessage())); outcome == handled {
			c.ack(d)
		} else {
			c.nack(d, outcome, nil)
		}
	}
}

// heldRoute is a route that holds keys, with its consumer.
type heldRoute struct {
	client
	consumer consumer
	// seen has each call of the handler, by order.
	seen map[int][]int
	// failing has the events that do not succeed.
	failing map[event]dlqv1.Reason
}

func (r *heldRoute) send(events ...event) {
	for _, e := range events {
		r.Queue.Send(r.t, e.message())
	}
}

func (r *heldRoute) handle(e event) dlqv1.Reason {
	r.seen[e.Order] = append(r.seen[e.Order], e.N)
	return r.failing[e]
}

// drain consumes until the broker is empty and every open letter waits for a person.
func (r *heldRoute) drain(handle handler) {
	r.t.Helper()
	gatewaybed.Await(r.t, "the route to come to rest", func() *dlqv1.Counts {
		for deadline := time.Now().Add(gatewaybed.Patience); r.unsettled() > 0; r.consumer(r.client, handle) {
			require.True(r.t, time.Now().Before(deadline), "the route has stopped: %v", r.Counts(r.t, route))
		}
		return r.Counts(r.t, route)
	}, func(n *dlqv1.Counts) bool { return n.GetRetrying()+n.GetSending()+n.GetSent() == 0 })
}

func (r *heldRoute) letterOf(e event) string {
	r.t.Helper()
	letters := r.AllLetters(r.t, route, &dlqv1.Filter{Where: new(fmt.Sprintf("payload.order_id == %d && payload.n == %d", e.Order, e.N))})
	require.Len(r.t, letters, 1)
	return letters[0].GetId()
}

// onEachSetup runs a test for both stores and both kinds of consumer.
func onEachSetup(t *testing.T, test func(t *testing.T, start func(*testing.T) *heldRoute)) {
	t.Parallel()
	for _, store := range []string{"SQLite", "PostgreSQL"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			newStore := func(testing.TB) string { return "" }
			if store == "PostgreSQL" {
				newStore = pgbed.Start(t).NewDatabase
			}
			for name, consumer := range map[string]consumer{"screen": screening, "receive": receiving} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(t, func(t *testing.T) *heldRoute {
						server := natsbed.New(t)
						b := routebed.Start(t, routebed.Options{
							NATS: server, Queue: routebed.WorkQueue(t, server, 3*time.Second), Store: newStore(t),
							Policy: "confirms: true, ordering: {mode: hold, key: payload.order_id}, max_in_flight: 10, " +
								"retry: {delayed: [10ms, 10ms]}, replay: {max_per_letter: 100}",
						})
						return &heldRoute{client: client{b, t}, consumer: consumer, seen: map[int][]int{}, failing: map[event]dlqv1.Reason{}}
					})
				})
			}
		})
	}
}

func TestHold(t *testing.T) {
	onEachSetup(t, func(t *testing.T, start func(*testing.T) *heldRoute) {
		for name, test := range map[string]func(*testing.T, *heldRoute){
			"later events are parked and released in order": parkAndRelease,
			"discarding the head releases the rest":         discardTheHead,
			"one key's backlog never stops the route":       backlogOfOneKey,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, start(t))
			})
		}
	})
}

func parkAndRelease(t *testing.T, r *heldRoute) {
	r.failing[event{42, 2}] = permanent
	r.send(event{42, 1}, event{42, 2}, event{43, 1}, event{42, 3}, event{42, 4}, event{43, 2})
	r.drain(r.handle)
	assert.Equal(t, map[int][]int{42: {1, 2}, 43: {1, 2}}, r.seen)
	r.Expect(&dlqv1.Counts{Received: 3, Dead: 1, Parked: 2})
	assert.Equal(t, skips{dlqv1.Skip_SKIP_WRONG_STATE: 1}, routebed.Skips(r.RunReplay(t, routebed.Only(r.letterOf(event{42, 4})))))

	clear(r.failing)
	clear(r.seen)
	r.RunReplay(t, routebed.Everything())
	r.drain(r.handle)
	assert.Equal(t, map[int][]int{42: {2, 3, 4}}, r.seen)

	r.send(event{42, 5})
	r.drain(r.handle)
	assert.Equal(t, map[int][]int{42: {2, 3, 4, 5}}, r.seen)
	r.Expect(&dlqv1.Counts{Received: 3, Resolved: 3})
}

func discardTheHead(t *testing.T, r *heldRoute) {
	r.failing[event{42, 1}], r.failing[event{42, 3}] = transient, transient
	r.send(event{42, 1}, event{42, 2}, event{42, 3}, event{42, 4})
	r.drain(r.handle)
	require.True(t, r.Discard(r.letterOf(event{42, 1})))
	r.drain(r.handle)
	assert.Equal(t, []int{1, 1, 1, 2, 3, 3, 3}, r.seen[42], "a released letter has the whole ladder")
	r.Expect(&dlqv1.Counts{Received: 4, Discarded: 1, Resolved: 1, Dead: 1, Parked: 1})
}

func backlogOfOneKey(t *testing.T, r *heldRoute) {
	const backlog = 30 // Three times max_in_flight.
	r.failing[event{42, 0}] = permanent
	var all []int
	for n := range backlog {
		r.send(event{42, n})
		all = append(all, n)
	}
	r.send(event{43, 1})
	r.drain(r.handle)
	assert.Equal(t, map[int][]int{42: {0}, 43: {1}}, r.seen)
	r.Expect(&dlqv1.Counts{Received: backlog, Dead: 1, Parked: backlog - 1})

	clear(r.failing)
	clear(r.seen)
	r.RunReplay(t, routebed.Everything())
	r.drain(r.handle)
	assert.Equal(t, all, r.seen[42])
}

// The broker hands out a dead gateway's messages again only when their locks end,
// and meanwhile offers later ones.
func TestReceiveKeepsOrderAcrossACrash(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	c := client{routebed.Start(t, routebed.Options{
		NATS: server, Queue: routebed.WorkQueue(t, server, 5*time.Second), Policy: "confirms: true, ordering: {mode: hold, key: payload.order_id}",
	}), t}
	r := &heldRoute{client: c, consumer: receiving, seen: map[int][]int{}}
	r.send(event{42, 1})
	r.take(1, time.Hour)
	r.Kill()
	r.send(event{42, 2})
	r.Restart()
	r.drain(r.handle)
	assert.Equal(t, []int{1, 2}, r.seen[42])
}

func TestInvalidMessageHoldsItsKeyOnlyOnceInTheSource(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, ordering: {mode: hold, key: payload.order_id}, "+routebed.OrderSchema)
	valid := func(id string) *dlqv1.Message { return routebed.Text(id, `{"order_id":42,"currency":"EUR"}`) }
	_, err := b.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: route, Messages: []*dlqv1.Message{event{42, 1}.message()}})
	require.NoError(t, err)
	b.Expect(&dlqv1.Counts{Received: 1, Dead: 1})
	assert.Equal(t, process, b.Screen(b.Queue.Deliver(valid("passes"))).GetAction())

	assert.Equal(t, deadLettered, b.Screen(b.Queue.Deliver(event{42, 2}.message())).GetAction())
	assert.Equal(t, dlqv1.Action_ACTION_PARKED, b.Screen(b.Queue.Deliver(valid("waits"))).GetAction())

	repair := routebed.Only(b.Screen(b.Queue.Deliver(event{42, 3}.message())).GetLetterId())
	repair.Patch = `{"currency":"EUR"}`
	assert.Equal(t, skips{dlqv1.Skip_SKIP_KEY_HELD: 1}, routebed.Skips(b.RunReplay(t, repair)))
}
