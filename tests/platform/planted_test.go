package platform_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/bucketbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// customer is the values that a test plants. They have no digit, which a group would mask.
type customer struct{ email, name, account string }

var (
	zoe   = customer{"zoe.quill@example.com", "Zoë Quillfeather", "acct-xylophone"}
	other = customer{"max.brandt@example.com", "Max Brandtmeier", "acct-trombone"}
)

func (c customer) values() []string { return []string{c.email, c.name, c.account} }

func (c customer) body(padding int) string {
	return fmt.Sprintf(`{"email":%q,"name":%q,"account":%q,"currency":"EURO","pad":%q}`, c.email, c.name, c.account, strings.Repeat(".", padding))
}

// vault is a gateway whose store and bucket a test can search.
type vault struct {
	*site
	store, webhook string
	bucket         *bucketbed.Bucket
}

const vaultConfig = `store: %q
log: {level: debug}
defaults:
  fan_out: allow
  retry: {delayed: [1h]}
  capture: {bucket: %q, threshold: 4096}
  alerts: {new_group: true, webhook: %q}
routes:
  orders: {source: @orders, confirms: true, ordering: {mode: hold}}
  hidden: {source: @hidden, redact: [payload.email]}
`

// onBothStores runs a test with the URL of an empty store of each kind.
func onBothStores(t *testing.T, test func(t *testing.T, store string)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t, "sqlite:dlq.db")
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		test(t, pgbed.Start(t).NewDatabase(t))
	})
}

func startVault(t *testing.T, store string, keys ...string) *vault {
	// The webhook is down, so the calls that it is owed stay in the store.
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(down.Close)
	v := &vault{store: store, webhook: down.URL, bucket: bucketbed.New(t)}
	v.site = newBroker(t).start(t, gatewaybed.Options{Config: v.config(keys...), Env: bucketbed.Env})
	return v
}

// replica starts another gateway on the same store.
func (v *vault) replica(keys ...string) *vault {
	return &vault{store: v.store, webhook: v.webhook, bucket: v.bucket, site: v.start(v.t, gatewaybed.Options{Config: v.config(keys...), Env: bucketbed.Env})}
}

func (v *vault) config(keys ...string) string {
	config := fmt.Sprintf(vaultConfig, v.store, v.bucket.S3URL(), v.webhook)
	if len(keys) > 0 {
		config += "encryption: {keys: [" + strings.Join(keys, ", ") + "]}\n"
	}
	return config
}

func (v *vault) failure(route string, c customer, key string, padding int) *dlqv1.Failure {
	m := v.message(route, c.body(padding), envelope.NewHeader("X-Account", []byte(c.account)))
	envelope.SetID(m, fmt.Append(nil, c.email, "/", messageNumber.Add(1)))
	envelope.SetKey(m, []byte(c.account+"/"+key))
	return &dlqv1.Failure{
		Message: m, Reason: rejected, RequestId: string(envelope.ID(m)),
		Error: &dlqv1.Error{Type: "Declined", Message: "no credit for " + c.name, Stack: "charge(" + c.email + ")"},
	}
}

// plantedLetters is how many letters plant makes. The last is on the route "hidden".
const plantedLetters = 8

// plant puts a customer's values into every place of the store that it can reach.
func (v *vault) plant(c customer) (replays []string) {
	t, ctx := v.t, v.t.Context()
	ids := v.report("orders", v.failure("orders", c, "dead", 0), v.failure("orders", c, "in a bucket", 5000),
		v.failure("orders", c, "discarded", 3000), v.failure("orders", c, "resolved", 0), v.failure("orders", c, "sent", 0))
	retrying := v.failure("orders", c, "retrying", 0)
	retrying.Reason, retrying.Attempt = dlqv1.Reason_REASON_TIMEOUT, new(int32(9))
	must(v.Messages.BatchReportFailures(ctx, &dlqv1.BatchReportFailuresRequest{Route: "orders", Failures: []*dlqv1.Failure{retrying}}))(t)
	parked := must(v.Messages.Screen(ctx, &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{v.failure("orders", c, "dead", 0).GetMessage()}}))(t)
	require.Equal(t, dlqv1.Action_ACTION_PARKED, parked.GetVerdicts()[0].GetAction())
	v.report("hidden", v.failure("hidden", c, "dead", 0))

	// Healthy messages are in the sample, and leave completions.
	var handled []*dlqv1.Message
	for i := range 20 {
		handled = append(handled, v.failure("orders", c, fmt.Sprint("healthy ", i), 1+i).GetMessage())
	}
	must(v.Messages.Screen(ctx, &dlqv1.ScreenRequest{Route: "orders", Messages: handled}))(t)
	must(v.Messages.Complete(ctx, &dlqv1.CompleteRequest{Route: "orders", Messages: handled}))(t)

	note := "asked by " + c.name
	must(v.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: ids[2:3], Contains: &c.email}, Note: note}))(t)
	must(v.Letters.ResolveLetters(ctx, &dlqv1.ResolveLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: ids[3:4]}, Note: note}))(t)
	sent := v.RunReplay(t, &dlqv1.CreateReplayRequest{
		Route: "orders", Note: note, RequestId: "replay " + c.email, Patch: fmt.Sprintf(`{"buyer": %q}`, c.name),
		Filter: &dlqv1.Filter{Ids: ids[4:5], Where: new(fmt.Sprintf(`payload.account == %q && payload.currency == "EURO"`, c.account))},
	})
	require.EqualValues(t, 1, sent.GetCounts().GetSent(), "%v", sent)
	require.Contains(t, v.take("orders", 1)[0], c.email)
	group := v.Letter(t, ids[0]).GetGroupId()
	code, answer := v.REST(http.MethodPatch, "/v1/routes/orders/groups/"+group, fmt.Sprintf(`{"note": "call %s", "ticketUrl": "https://tickets.test/?q=%s"}`, c.name, c.account))
	require.Equal(t, http.StatusOK, code, answer)
	gatewaybed.Await(t, "an alert that quotes the error", func() string { return fmt.Sprint(v.alerts("orders")) },
		func(alerts string) bool { return strings.Contains(alerts, strings.Fields(c.name)[1]) })
	return []string{sent.GetId()}
}

// places returns the bytes of the log, the gateway's files, the bucket's objects and PostgreSQL's tables, by name.
func (v *vault) places() map[string][]byte {
	places := map[string][]byte{"the log": []byte(v.Output())}
	for key, data := range v.bucket.Objects() {
		places["the object "+key] = data
	}
	require.NoError(v.t, filepath.WalkDir(v.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			places["the file "+entry.Name()], err = os.ReadFile(path)
		}
		return err
	}))
	if !strings.HasPrefix(v.store, "sqlite:") {
		db := must(sql.Open("pgx", v.store))(v.t)
		defer db.Close()
		columns := v.readAll(db, `SELECT table_name || '.' || column_name || ' ' FROM information_schema.columns
			WHERE table_schema = 'public' AND data_type IN ('text', 'bytea')`)
		for column := range strings.FieldsSeq(string(columns)) {
			table, _, _ := strings.Cut(column, ".")
			places["the column "+column] = v.readAll(db, "SELECT "+column+" FROM "+table)
		}
	}
	return places
}

func (v *vault) readAll(db *sql.DB, query string) (all []byte) {
	rows := must(db.QueryContext(v.t.Context(), query))(v.t)
	defer rows.Close()
	for rows.Next() {
		var value []byte
		require.NoError(v.t, rows.Scan(&value))
		all = append(all, value...)
	}
	require.NoError(v.t, rows.Err())
	return all
}

// holders names the places that have one of the values.
func holders(places map[string][]byte, values ...string) (found []string) {
	for place, data := range places {
		for _, value := range values {
			if bytes.Contains(data, []byte(value)) {
				found = append(found, fmt.Sprintf("%s has %q", place, value))
			}
		}
	}
	slices.Sort(found)
	return found
}

// responses returns the answer of every call that reads, by name. It asks about every route and letter, and some replays.
func (v *vault) responses(replays []string) map[string][]byte {
	var requests []fields
	for _, route := range []string{"orders", "hidden"} {
		requests = append(requests, fields{"route": route, "includePayload": true})
	}
	for _, letter := range v.AllLetters(v.t, "-", nil) {
		requests = append(requests, fields{"route": letter.GetRoute(), "letter": letter.GetId()})
	}
	for _, id := range replays {
		requests = append(requests, fields{"route": "orders", "replay": id})
	}
	responses := map[string][]byte{}
	for _, r := range allRPCs() {
		if !slices.ContainsFunc([]string{"Get", "List", "Export"}, func(verb string) bool { return strings.HasPrefix(r.name(), verb) }) {
			continue
		}
		asked := map[string]bool{}
		for _, request := range requests {
			if own := fmt.Sprint(r.own(request)); !asked[own] {
				asked[own] = true
				responses[r.name()] = append(responses[r.name()], transports["REST"](v.t, v.Client, r, request).body...)
			}
		}
	}
	return responses
}
