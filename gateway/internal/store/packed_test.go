package store_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/match"
)

func (f *fixture) TestFindsPagedSightingsUntilTheyArePurged() {
	random := rand.New(rand.NewPCG(1, 2))
	want := map[string][]match.Sighting{}
	var lookups []string
	var ids []int64
	for range 3 {
		f.write(func(tx *store.Tx) {
			for range 150 {
				l := letterIn(dead)
				create(tx, l)
				position := random.IntN(400)
				// The same sequence number at another time is another entry, in the same slot.
				entry := []byte{1, 8: byte(random.IntN(2)), 15: byte(position >> 8), 16: byte(position)}
				for _, lookup := range []string{identity.OfEntry("dead", entry), identity.OfOrigin(&dlqv1.Origin{Position: strconv.Itoa(position * position)})} {
					s := match.Sighting{Lookup: lookup, Letter: l.ID, Proof: identity.ProofOf(digest(strconv.Itoa(random.Int())), nil)}
					tx.Sight(s)
					want[lookup], lookups = append(want[lookup], s), append(lookups, lookup)
				}
				ids = append(ids, l.ID)
			}
		})
	}
	f.Positive(f.rows("sighting_pages"))
	f.Positive(f.rows("sightings"))

	random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	for gone := range slices.Chunk(ids, 200) {
		asked := slices.DeleteFunc(slices.Clone(lookups), func(string) bool { return random.IntN(3) > 0 })
		found := ask(f, func(tx *store.Tx) map[string][]match.Sighting { return tx.Sightings(asked) })
		f.Subset(asked, slices.Collect(maps.Keys(found)))
		for _, lookup := range asked {
			f.ElementsMatch(want[lookup], found[lookup])
		}
		f.write(func(tx *store.Tx) {
			tx.Load(gone)
			var letters []*store.Letter
			for _, id := range gone {
				letters = append(letters, tx.Letter(id))
			}
			tx.Purge(letters)
		})
		for lookup := range want {
			want[lookup] = slices.DeleteFunc(want[lookup], func(s match.Sighting) bool { return slices.Contains(gone, s.Letter) })
		}
	}
	f.Zero(f.rows("sighting_pages") + f.rows("sightings"))
}

func (f *fixture) TestItemsOfManyBlocksKeepTheirResults() {
	random := rand.New(rand.NewPCG(3, 4))
	items := make([]store.Item, 5*store.ItemsPerBlock+7)
	want := make([]store.ItemReport, len(items))
	for i := range items {
		items[i] = store.Item{Seq: int64(i + 1), Letter: random.Int64N(1<<50) + 1, Replays: random.Int64N(3), Size: random.Int64N(1 << 30)}
		want[i] = store.ItemReport{Item: store.Item{Seq: items[i].Seq, Letter: items[i].Letter}, Result: itemPending}
	}
	job := &store.Job{Request: &dlqv1.CreateReplayRequest{}}
	f.write(func(tx *store.Tx) {
		tx.CreateJob(job)
		tx.AddItems(job.ID, items[:2*store.ItemsPerBlock])
		tx.AddItems(job.ID, items[2*store.ItemsPerBlock:])
	})
	for range 3 {
		f.write(func(tx *store.Tx) {
			for range 3000 {
				item := &want[random.IntN(len(want))]
				result := []store.Result{itemSent, itemSkipped, itemReturned, itemResolved}[random.IntN(4)]
				detail := []string{"", "because", "since"}[random.IntN(3)]
				tx.SetResult(job.ID, item.Seq, result, detail)
				if slices.Contains(policy.ItemStatesBefore(result.State), item.State) {
					item.Result, item.Detail = result, detail
				}
			}
		})
	}

	f.Equal(want, must(f.store.Items(f.ctx, job.ID, 0, 0, len(want)+1)))
	f.Equal(want[999:2001], must(f.store.Items(f.ctx, job.ID, 0, 999, 1002)))
	tally := store.Tally{}
	var pending []store.Item
	for i, item := range want {
		tally[item.Result]++
		if item.Result == itemPending && item.Seq > 1000 {
			pending = append(pending, items[i])
		}
	}
	f.Equal(pending, must(f.store.PendingItems(f.ctx, job.ID, 1000, len(want))))
	f.Equal(tally, ask(f, func(tx *store.Tx) store.Tally { return tx.Job(job.ID).Tally }))

	f.NoError(f.store.DeleteJob(f.ctx, f.route, job.ID))
	f.Zero(f.rows("item_blocks") + f.rows("item_details"))
}
