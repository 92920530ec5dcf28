package store_test

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/match"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

func (f *fixture) addContent(content store.Encoded, body string) int64 {
	l := letterIn(dead)
	l.Size, l.Digest = int64(len(body)), digest(body)
	f.write(func(tx *store.Tx) { tx.Create(l, content) })
	return l.ID
}

func (f *fixture) read(id int64) *dlqv1.Letter {
	return must(f.store.Contents(f.ctx, []int64{id}, true))[id]
}

func (f *fixture) TestKeepsContents() {
	for _, body := range [][]byte{{}, []byte(binaryKey), bytes.Repeat([]byte{0, 1, 2, 3}, 1<<18)} {
		want := record(present)
		want.IdempotencyKey, want.OrderingKey = "business", "order"
		id := f.addContent(must(store.Encode(want, body)), string(body))
		f.Empty(cmp.Diff(want, must(f.store.Contents(f.ctx, []int64{id, -1}, false))[id], protocmp.Transform()))
		f.Equal(body, envelope.Body(f.read(id).GetMessage()))
	}
	null := f.addContent(must(store.Encode(record(dlqv1.PayloadState_PAYLOAD_STATE_NULL), nil)), "")
	f.Nil(envelope.Body(f.read(null).GetMessage()), "null is not empty")

	full := &store.Letter{
		CreateTime: 1 << 50, Payload: present, Size: 1 << 33, Position: 1 << 62, Digest: digest("x"), BusinessKey: binaryKey, OrderKey: "\xfe",
		Status: lifecycle.Status{
			State: sent, Send: 1, StateTime: 2 << 50, DueTime: 3 << 50, Rung: 2, Replays: 3, Attempts: 1 << 40, Group: timeouts.ID,
			Reason: timeouts.Reason, FailureTime: 4 << 50, Flags: lifecycle.PossibleDuplicate | lifecycle.Unclaimed, Detail: "why",
		},
	}
	f.write(func(tx *store.Tx) { create(tx, full) })
	f.Empty(cmp.Diff(full, must(f.store.Letter(f.ctx, full.ID)), cmpopts.IgnoreUnexported(store.Letter{})))

	f.write(func(tx *store.Tx) {
		l := load(tx, full.ID)
		tx.Record(l, &dlqv1.Event{Detail: "failed"})
		l.FailureEvent = l.Events
		tx.Record(l, &dlqv1.Event{Detail: "noted"})
		move(tx, l, policy.Fail, dead, binaryKey+strings.Repeat("é", 5000))
	})
	ids := []int64{full.ID, null}
	details := func(events map[int64][]*dlqv1.Event) (details []string) {
		f.Empty(events[null])
		for _, event := range events[full.ID] {
			f.NotNil(event.GetTime())
			details = append(details, event.GetDetail())
		}
		return details
	}
	f.Equal([]string{"failed", "noted"}, details(must(f.store.Events(f.ctx, ids))))
	f.Equal([]string{"failed"}, details(must(f.store.LatestFailures(f.ctx, ids))))
	moved := must(f.store.Letter(f.ctx, full.ID))
	f.Zero(moved.DueTime)
	f.True(utf8.ValidString(moved.Detail) && len(moved.Detail) <= 2048, "the detail is cut to valid text")
}

func (f *fixture) TestKeepsBodiesInFolder() {
	dir := filepath.Join(f.t.TempDir(), "big bodies")
	bucket := (&url.URL{Scheme: "file", Path: dir, RawQuery: "create_dir=true&no_tmp_dir=true&metadata=skip"}).String()
	objects := func() []string { return must(filepath.Glob(filepath.Join(dir, "*"))) }
	offload := func(body string) store.Encoded {
		content := must(store.Encode(record(present), []byte(body)))
		f.NoError(f.store.Offload(f.ctx, f.route, []*store.Encoded{&content}, bucket))
		return content
	}
	lost := f.addContent(offload("lost"), "lost")
	f.NoError(os.Remove(objects()[0]))
	f.Equal(dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE, f.read(lost).GetPayloadState())

	kept, purged, abandoned := f.addContent(offload(binaryKey), binaryKey), f.addContent(offload("purged"), "purged"), offload("abandoned")
	f.Len(objects(), 3)
	f.Zero(f.rows("contents WHERE body IS NOT NULL"))
	f.purge(lost)
	f.purge(purged)
	f.write(func(tx *store.Tx) { tx.Abandon(abandoned) })

	f.NoError(f.store.Close())
	f.open()
	f.NoError(f.store.DeleteOrphans(f.ctx, f.other))
	f.Len(objects(), 1)
	f.Zero(f.rows("orphans"))
	f.Equal([]byte(binaryKey), envelope.Body(f.read(kept).GetMessage()))

	content := must(store.Encode(record(present), []byte("body")))
	f.ErrorIs(f.store.Offload(f.ctx, f.route, []*store.Encoded{&content}, "file://"+filepath.Join(f.t.TempDir(), "absent")), store.ErrUnavailable)
}

func (f *fixture) TestPurgesEverything() {
	ids := []int64{f.add(discarded), f.add(discarded)}
	f.write(func(tx *store.Tx) {
		for _, id := range ids {
			tx.Record(load(tx, id), &dlqv1.Event{})
			tx.AddSend(&lifecycle.Send{Letter: id, Number: 1})
			tx.Sight(match.Sighting{Lookup: "seen", Letter: id})
		}
	})
	f.purge(ids[0])

	_, err := f.store.Letter(f.ctx, ids[0])
	f.ErrorIs(err, store.ErrNotFound)
	f.Equal(discarded, f.state(ids[1]))
	for _, table := range []string{"letters", "contents", "events", "sends", "sightings"} {
		f.Equal(1, f.rows(table), table)
	}
	s := f.summary(f.route)
	f.Equal([]int64{2, 1, 1, 4}, []int64{s.Received, s.Purged, s.Letters[discarded], s.Bytes})
}

func (f *fixture) TestKeepsSendsAndSightings() {
	id := f.add(sent)
	sends := []*lifecycle.Send{
		{Letter: id, Number: 1, Job: 7, Item: 8, ClaimTime: 9, DedupUntil: 10, Flags: lifecycle.Forced, Digest: digest("a"), Destination: "q"},
		{Letter: id, Number: 2},
	}
	original := match.Sighting{Lookup: binaryKey, Letter: id, Proof: identity.Proof{1}}
	resent := match.Sighting{Lookup: "resent", Letter: id, Send: 2}
	f.write(func(tx *store.Tx) {
		tx.AddSend(sends[1])
		tx.AddSend(sends[0])
		tx.Sight(original)
		tx.Sight(original)
		tx.Sight(resent)
	})
	f.Equal(lifecycle.Sends{id: sends}, must(f.store.Sends(f.ctx, []int64{id, -1})))
	f.Equal(map[int64][]match.Sighting{id: {original, resent}}, must(f.store.SightingsOf(f.ctx, []int64{id})))

	f.write(func(tx *store.Tx) { tx.DropSend(sends[1]) })
	left := ask(f, func(tx *store.Tx) lifecycle.Sends { return tx.Sends([]int64{id}) })
	f.Equal(sends[0], left.Get(id, 1))
	f.Nil(left.Get(id, 2))
	var seen map[string][]match.Sighting
	look := func(tx *store.Tx) { seen = tx.Sightings([]string{binaryKey, "resent", "never"}) }
	f.write(look)
	f.Equal(map[string][]match.Sighting{binaryKey: {original}}, seen)
	f.writeTo(f.other, look)
	f.Empty(seen)
}
