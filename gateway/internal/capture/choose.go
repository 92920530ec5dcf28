package capture

import (
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// noRoute stands in for the index of a route.
const noRoute = -1

// candidate is what is known about one of the routes that share a queue.
type candidate struct {
	// resolve is nil if the source does not exist, or is unknown.
	resolve func(*dlqv1.Origin) (address string, ok bool)
	// unknown says that the broker has not described the source.
	unknown  bool
	catchAll bool
	replayTo string
}

func (c candidate) reads(origin *dlqv1.Origin) bool {
	if c.resolve == nil || origin == nil {
		return false
	}
	_, ok := c.resolve(origin)
	return ok
}

// choice is the route of a dead letter.
type choice struct {
	// route is an index, or noRoute while the letter could belong to a source that is unknown.
	route int
	// unclaimed says that the route only keeps the letter, which came from elsewhere.
	unclaimed bool
}

// chooseRoute finds the route whose source a dead letter came from. sender is the
// route that replayed the letter, or noRoute. The origin can be nil.
func chooseRoute(routes []candidate, origin *dlqv1.Origin, sender int) choice {
	if len(routes) == 1 {
		// A letter is the only route's own unless it is known to come from elsewhere.
		only, address := routes[0], origin.GetAddress()
		foreign := address != "" && address != only.replayTo && only.resolve != nil && !only.reads(origin)
		return choice{route: 0, unclaimed: foreign}
	}
	if sender != noRoute && routes[sender].reads(origin) {
		return choice{route: sender}
	}
	reader := slices.IndexFunc(routes, func(c candidate) bool { return c.reads(origin) })
	switch {
	case origin != nil && sender != noRoute && routes[sender].unknown:
		return choice{route: noRoute}
	case reader != noRoute:
		return choice{route: reader}
	case origin != nil && slices.ContainsFunc(routes, func(c candidate) bool { return c.unknown }):
		return choice{route: noRoute}
	case sender != noRoute:
		// It was sent to replay_to, and failed there.
		return choice{route: sender}
	}
	// With no catch-all, the first route keeps it rather than let it block the queue.
	catchAll := slices.IndexFunc(routes, func(c candidate) bool { return c.catchAll })
	return choice{route: max(catchAll, 0), unclaimed: true}
}

// mayName says whether an origin mentions the queue, topic or stream of a source.
// It is only a hint for which sources to ask the broker about first.
func mayName(origin *dlqv1.Origin, source string) bool {
	name, _, _ := strings.Cut(source, "/")
	parts := strings.FieldsFunc(origin.GetAddress(), func(r rune) bool { return r == '/' || r == ':' })
	return strings.EqualFold(origin.GetStream(), name) ||
		slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, name) })
}
