package sender

import (
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
)

// pass is one walk through a job's pending items. Most jobs need only one. On a route
// that holds keys, an item whose turn has not come is left for the next pass.
type pass struct {
	// No item up to floor is pending. The pass has come as far as cursor.
	floor, cursor int64
	// waiting has the letters that this pass has left for the next.
	waiting map[int64]bool
	// lastLeftSome says that the pass before this one left letters.
	lastLeftSome bool
	// route and version are what the route was when the pass began.
	route            *catalog.Route
	version          int64
	start, notBefore time.Time
}

// begin says whether to go on. Items that waited for their keys are worth another pass only
// once some letter, or the route, has changed.
func (p *pass) begin(route *catalog.Route, version int64) bool {
	underWay := p.cursor != p.floor || len(p.waiting) > 0
	if underWay {
		return true
	}
	if p.lastLeftSome && p.version == version && p.route == route {
		return false
	}
	p.lastLeftSome, p.version, p.route, p.start = false, version, route, time.Now()
	return true
}

// advance moves past an item.
func (p *pass) advance(seq int64) {
	p.cursor = seq
	if len(p.waiting) == 0 {
		p.floor = seq
	}
}

// end prepares the next pass. It rests for as long as this one took, up to a second.
func (p *pass) end() {
	p.lastLeftSome = len(p.waiting) > 0
	p.notBefore = time.Now().Add(min(max(passInterval, time.Since(p.start)), time.Second))
	if !p.lastLeftSome {
		p.floor = 0
	}
	p.cursor = p.floor
	clear(p.waiting)
}

// restart goes back to the job's first item.
func (p *pass) restart() {
	p.floor, p.cursor = 0, 0
	clear(p.waiting)
}
