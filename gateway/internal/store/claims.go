package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// A send changes its letter twice, to SENDING and then to SENT, and each change rewrites
// the row and its indexes. So the sender commits the first change of a whole batch as one
// row of the table claims. When the broker answers, it changes each letter's row once.
//
// Nobody else has to know. Every other write, and every read of letters' states, first
// closes the route's claims: it makes their changes in the letters' rows. That is also how
// a claim is recovered after a crash. Counts and sends never lag.

// claim has the changes that one Tx has left out of the letters' rows.
type claim struct {
	// version is the route's, and names the stored claim.
	version int64
	updates letterUpdates
	letters []*Letter
	// rows has what is still in the row of each of the letters.
	rows []*lifecycle.Status
}

// storedUpdate is a letterUpdate as the table claims has it.
type storedUpdate struct {
	FromState dlqv1.State      `json:"from_state"`
	FromSend  int64            `json:"from_send"`
	Set       map[string]int64 `json:"set"`
	NoDetail  bool             `json:"no_detail"`
	Letters   []int64          `json:"letters"`
}

// WriteBesideClaims is Write for the sender, and leaves the route's claims open. change must
// start with Continue, or else read no letter of an open claim.
func (s *Store) WriteBesideClaims(ctx context.Context, route int64, change func(*Tx) error) error {
	return s.submit(&write{ctx: ctx, route: route, change: change, besideClaims: true})
}

// Claim makes this Tx store its changes to letters as a claim, where it can.
func (tx *Tx) Claim() { tx.claim = &claim{updates: letterUpdates{}} }

// takes adds a changed letter to the claim, which can be nil, unless the letter must be written at once.
func (c *claim) takes(l *Letter) bool {
	// The checks of the next batch find letters by their keys. A detail can quote a message.
	if c == nil || l.OrderKey != "" || l.Flags.Has(lifecycle.SharesKey) || l.Detail != "" {
		return false
	}
	c.updates.add(l)
	c.letters, c.rows = append(c.letters, l), append(c.rows, new(l.stored))
	return true
}

func (tx *Tx) flushClaim() {
	if tx.claim == nil || len(tx.claim.letters) == 0 {
		return
	}
	var updates []storedUpdate
	for update, ids := range tx.claim.updates {
		stored := storedUpdate{update.fromState, update.fromSend, map[string]int64{}, update.newDetail, ids}
		for i, changed := range update.changed {
			if changed {
				stored.Set[statusColumns[i]] = update.numbers[i]
			}
		}
		updates = append(updates, stored)
	}
	text, err := json.Marshal(updates)
	tx.fail(err)
	tx.claim.version = tx.Route.Version
	tx.exec("INSERT INTO claims (route, version, updates) VALUES (?, ?, ?)", tx.Route.ID, tx.claim.version, string(text))
	tx.Route.openClaims++
}

// closeClaims makes the changes of the route's claims in the letters' rows.
func (tx *Tx) closeClaims() {
	if tx.Route.openClaims == 0 {
		return
	}
	var text sql.RawBytes
	var updates []storedUpdate
	tx.each("SELECT updates FROM claims WHERE route = ? ORDER BY version", args(tx.Route.ID), args(&text), func() {
		var more []storedUpdate
		tx.fail(json.Unmarshal(text, &more))
		updates = append(updates, more...)
	})
	for _, stored := range updates {
		update := letterUpdate{fromState: stored.FromState, fromSend: stored.FromSend, newDetail: stored.NoDetail}
		for i, column := range statusColumns {
			update.numbers[i], update.changed[i] = stored.Set[column]
		}
		tx.updateLetters(update, stored.Letters)
	}
	tx.exec("DELETE FROM claims WHERE route = ?", tx.Route.ID)
	tx.Route.openClaims = 0
}

// closeClaims comes before a read of letters' states. It says whether the routes had a claim.
func (s *Store) closeClaims(reader *session, routes []int64) bool {
	open := reader.ints("SELECT DISTINCT route FROM claims")
	open = slices.DeleteFunc(open, func(route int64) bool { return !slices.Contains(routes, route) })
	for _, route := range open {
		if err := s.WriteEvenIfFull(reader.ctx, route, func(*Tx) error { return nil }); err != nil {
			reader.fail(fmt.Errorf("record the letters that are being sent: %w", err))
		}
	}
	return len(open) > 0
}

// Continue takes over the letters of the first of some committed Txs, and its claim, so that
// Load need not read them again. It does so only if nothing but these Txs has changed a letter
// of the route since. The others must have left those letters alone.
func (tx *Tx) Continue(chain []*Tx) {
	if !tx.follows(chain) {
		tx.closeClaims()
		return
	}
	tx.byID, tx.tracked = chain[0].byID, chain[0].tracked
	c := chain[0].claim
	if c == nil || len(c.letters) == 0 || tx.exec("DELETE FROM claims WHERE route = ? AND version = ?", tx.Route.ID, c.version) == 0 {
		return
	}
	tx.Route.openClaims--
	for i, l := range c.letters {
		l.inRow = c.rows[i]
	}
}

func (tx *Tx) follows(chain []*Tx) bool {
	for i, earlier := range chain {
		next := tx
		if i+1 < len(chain) {
			next = chain[i+1]
		}
		if earlier.Route.Version != next.firstVersion {
			return false
		}
	}
	return len(chain) > 0 && len(tx.tracked) == 0
}
