package bench

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	orderSize = 1024
	// groupCount is how many kinds of failure the orders are spread over.
	groupCount = 20
	schemaFile = "order.schema.json"
	// checkedKeys are the route keys that make the gateway read each payload.
	checkedKeys = "schema: {json: " + schemaFile + "}, idempotency_key: payload.event_id"
	orderStart  = `{"order_id":`
)

const orderSchema = `{
  "type": "object",
  "required": ["order_id", "event_id", "currency", "customer", "items"],
  "properties": {
    "order_id": {"type": "integer", "minimum": 0},
    "event_id": {"type": "string", "minLength": 32},
    "currency": {"enum": ["EUR", "USD"]},
    "customer": {
      "type": "object",
      "required": ["id", "email"],
      "properties": {"id": {"type": "integer"}, "email": {"type": "string"}}
    },
    "items": {
      "type": "array",
      "minItems": 1,
      "items": {
        "type": "object",
        "required": ["sku", "quantity", "price"],
        "properties": {
          "sku": {"type": "string"},
          "quantity": {"type": "integer", "minimum": 1},
          "price": {"type": "number", "minimum": 0}
        }
      }
    },
    "note": {"type": "string"}
  }
}`

var (
	orderItems = strings.Join(slices.Repeat([]string{`{"sku":"SKU-20417","name":"Walnut desk organiser","quantity":2,"price":19.99}`}, 5), ",")
	orderNote  = strings.Repeat("Leave the parcel at the front desk. ", 30)
)

// eventID is as unordered as a UUID, which an index finds harder than a counter.
func eventID(i int) string {
	sum := sha256.Sum256([]byte(strconv.Itoa(i)))
	return fmt.Sprintf("%x", sum[:16])
}

// order returns the body of message i: orderSize bytes of JSON that fit orderSchema.
func order(i int) []byte {
	body := fmt.Appendf(make([]byte, 0, orderSize),
		orderStart+`%d,"event_id":"%s","currency":"EUR","customer":{"id":%d,"email":"c%[3]d@example.com"},"items":[%s],"note":"`,
		i, eventID(i), i%9973, orderItems)
	body = append(body, orderNote[:orderSize-len(body)-2]...)
	return append(body, `"}`...)
}

func orderError(i int) *dlqv1.Error {
	return &dlqv1.Error{Type: "Failure" + string(rune('A'+i%groupCount)), Message: "order " + strconv.Itoa(i) + " was not billed"}
}

// orderMessage is order i as a consumer would pass it to the gateway.
func orderMessage(i int) *dlqv1.Message {
	return &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: eventID(i)}, Body: &dlqv1.Message_Data{Data: order(i)}, ContentType: "application/json",
		Origin: &dlqv1.Origin{Address: orderSubject, Position: strconv.Itoa(i + 1)},
	}
}

func generate[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// checklist ticks off orders 0 to n-1. Each must come once, and unaltered.
type checklist struct {
	seen []bool
}

func newChecklist(n int) *checklist { return &checklist{seen: make([]bool, n)} }

func (c *checklist) tick(body []byte) error {
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(body, []byte(orderStart)), []byte(","))
	i, err := strconv.Atoi(string(digits))
	if err != nil || i < 0 || i >= len(c.seen) || !bytes.Equal(body, order(i)) {
		return fmt.Errorf("not an order that was sent: %.60q", body)
	}
	if c.seen[i] {
		return fmt.Errorf("order %d came twice", i)
	}
	c.seen[i] = true
	return nil
}

func (c *checklist) missing() error {
	if i := slices.Index(c.seen, false); i >= 0 {
		return fmt.Errorf("order %d never came", i)
	}
	return nil
}

func requireOrders(t testing.TB, bodies [][]byte, n int) {
	t.Helper()
	list := newChecklist(n)
	for _, body := range bodies {
		require.NoError(t, list.tick(body))
	}
	require.NoError(t, list.missing())
}

func TestChecklistCatchesUndoneWork(t *testing.T) {
	require.Len(t, order(1_440_000), orderSize)
	list := newChecklist(2)
	require.NoError(t, list.tick(order(0)))
	require.EqualError(t, list.tick(order(0)), "order 0 came twice")
	require.ErrorContains(t, list.tick(bytes.Replace(order(1), []byte("EUR"), []byte("USD"), 1)), "not an order")
	require.EqualError(t, list.missing(), "order 1 never came")
}
