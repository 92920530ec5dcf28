package store

import (
	"context"
	"database/sql"
	"runtime"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/policy/identity"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// maxProbedRanges is the most index ranges in which NextPart looks for a dense run of ids.
	maxProbedRanges = 16
	// trustedRuns is how many parts after a dense one are taken to be dense too. Looking
	// can cost as much as reading, and a wrong guess only reads some rows in vain.
	trustedRuns = 7
	// maxSiftedBytes is the size of the largest letter that Sift looks at.
	maxSiftedBytes = 256 << 10
)

// maxPartReads leaves connections for other calls while scans run.
var maxPartReads = min(runtime.GOMAXPROCS(0), 8)

// Part is some consecutive letters of a cursor, not yet read. Parts can be read at the same time.
type Part struct {
	// Size is about how many letters it has.
	Size int

	store      *Store
	where      string
	values     []any
	low, high  int64
	descending bool
}

// NextPart returns the next part, of about limit letters, and nil at the end.
func (c *Cursor) NextPart(limit int) (*Part, error) {
	if last, dense := c.denseRun(limit); dense {
		// Reading the table in order is much faster than following an index.
		p := &Part{Size: limit, store: c.store, low: c.after + 1, high: last, descending: c.descending}
		if c.descending {
			p.low, p.high = last, c.after-1
		}
		p.where = "id BETWEEN ? AND ? AND route + 0 {in ints}" + c.where
		p.values, c.after = append(args(p.low, p.high, c.routes), c.values...), last
		return p, nil
	}
	ids := c.nextIDs(limit)
	if len(ids) == 0 || c.session.err != nil {
		return nil, c.session.err
	}
	c.after = ids[len(ids)-1]
	return c.store.partOf(ids, c.descending), nil
}

func (s *Store) partOf(ids []int64, descending bool) *Part {
	p := &Part{Size: len(ids), store: s, low: slices.Min(ids), high: slices.Max(ids), descending: descending}
	p.where, p.values = among("id", ids)
	return p
}

// idRun describes a cursor's latest dense part: it had limit letters, and moved the cursor by step.
type idRun struct {
	limit, trusted int
	step           int64
}

// denseRun says whether one of the cursor's ranges has limit letters within twice as many ids, and where they end.
func (c *Cursor) denseRun(limit int) (last int64, dense bool) {
	ranges := slices.Concat(c.ranges...)
	if c.scope == anyOfRoutes || len(ranges) == 0 || len(ranges) > maxProbedRanges {
		return 0, false
	}
	if c.run.trusted > 0 && c.run.limit == limit {
		c.run.trusted--
		return c.after + c.run.step, true
	}
	reach := int64(2 * limit)
	low, high := c.after+1, c.after+reach
	if c.descending {
		low, high = c.after-reach, c.after-1
	}
	var probes []string
	var values []any
	for _, scope := range ranges {
		probes = append(probes, "SELECT id FROM (SELECT id FROM letters WHERE "+c.scope+" AND id BETWEEN ? AND ?"+c.rangeOrder()+" LIMIT 1 OFFSET ?) probe")
		values = append(append(values, scope...), low, high, limit-1)
	}
	ends := c.session.ints(strings.Join(probes, " UNION ALL "), values...)
	if len(ends) == 0 || c.session.err != nil {
		return 0, false
	}
	c.run = idRun{limit: limit, step: ends[0] - c.after, trusted: trustedRuns}
	return ends[0], true
}

// read runs a query for the part once a connection is free for that.
func (p *Part) read(ctx context.Context, query func(r *session)) error {
	if err := p.store.partReads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.store.partReads.Release(1)
	r := p.store.reader(ctx)
	query(r)
	return r.err
}

// Letters returns the part's letters, in the cursor's order.
func (p *Part) Letters(ctx context.Context) (letters []*Letter, err error) {
	err = p.read(ctx, func(r *session) { letters = r.letters("WHERE "+p.where+" ORDER BY id", p.values...) })
	if p.descending {
		slices.Reverse(letters)
	}
	return letters, err
}

// Items returns the part's letters as a job's items, in any order, with each letter's position as its Seq.
func (p *Part) Items(ctx context.Context) ([]Item, error) {
	var item Item
	items := make([]Item, 0, p.Size)
	err := p.read(ctx, func(r *session) {
		r.each("SELECT position, id, replays, size + record_size FROM letters WHERE "+p.where, p.values,
			args(&item.Seq, &item.Letter, &item.Replays, &item.Size), func() { items = append(items, item) })
	})
	return items, err
}

// Raw is a letter's stored bytes, not decoded. They are valid only during the call that gets them.
type Raw struct {
	ID, Route int64
	// Record is an encoded dlq.v1.Letter, with the message and its only failure.
	Record, Body []byte
	Detail       string
}

// Sift returns the part without the letters that ruledOut is true of, or nil if none is left. It
// keeps, without asking, a letter that is large, has failed again, or has no sound body in its row.
func (p *Part) Sift(ctx context.Context, ruledOut func(Raw) bool) (*Part, error) {
	var raw Raw
	var payload dlqv1.PayloadState
	var failureEvent int64
	var digest, detail, record, body sql.RawBytes
	var kept []int64
	err := p.read(ctx, func(r *session) {
		r.each(`SELECT id, route, payload, failure_event, digest, detail,
				CASE WHEN record_size <= ? THEN record END, CASE WHEN size <= ? THEN body END
			FROM letters CROSS JOIN contents WHERE letter = id AND letter BETWEEN ? AND ? AND `+p.where,
			append(args(maxSiftedBytes, maxSiftedBytes, p.low, p.high), p.values...),
			args(&raw.ID, &raw.Route, &payload, &failureEvent, &digest, &detail, &record, &body), func() {
				simple := payload == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT && failureEvent == 0 && len(record) > 0 && len(body) > 0
				raw.Record, raw.Body, raw.Detail = r.open(record), r.open(body), r.openText(string(detail))
				if !simple || !ruledOut(raw) || identity.DigestOf(raw.Body) != r.openDigest(digest) {
					kept = append(kept, raw.ID)
				}
			})
	})
	if len(kept) == 0 || err != nil {
		return nil, err
	}
	return p.store.partOf(kept, p.descending), nil
}
