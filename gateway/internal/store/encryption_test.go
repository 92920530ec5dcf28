package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

func testKey(fill byte) *seal.Key {
	return must(seal.ParseKey(base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{fill}, 32))))
}

// Each round writes the same keys, under another encryption key. No rewrite runs between the
// rounds, so the last one finds rows in three forms.
func (f *fixture) TestLookupsFindRowsOfEveryEncryptionKey() {
	const businessKey, orderKey = "secret-business" + binaryKey, "secret-order"
	lookup, payload := identity.OfRequest("secret-request"), digest("body")
	proof := identity.ProofOf(payload, nil)
	job := &store.Job{Request: &dlqv1.CreateReplayRequest{RequestId: "secret-job"}, State: dlqv1.ReplayState_REPLAY_STATE_PAUSED}
	var ids []int64
	check := func() {
		rounds := int64(len(ids))
		twins := ask(f, func(tx *store.Tx) []*store.Letter { return tx.Twins([]string{businessKey}, []identity.Digest{payload}) })
		f.Equal(ids[rounds-1], twins[len(twins)-1].ID)
		f.Len(ask(f, func(tx *store.Tx) []*store.Letter { return tx.Outstanding([]string{businessKey}) }), len(ids))
		queue := ask(f, func(tx *store.Tx) store.Queue { return tx.Queues([]string{orderKey})[orderKey] })
		f.Equal([]int64{ids[0], rounds}, []int64{queue.Head.ID, queue.LastPosition})
		f.Equal(rounds, ask(f, func(tx *store.Tx) int64 { return tx.Marks([]string{orderKey})[orderKey].Position }))
		completions := ask(f, func(tx *store.Tx) []lifecycle.Completion { return tx.Completions([]string{businessKey})[businessKey] })
		f.Len(completions, 1)
		f.Equal(payload, completions[0].Digest)
		f.Equal(rounds > 1, completions[0].Place == 0, "completions from different places leave the place unknown")
		f.Equal([]match.Sighting{{Lookup: lookup, Letter: ids[0], Proof: proof}},
			ask(f, func(tx *store.Tx) []match.Sighting { return tx.Sightings([]string{lookup})[lookup] }))
		f.Equal(job.ID, ask(f, func(tx *store.Tx) *store.Job { return tx.JobByRequest("secret-job") }).ID)
		f.Equal(strings.Repeat("secret", len(ids)), string(must(f.store.ReadParts(f.ctx, f.route, payload))))
		for _, id := range ids {
			l := must(f.store.Letter(f.ctx, id))
			f.Equal([]any{businessKey, orderKey, payload, "secret-detail"}, []any{l.BusinessKey, l.OrderKey, l.Digest, l.Detail})
			f.Equal(rounds > 1, l.Flags.Has(lifecycle.SharesKey))
			f.Equal("body", must(f.store.Contents(f.ctx, ids, true))[id].GetMessage().GetText()+
				string(must(f.store.Contents(f.ctx, ids, true))[id].GetMessage().GetData()))
		}
	}

	first, second := testKey(1), testKey(2)
	for round, keys := range []seal.Ring{nil, {first}, {second, first}} {
		f.NoError(f.store.SetKeys(f.ctx, keys))
		ids = append(ids, f.add(inDoubt, func(l *store.Letter) {
			l.BusinessKey, l.OrderKey, l.Position, l.Detail = businessKey, orderKey, int64(round+1), "secret-detail"
		}))
		f.write(func(tx *store.Tx) {
			tx.Sight(match.Sighting{Lookup: lookup, Letter: ids[0], Proof: proof})
			tx.Complete(businessKey, lifecycle.Completion{Digest: payload, Time: tx.Now, Place: identity.Place(round + 1)})
			tx.SetMarks(map[string]lifecycle.Mark{orderKey: {Log: "0/", Position: int64(round + 1), Time: tx.Now}})
			tx.SavePart(payload, 0, []byte("secret"))
			tx.SavePart(payload, int64(6*round), []byte("secret"))
			if round == 0 {
				tx.CreateJob(job)
				tx.SaveJob(job)
			}
		})
		check()
		if round == 0 {
			f.NotEmpty(f.columnsHolding("secret", string(payload[:])))
		}
	}

	f.ErrorIs(f.store.SetKeys(f.ctx, seal.Ring{second}), store.ErrMissingKey)
	f.NoError(f.store.ForgetCompletions(f.ctx, f.route, store.Now()))
	f.True(must(f.store.NewReencrypter().Run(f.ctx)))
	f.Empty(f.columnsHolding("secret", string(payload[:])))
	f.NoError(f.store.Close())
	f.store = must(store.Open(f.ctx, store.Options{URL: f.url, Lease: patience, Keys: seal.Ring{second}}))
	defer f.store.Close()
	f.NoError(f.store.ForgetCompletions(f.ctx, f.route, store.Now()))
	check()
	f.purge(ids[0])
	f.Zero(f.rows("sightings"))
}

// columnsHolding returns the sealed columns in which some row has one of the texts.
func (f *fixture) columnsHolding(texts ...string) (found []string) {
	db := f.database()
	for _, name := range store.SealedColumns() {
		table, column, _ := strings.Cut(name, ".")
		for _, value := range textsOf(f.t, db, "SELECT "+column+" FROM "+table+" WHERE "+column+" IS NOT NULL") {
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(value, text) }) {
				found = append(found, name)
			}
		}
	}
	return found
}

func textsOf(t *testing.T, db *sql.DB, query string) (texts []string) {
	rows := must(db.QueryContext(t.Context(), query))
	defer rows.Close()
	for rows.Next() {
		var text []byte
		require.NoError(t, rows.Scan(&text))
		texts = append(texts, string(text))
	}
	require.NoError(t, rows.Err())
	return texts
}

func (f *fixture) TestARewriteCoversManyStepsAndRoutes() {
	const perRoute = 700
	var ids []int64
	for _, route := range []int64{f.route, f.other} {
		letters := make([]*store.Letter, perRoute)
		for i := range letters {
			letters[i] = letterIn(sent)
			letters[i].BusinessKey = fmt.Sprint("secret-", i)
		}
		f.writeTo(route, func(tx *store.Tx) {
			create(tx, letters...)
			for _, l := range letters {
				tx.Sight(match.Sighting{Lookup: identity.OfRequest(l.BusinessKey), Letter: l.ID})
				tx.Complete(l.BusinessKey, lifecycle.Completion{Digest: l.Digest})
			}
		})
		ids = append(ids, store.IDs(letters)...)
	}
	f.NoError(f.store.SetKeys(f.ctx, seal.Ring{testKey(1)}))
	f.True(must(f.store.NewReencrypter().Run(f.ctx)))
	f.Empty(f.columnsHolding("secret", "body"))
	f.Equal([]int{len(ids), len(ids), len(ids)}, []int{f.rows("sightings"), f.rows("completions"), f.rows("letter_keys")})
	f.Len(ask(f, func(tx *store.Tx) []*store.Letter { return tx.Outstanding([]string{"secret-0", "secret-699"}) }), 2)
}

// plainColumns can hold no part of a message, an error, a filter or a note.
var plainColumns = strings.Fields(`
	store.id store.home store.rewrite_problem
	routes.name routes.owner routes.redact routes.lease_holder routes.pause_detail routes.key_state
	replicas.id replicas.first_key
	contents.pointer orphans.pointer uploads.pointer
	sighting_pages.name sighting_pages.entries marks.log group_links.spans claims.updates
	jobs.creator jobs.progress item_blocks.results item_blocks.letters
	audit.actor audit.action audit.target
	notifications.webhook auto_replays.name auto_replays.memory
	approvals.reason approvals.requester approvals.subject approvals.decider approvals.selection unapproved.person
	sessions.id sessions.person mailboxes.address mail.recipient mail.id
`)

// selfSealedColumns are encrypted with a secret that only a client has.
var selfSealedColumns = []string{"sessions.data", "mail.body"}

func TestEveryTextColumnIsSealedOrKnownToBeHarmless(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sqliteURL(t))
	columns := textsOf(t, f.database(), `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND c.type IN ('TEXT', 'BLOB')`)
	f.ElementsMatch(slices.Concat(store.SealedColumns(), plainColumns, selfSealedColumns), columns,
		"seal a new column and add it to privateTables, or add it to plainColumns")
}

// A frozen replica can miss a change of key, and wake up afterwards.
func aReplicaWithoutTheKeyChangesNothing(t *testing.T, url string) {
	f := newFixture(t, url)
	f.NoError(f.store.Close())
	frozen := must(store.Open(f.ctx, store.Options{URL: url, Lease: patience}))
	defer frozen.Close()
	must(f.database().ExecContext(f.ctx, "UPDATE replicas SET expire_time = 0"))
	f.store = must(store.Open(f.ctx, store.Options{URL: url, Lease: patience, Keys: seal.Ring{testKey(1)}}))
	defer f.store.Close()
	id := f.add(dead)

	for _, route := range []int64{f.route, f.newRoute()} {
		f.ErrorIs(frozen.Write(f.ctx, route, func(tx *store.Tx) error {
			create(tx, letterIn(dead))
			return nil
		}), store.ErrMissingKey)
	}
	f.Equal(1, f.rows("letters"))

	ctx, stop := context.WithCancel(f.ctx)
	var attending sync.WaitGroup
	defer attending.Wait()
	defer stop()
	attending.Go(func() { frozen.Attend(ctx) })
	f.Eventually(func() bool { return errors.Is(frozen.Ping(f.ctx), store.ErrMissingKey) }, patience, tick)
	_, err := frozen.Contents(f.ctx, []int64{id}, true)
	f.ErrorIs(err, store.ErrMissingKey)
}
