package store_test

import (
	"path/filepath"
	"testing"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func (f *fixture) TestDeletesOnlyObjectsThatNoLetterTook() {
	dir := f.t.TempDir()
	objects := func() []string { return must(filepath.Glob(filepath.Join(dir, "*"))) }
	taken, late := must(store.Encode(record(present), []byte("taken"))), must(store.Encode(record(present), []byte("body")))
	f.NoError(f.store.Offload(f.ctx, f.route, []*store.Encoded{&taken, &late}, "file://"+dir))
	id := f.addContent(taken, "taken")
	// A caller that missed the answer to its commit may think that the object is unused.
	f.write(func(tx *store.Tx) { tx.Abandon(taken) })

	f.NoError(f.store.DeleteOrphans(f.ctx, f.other))
	f.Len(objects(), 2, "the second letter may still be on its way")

	f.write(func(tx *store.Tx) { tx.Exec("UPDATE uploads SET expire_time = 1") })
	f.NoError(f.store.DeleteOrphans(f.ctx, f.other))
	f.Len(objects(), 1)
	f.Equal("taken", string(envelope.Body(f.read(id).GetMessage())))

	f.ErrorIs(f.store.Write(f.ctx, f.route, func(tx *store.Tx) error {
		tx.Create(letterIn(dead), late)
		return nil
	}), store.ErrUnavailable, "no letter may point to a deleted object")
	f.Equal([]int{1, 0, 0}, []int{f.rows("letters"), f.rows("uploads"), f.rows("orphans")})
}

func TestACopyLeavesTheOriginalsObjectsAlone(t *testing.T) {
	f, dir := newFixture(t, sqliteURL(t)), t.TempDir()
	early, late := must(store.Encode(record(present), []byte("early"))), must(store.Encode(record(present), []byte("late")))
	f.NoError(f.store.Offload(f.ctx, f.route, []*store.Encoded{&early, &late}, "file://"+dir))
	earlyID := f.addContent(early, "early")
	path := filepath.Join(t.TempDir(), "backup.db")
	f.NoError(store.Backup(f.ctx, f.url, path))
	lateID := f.addContent(late, "late")

	copied := &fixture{Assertions: f.Assertions, t: t, ctx: f.ctx, url: "sqlite:" + path, route: f.route}
	copied.open()
	copied.purge(earlyID)
	copied.write(func(tx *store.Tx) { tx.Exec("UPDATE uploads SET expire_time = 1") })
	f.NoError(copied.store.DeleteOrphans(f.ctx, f.other))
	f.Equal(present, f.read(earlyID).GetPayloadState())

	// Resuming a route says that the copy has taken the original's place.
	copied.write(func(tx *store.Tx) { tx.Route.Paused, tx.Route.PauseDetail = false, "" })
	f.NoError(copied.store.DeleteOrphans(f.ctx, f.other))
	f.Len(must(filepath.Glob(filepath.Join(dir, "*"))), 1)
	f.Equal(present, f.read(lateID).GetPayloadState())
}

func (f *fixture) TestADamagedRowIsOneUnreadableLetter() {
	ids := []int64{f.add(dead), f.add(dead), f.add(dead)}
	f.write(func(tx *store.Tx) {
		tx.Exec("UPDATE contents SET body = ? WHERE letter = ?", []byte("bodx"), ids[0])
		tx.Exec("UPDATE contents SET record = ? WHERE letter = ?", []byte{0xff}, ids[1])
	})

	contents := must(f.store.Contents(f.ctx, ids, true))

	for _, id := range ids[:2] {
		f.Equal(dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE, contents[id].GetPayloadState())
		f.Contains(contents[id].GetPayloadProblem(), "damaged")
		f.Nil(envelope.Body(contents[id].GetMessage()))
	}
	f.Equal("body", string(envelope.Body(contents[ids[2]].GetMessage())))
}

func (f *fixture) TestJoinsPartsUpToTheFirstGap() {
	f.write(func(tx *store.Tx) {
		for offset, data := range map[int64]string{0: "abc", 1: "b", 2: "cde", 6: "g"} {
			tx.SavePart(digest("x"), offset, []byte(data))
		}
		tx.SavePart(digest("y"), 0, []byte("other"))
		tx.ForgetParts()
	})
	f.Equal("abcde", string(must(f.store.ReadParts(f.ctx, f.route, digest("x")))))
	f.Empty(must(f.store.ReadParts(f.ctx, f.other, digest("x"))))

	f.write(func(tx *store.Tx) { tx.DropParts(digest("x")) })
	f.Equal(1, f.rows("import_parts"))
	f.write(func(tx *store.Tx) {
		tx.Exec("UPDATE import_parts SET expire_time = 1")
		tx.ForgetParts()
	})
	f.Zero(f.rows("import_parts"))
}

func (f *fixture) TestFindsByFailureTime() {
	timed := func(created, failed policy.Instant) int64 {
		return f.add(dead, func(l *store.Letter) { l.CreateTime, l.FailureTime = created, failed })
	}
	adopted, untimed, returned := timed(500, 100), timed(200, 0), timed(100, 300)
	for want, bounds := range map[int64][2]policy.Instant{adopted: {100, 200}, untimed: {200, 300}, returned: {300, 900}} {
		q := store.Query{Routes: []int64{f.route}, FailedSince: &bounds[0], FailedUntil: &bounds[1]}
		f.Equal([]int64{want}, store.IDs(must(f.store.Find(f.ctx, q, 0, false).Next(10))))
	}
}
