package store_test

import (
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

func (f *fixture) besideClaims(change func(*store.Tx)) (commit *store.Tx) {
	f.NoError(f.store.WriteBesideClaims(f.ctx, f.route, func(tx *store.Tx) error {
		commit = tx
		change(tx)
		return nil
	}))
	return commit
}

func (f *fixture) claim(id int64) *store.Tx {
	return f.besideClaims(func(tx *store.Tx) {
		tx.Claim()
		l := load(tx, id)
		step, send := lifecycle.Claim(l.Status, lifecycle.Dispatch{Letter: id, Job: 1}, tx.Now)
		tx.Apply(l, send, step)
	})
}

func (f *fixture) TestEveryReaderSeesAClaimedLetterAsSending() {
	find := func(states ...dlqv1.State) []*store.Letter {
		return must(f.store.Find(f.ctx, store.Query{Routes: []int64{f.route}, States: states}, 0, false).Next(9))
	}
	for name, read := range map[string]func(id int64) *store.Letter{
		"by id":     func(id int64) *store.Letter { return must(f.store.Letter(f.ctx, id)) },
		"in a list": func(int64) *store.Letter { return find(dead, sending)[0] },
		"in a write": func(id int64) *store.Letter {
			return ask(f, func(tx *store.Tx) *store.Letter { return load(tx, id) })
		},
		"in a rehearsal": func(id int64) (l *store.Letter) {
			must(f.store.Rehearse(f.ctx, f.route, func(tx *store.Tx) error {
				l = load(tx, id)
				return nil
			}))
			return l
		},
		"after a restart": func(int64) *store.Letter {
			f.NoError(f.store.Close())
			f.open()
			return find(sending)[0]
		},
	} {
		id := f.add(dead, func(l *store.Letter) { l.Detail = "an old detail" })
		want := f.claim(id).Letter(id).Status
		f.Equal(1, f.rows("claims"), name)
		f.EqualValues(1, f.summary(f.route).Letters[sending], name)

		f.Equal(want, read(id).Status, name)
		f.Zero(f.rows("claims"), name)
		f.purge(id)
	}
}

func (f *fixture) TestAClaimEndsTheSameWhateverComesBetween() {
	for name, between := range map[string]func(){
		"nothing":        func() {},
		"a read":         func() { must(f.store.Find(f.ctx, store.Query{Routes: []int64{f.route}}, 0, false).Next(1)) },
		"another letter": func() { f.purge(f.add(dead)) },
	} {
		first, second := f.add(dead), f.add(dead)
		chain := []*store.Tx{f.claim(first), f.claim(second)}
		between()
		confirmed := f.besideClaims(func(tx *store.Tx) {
			tx.Continue(chain)
			move(tx, load(tx, first), policy.Confirm, sent, "")
		})
		// The broker does not answer for the second.
		f.besideClaims(func(tx *store.Tx) { tx.Continue([]*store.Tx{chain[1], confirmed}) })

		f.Zero(f.rows("claims"), name)
		f.Equal(confirmed.Letter(first).Status, must(f.store.Letter(f.ctx, first)).Status, name)
		f.Equal(sending, f.state(second), name)
		counts := f.summary(f.route).Letters
		f.Equal([]int64{0, 1, 1}, []int64{counts[dead], counts[sending], counts[sent]}, name)
		f.purge(first)
		f.purge(second)
	}
}

func (f *fixture) TestTheNextBatchSeesAClaimedLetterOfItsKey() {
	withKey := func(l *store.Letter) { l.BusinessKey = "order-7" }
	first := f.add(dead, withKey)
	f.add(dead, withKey)
	f.claim(first)
	var outstanding []*store.Letter
	f.besideClaims(func(tx *store.Tx) { outstanding = tx.Outstanding([]string{"order-7"}) })
	f.Equal([]int64{first}, store.IDs(outstanding))
}
