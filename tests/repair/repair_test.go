// Package repair tests replays that change their letters, and those that rules start.
package repair

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestMain(m *testing.M) { routebed.Main(m) }

const orderSchema = `{"required": ["customer_id", "currency"], "properties": {
	"customer_id": {"type": "string"}, "amount": {"type": ["number", "null"]}, "currency": {"default": "EUR"}, "status": {"enum": ["PAID", "OPEN"]}}}`

type skips = map[dlqv1.Skip]int64

func onBothStores(t *testing.T, test func(t *testing.T, store string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, "") })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, pgbed.Start(t).NewDatabase(t)) })
}

func startWithSchema(t *testing.T, store, policy string) *routebed.Bed {
	return routebed.Start(t, routebed.Options{Store: store, Policy: "schema: {json: order.json}, " + policy, Files: map[string]string{"order.json": orderSchema}})
}

// store keeps each body as a dead letter, and returns the ids.
func store(b *routebed.Bed, bodies ...string) (ids []string) {
	for _, body := range bodies {
		ids = append(ids, b.Settle(routebed.Permanent, routebed.Text(fmt.Sprint("m-", serial.Add(1)), body)).GetLetterId())
	}
	return ids
}

func create(b *routebed.Bed, fields string) *dlqv1.Replay {
	var response dlqv1.CreateReplayResponse
	b.Call(http.MethodPost, "/v1/routes/orders/replays", `{"filter": {"all": true}, `+fields+`}`, &response)
	return response.GetReplay()
}

func auditOf(t *testing.T, b *routebed.Bed, action string) (entries []*dlqv1.AuditEntry) {
	listed, err := b.Platform.ListAuditEntries(t.Context(), &dlqv1.ListAuditEntriesRequest{PageSize: 1000})
	require.NoError(t, err)
	for _, entry := range listed.GetEntries() {
		if entry.GetAction() == action {
			entries = append(entries, entry)
		}
	}
	return entries
}

func TestOneJobRepairsEachLetterInItsOwnWay(t *testing.T) {
	onBothStores(t, func(t *testing.T, url string) {
		b := startWithSchema(t, url, "")
		const order = `{"z": 0.10, "customerId": "c", "amount": %s, "items": [{"debug": 1, "n": 9007199254740993}]}`
		ids := store(b, fmt.Sprintf(order, `"12.50"`), fmt.Sprintf(order, `"1234567890123456789.99"`), fmt.Sprintf(order, `"n/a"`), `{"customerId": "c"}`)
		const steps = `"repair": [{"rename": "payload.customerId", "to": "payload.customer_id"}, {"set": "payload.amount", "value": "decimal(payload.amount)"},
			{"set": "headers.v", "value": "'2'"}, {"remove": "payload.items[*].debug"}, {"set": "payload.currency", "value": "'EUR'"}, {"remove": "payload.typo"}]`

		plan := create(b, steps+`, "validateOnly": true`)
		assert.Equal(t, skips{dlqv1.Skip_SKIP_REPAIR_FAILED: 2}, routebed.Skips(plan))
		require.Len(t, plan.GetSkipExamples(), 2)
		assert.Equal(t, ids[2], plan.GetSkipExamples()[0].GetLetterId())
		assert.Equal(t, "step 2 (set payload.amount): decimal(): the text is not a number", plan.GetSkipExamples()[0].GetDetail())
		assert.Equal(t, "step 2 (set payload.amount): no such key: amount", plan.GetSkipExamples()[1].GetDetail())
		assert.Equal(t, []string{"Step 6 of the repair changes none of the letters. Check its path."}, plan.GetWarnings())
		assert.Equal(t, "2", plan.GetPreviews()[0].GetHeaderChanges()[0].GetAfter())

		job := b.AwaitReplay(t, create(b, steps).GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE)
		assert.Equal(t, routebed.Skips(plan), routebed.Skips(job))
		assert.Len(t, job.GetRepair(), 6)
		const repaired = `{"z": 0.10, "customer_id": "c", "amount": %s, "items": [{"n": 9007199254740993}], "currency": "EUR"}`
		arrivals := b.Queue.Arrivals(2)
		assert.Equal(t, fmt.Sprintf(repaired, "12.50"), arrivals[0].GetText())
		assert.Equal(t, plan.GetPreviews()[0].GetAfter(), arrivals[0].GetText())
		assert.Equal(t, fmt.Sprintf(repaired, "1234567890123456789.99"), arrivals[1].GetText())
		assert.Equal(t, "2", string(envelope.Value(envelope.Find(arrivals[0].Message, "v"))))

		// One fails again. It is the same letter, and still has its original.
		b.Settle(routebed.Handled, arrivals[0].Message)
		assert.Equal(t, ids[1], b.Settle(routebed.Permanent, arrivals[1].Message).GetLetterId())
		b.Expect(&dlqv1.Counts{Received: 4, Dead: 3, Resolved: 1})
		assert.Equal(t, fmt.Sprintf(order, `"1234567890123456789.99"`), b.Letter(t, ids[1]).GetMessage().GetText())

		entries := auditOf(t, b, "repair")
		require.Len(t, entries, 1)
		assert.Equal(t, job.GetId(), entries[0].GetTarget())
		assert.Contains(t, entries[0].GetDetail(), "rename payload.customerId to payload.customer_id; set payload.amount = decimal(payload.amount); set headers.v = '2'")

		redo := routebed.Only(ids[1])
		redo.RedoOf = job.GetId()
		b.RunReplay(t, redo)
		assert.Equal(t, arrivals[1].GetText(), b.Queue.Next().GetText())

		for _, bad := range []string{`{}`, `{"set": "payload.a"}`, `{"set": "payload.a", "value": 2}`, `{"remove": "a"}`, `{"remove": "payload.a", "set": "payload.b"}`} {
			status, body := b.REST(http.MethodPost, "/v1/routes/orders/replays", `{"filter": {"all": true}, "repair": [`+bad+`]}`)
			assert.Equal(t, http.StatusBadRequest, status, bad)
			assert.Contains(t, body, "repair[0]", bad)
		}
		b.RequireSentInAll(3)
	})
}

func TestThePlanSuggestsARepairThatSparesTheOtherLetters(t *testing.T) {
	t.Parallel()
	b := startWithSchema(t, "", "")
	ids := store(b,
		`{"customer_id":"c","currency":"USD","amount":"12.50"}`,
		`{"customerId":"c","currency":"USD","amount":1.10}`,
		`{"customer_id":"c","amount":null}`,
		`{"customer_id":"c","currency":"USD","status":"paid"}`,
		`{"customer_id":"valid","currency":"USD"}`,
		`{"customer_id":"c","currency":"USD","status":"lost"}`,
		`not JSON`)
	planOf := func(ids ...string) *dlqv1.Replay {
		request := routebed.Only(ids...)
		request.ValidateOnly = true
		return b.StartReplay(t, request)
	}
	assert.Empty(t, planOf(ids[4:]...).GetSuggestedRepair())
	require.Len(t, planOf(ids[0], ids[6]).GetSuggestedRepair(), 1)
	assert.Equal(t, "decimal(payload.amount)", planOf(ids[0], ids[6]).GetSuggestedRepair()[0].GetValue())

	// A step keeps its short form while every letter has its field.
	mixed := planOf(ids[0], ids[1], store(b, `{"customer_id":"c","currency":"USD","amount":"n/a"}`)[0]).GetSuggestedRepair()
	require.Len(t, mixed, 2)
	assert.Equal(t, "decimal(payload.amount)", mixed[1].GetValue())

	plan := planOf(ids...)
	assert.EqualValues(t, 4, plan.GetSuggestedRepairFixes())
	request := routebed.Only(ids...)
	request.Repair = plan.GetSuggestedRepair()
	assert.Equal(t, skips{dlqv1.Skip_SKIP_STILL_INVALID: 1, dlqv1.Skip_SKIP_REPAIR_FAILED: 1}, routebed.Skips(b.RunReplay(t, request)))
	var got []string
	for _, arrival := range b.Queue.Arrivals(5) {
		got = append(got, arrival.GetText())
	}
	assert.Equal(t, []string{
		`{"customer_id":"c","currency":"USD","amount":12.50}`,
		`{"customer_id":"c","currency":"USD","amount":1.10}`,
		`{"customer_id":"c","amount":null,"currency":"EUR"}`,
		`{"customer_id":"c","currency":"USD","status":"PAID"}`,
		`{"customer_id":"valid","currency":"USD"}`,
	}, got)
}

func TestNoAnswerAboutARepairQuotesAHiddenValue(t *testing.T) {
	t.Parallel()
	const card = "4111222233334444"
	b := startWithSchema(t, "", "redact: [payload.card]")
	store(b, `{"customer_id":"c","currency":"USD","amount":"1.50","card":"`+card+`"}`)

	copied := b.AwaitReplay(t, create(b, `"repair": [{"set": "payload.reference", "value": "payload.card.reverse()"}]`).GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE)
	assert.Equal(t, skips{dlqv1.Skip_SKIP_REPAIR_FAILED: 1}, routebed.Skips(copied))
	_, items := b.REST(http.MethodGet, "/v1/replays/"+copied.GetId()+"/items", "")
	assert.Contains(t, items, "step 1 (set payload.reference): the expression reads a redacted value")

	suggested := create(b, `"validateOnly": true`).GetSuggestedRepair()
	require.Len(t, suggested, 1)
	steps := fmt.Sprintf(`"repair": [{"set": %q, "value": %q}, {"set": "headers.card", "value": "'%s'"}]`, suggested[0].GetSet(), suggested[0].GetValue(), card)
	assert.NotContains(t, create(b, steps+`, "validateOnly": true`).String(), card)
	create(b, steps)
	assert.Equal(t, `{"customer_id":"c","currency":"USD","amount":1.50,"card":"`+card+`"}`, b.Queue.Next().GetText())
	for _, path := range []string{"/v1/replays", "/v1/audit"} {
		_, body := b.REST(http.MethodGet, path, "")
		assert.Contains(t, body, "decimal(payload.amount)")
		assert.NotContains(t, body, card, path)
	}
}

func TestAPlanDoesNotConfirmAGuess(t *testing.T) {
	t.Parallel()
	const right, wrong = "opensesame", "letmeinnow"
	b := routebed.Start(t, routebed.Options{Policy: "redact: [payload.password]"})
	store(b, `{"password":"`+right+`"}`)
	for _, change := range []string{
		`"patch": "{\"x\": \"GUESS\"}"`,
		`"repair": [{"set": "headers.x", "value": "'GUESS'"}]`,
		`"patch": "{\"x\": \"GUESS\"}", "repair": [{"set": "payload.y", "value": "size(payload.x)"}]`,
	} {
		plan := func(guess string) string {
			planned := create(b, strings.ReplaceAll(change, "GUESS", guess)+`, "validateOnly": true`)
			require.Len(t, planned.GetPreviews(), 1)
			return strings.ReplaceAll(fmt.Sprint(planned.GetCounts(), planned.GetPreviews(), planned.GetWarnings()), guess, "GUESS")
		}
		assert.Equal(t, plan(wrong), plan(right), change)
	}
}

func TestBinaryPayloadsArriveRepaired(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"order.proto": `syntax = "proto3"; message Order { int64 cents = 1; string currency = 2; }`,
		"order.avsc":  `{"type": "record", "name": "Order", "fields": [{"name": "cents", "type": "long"}, {"name": "currency", "type": "string"}]}`,
	}
	for _, tc := range []struct{ schema, stored, want string }{
		{"{proto: order.proto, message: Order}", "\x08\x02\x12\x03eur\x78\x07", "\x08\xc8\x01\x12\x03EUR\x78\x07"},
		{"{avro: order.avsc}", "\x04\x06eur", "\x90\x03\x06EUR"},
	} {
		b := routebed.Start(t, routebed.Options{Policy: "schema: " + tc.schema, Files: files})
		store(b, tc.stored)
		create(b, `"repair": [{"set": "payload.cents", "value": "payload.cents * 100"}, {"set": "payload.currency", "value": "payload.currency.upperAscii()"}]`)
		assert.Equal(t, tc.want, string(envelope.Body(b.Queue.Next())))
	}
}
