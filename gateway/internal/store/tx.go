package store

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// maxDetail bounds the explanation of a state.
const maxDetail = 2048

// Tx is one unit of work on one route. It tracks the letters that it returns,
// and writes whatever has changed in them, and in Route, when it ends.
//
// Its methods return no errors. After a failure, reads find nothing, writes do
// nothing, and Store.Write returns that failure.
type Tx struct {
	*session
	// Route is the route's row.
	Route Route
	// Now is the time of everything that happens in this Tx.
	Now policy.Instant

	store        *Store
	regrouping   bool
	rehearsal    bool
	storedRoute  Route
	firstVersion int64
	clock        policy.Instant // the database's, which all replicas agree on
	byID         map[int64]*Letter
	tracked      []*Letter
	spareIDs     []int64
	expected     int
	// takenHashes says, for the key hashes asked about, whether a stored letter has them.
	takenHashes map[int64]bool
	keyState    keyState
	storedKeys  map[string]string
	lastSealed  textPair
	// claim is set by Claim.
	claim *claim
	pending
}

// pending is what waits for the next flush. Rows lie one after another.
type pending struct {
	events, sends []any
	// firstSightings are of new letters, and laterSightings of stored ones.
	firstSightings, laterSightings []match.Sighting
	completions                    map[completion]lifecycle.Completion
	failures                       map[policy.Group]int64
	itemResults                    map[int64][]itemChange
	counts                         map[countCell]countChange
	vacatedKeys                    keyList
}

func (s *Store) newTx(conn *session, route int64, rehearsal bool) *Tx {
	tx := &Tx{session: conn, store: s, rehearsal: rehearsal, byID: map[int64]*Letter{}}
	tx.keys = &s.keys
	query := "SELECT " + routeColumns + ", {now} FROM routes WHERE id = ?"
	if !rehearsal {
		query += " {lock}"
	}
	if !tx.row(query, args(route), append(tx.Route.fields(), &tx.clock)...) {
		tx.fail(fmt.Errorf("route %d: %w", route, ErrNotFound))
	}
	// A replica that lacks a key writes nothing: it could not tell which letters exist.
	keyState, err := parseKeyState(tx.Route.keyState, s.keys.ring())
	tx.fail(err)
	tx.keyState = keyState
	tx.storedRoute, tx.firstVersion, tx.Now = tx.Route, tx.Route.Version, Now()
	return tx
}

// Load reads letters, so that Letter can return them.
func (tx *Tx) Load(ids []int64) {
	missing := make([]int64, 0, len(ids))
	for _, id := range ids {
		if tx.byID[id] == nil {
			missing = append(missing, id)
		}
	}
	if len(missing) > 0 {
		which, values := among("id", missing)
		tx.track(tx.letters("WHERE "+which, values...))
	}
}

// Letter returns a loaded letter, or nil if this route has no such letter.
func (tx *Tx) Letter(id int64) *Letter { return tx.byID[id] }

// track returns the route's letters among these, preferring copies already in use.
func (tx *Tx) track(letters []*Letter) []*Letter {
	own := letters[:0]
	for _, l := range letters {
		if l.Route != tx.Route.ID {
			continue
		}
		if tx.byID[l.ID] == nil {
			tx.byID[l.ID] = l
			tx.tracked = append(tx.tracked, l)
		}
		own = append(own, tx.byID[l.ID])
	}
	return own
}

// Expect says about how many letters Create will make, to get their ids at once.
func (tx *Tx) Expect(letters int) {
	tx.expected = letters
	tx.tracked, tx.firstSightings = slices.Grow(tx.tracked, letters), slices.Grow(tx.firstSightings, 2*letters)
	if len(tx.byID) == 0 {
		tx.byID = make(map[int64]*Letter, letters)
	}
}

// Create adds a letter and gives it an id, unless it has one.
func (tx *Tx) Create(l *Letter, content Encoded) {
	if l.ID == 0 {
		l.ID = tx.nextID()
	}
	l.Route, l.content, l.Detail = tx.Route.ID, &content, envelope.Text(l.Detail, maxDetail)
	l.recordSize = int64(len(content.record))
	if l.BusinessKey != "" {
		l.keyHash = keyHash(l.Route, tx.storedKey(l.BusinessKey))
	}
	tx.byID[l.ID] = l
	tx.tracked = append(tx.tracked, l)
	tx.Route.Received++
}

func (tx *Tx) nextID() int64 {
	if len(tx.spareIDs) == 0 && !tx.rehearsal {
		n := max(tx.expected, 1)
		tx.spareIDs = tx.ints(tx.dialect.nextIDs, n)
		if len(tx.spareIDs) == 1 {
			// The answer is the last id of a range.
			first := tx.spareIDs[0] - int64(n) + 1
			tx.spareIDs = make([]int64, n)
			for i := range tx.spareIDs {
				tx.spareIDs[i] = first + int64(i)
			}
		}
	}
	if len(tx.spareIDs) == 0 {
		// This letter will not be kept, but must differ from the others.
		return -int64(len(tx.tracked)) - 1
	}
	id := tx.spareIDs[0]
	tx.spareIDs = tx.spareIDs[1:]
	return id
}

// Apply makes a step that policy has decided. send is the one that the step is about, or nil.
func (tx *Tx) Apply(l *Letter, send *lifecycle.Send, step lifecycle.Step) {
	from, to := l.State, step.Status.State
	if (step.Change != "" || from != to) && !step.Change.Allows(from, to) {
		tx.fail(fmt.Errorf("letter %d: %q cannot lead from %s to %s", l.ID, step.Change, from, to))
	}
	l.Status = step.Status
	l.Detail = envelope.Text(l.Detail, maxDetail)
	if step.Event != nil {
		tx.Record(l, step.Event)
	}
	if send != nil && step.Item != dlqv1.ItemState_ITEM_STATE_UNSPECIFIED {
		tx.SetResult(send.Job, send.Item, Result{State: step.Item}, step.ItemDetail)
	}
}

// Record adds an event to a letter's history, and gives it the time if it has none.
func (tx *Tx) Record(l *Letter, event *dlqv1.Event) {
	if event.Time == nil {
		event.Time = tx.Now.Proto()
	}
	event.Detail = envelope.Text(event.Detail, maxDetail)
	data, err := proto.Marshal(event)
	tx.fail(err)
	l.Events++
	tx.events = append(tx.events, l.ID, l.Events, tx.seal(data))
}

// CountFailure adds one failure to a group and to the route's activity.
func (tx *Tx) CountFailure(group policy.Group) {
	if tx.failures == nil {
		tx.failures = map[policy.Group]int64{}
	}
	tx.failures[group]++
}
