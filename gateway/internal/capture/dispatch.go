package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// maxQuestions bounds how many routes of a queue wait for the broker at once.
const maxQuestions = 32

// dispatched is what Receive returned, divided by route.
type dispatched struct {
	batches []*batch
	// undecided letters may belong to the routes in unknown, whose sources cannot be read.
	undecided []drivers.Delivery
	unknown   map[int64]error
}

// provenance is all that decides a letter's route. Most letters of a batch share theirs.
type provenance struct {
	hasOrigin                              bool
	address, consumer, stream, incarnation string
	// sender is the index of the route that replayed the letter, or noRoute.
	sender int
}

func (p provenance) origin() *dlqv1.Origin {
	if !p.hasOrigin {
		return nil
	}
	return &dlqv1.Origin{Address: p.address, Consumer: p.consumer, Stream: p.stream, Incarnation: p.incarnation}
}

// dispatch divides deliveries among the drain's routes and classifies them.
func (d *drain) dispatch(ctx context.Context, deliveries []drivers.Delivery) (dispatched, error) {
	routes := *d.routes.Load()
	ctx = catalog.ForCapture(ctx, len(routes))
	letters := make([]drivers.Delivery, len(deliveries))
	for i, delivery := range deliveries {
		letters[i] = routes[0].Inspector.ReadFailure(delivery)
	}
	provenances, err := d.provenances(ctx, routes, letters)
	if err != nil {
		return dispatched{}, err
	}
	choices := chooseRoutes(ctx, routes, provenances)

	var result dispatched
	places := make([][]int, len(routes))
	for i, from := range provenances {
		if route := choices[from].route; route == noRoute {
			result.undecided = append(result.undecided, deliveries[i])
		} else {
			places[route] = append(places[route], i)
		}
	}
	if len(result.undecided) > 0 {
		result.unknown = unknownSources(routes)
	}
	// Routes are classified side by side, so their first questions to the broker overlap.
	var classifying errgroup.Group
	classifying.SetLimit(maxQuestions)
	for i, route := range routes {
		for chunk := range slices.Chunk(places[i], commitLimit(route)) {
			b := &batch{route: route, captured: d.intake.Capture(route)}
			result.batches = append(result.batches, b)
			classifying.Go(func() error {
				b.deliveries = make([]drivers.Delivery, len(chunk))
				for n, place := range chunk {
					b.deliveries[n] = deliveries[place]
					b.captured.Add(ctx, letters[place], choices[provenances[place]].unclaimed)
				}
				return nil
			})
		}
	}
	return result, classifying.Wait()
}

func (d *drain) provenances(ctx context.Context, routes []*catalog.Route, letters []drivers.Delivery) ([]provenance, error) {
	provenances := make([]provenance, len(letters))
	markers := map[int]identity.Marker{}
	var replayed []int64
	for i, letter := range letters {
		origin := letter.Message.GetOrigin()
		provenances[i] = provenance{origin != nil, origin.GetAddress(), origin.GetConsumer(), origin.GetStream(), origin.GetIncarnation(), noRoute}
		if len(routes) == 1 {
			continue
		}
		if marker := d.intake.MarkerOf(letter.Message); marker.Letter != 0 {
			markers[i], replayed = marker, append(replayed, marker.Letter)
		}
	}
	if len(replayed) == 0 {
		return provenances, nil
	}
	sends, err := d.store.Sends(ctx, replayed)
	for i, marker := range markers {
		send := sends.Get(marker.Letter, marker.Send)
		if send != nil && send.Digest == identity.DigestOf(envelope.Body(letters[i].Message)) {
			provenances[i].sender = slices.IndexFunc(routes, func(r *catalog.Route) bool { return r.ID == send.Route })
		}
	}
	return provenances, err
}

// chooseRoutes works from one snapshot of the sources. It first asks the broker only
// about the sources that the letters name. It asks about the others if a letter is left over.
func chooseRoutes(ctx context.Context, routes []*catalog.Route, provenances []provenance) map[provenance]choice {
	choices := map[provenance]choice{}
	for _, from := range provenances {
		choices[from] = choice{}
	}
	named := map[*catalog.Route]bool{}
	for from := range choices {
		origin := from.origin()
		for i, route := range routes {
			if from.hasOrigin && !named[route] && (len(routes) == 1 || i == from.sender || mayName(origin, route.Source)) {
				named[route] = true
			}
		}
	}
	describe(ctx, routes, func(route *catalog.Route) bool { return named[route] })
	if leftOver := chooseAll(routes, choices); leftOver && len(named) < len(routes) {
		describe(ctx, routes, func(route *catalog.Route) bool { return !named[route] })
		chooseAll(routes, choices)
	}
	return choices
}

// chooseAll fills in the choices, and says whether some origin matched no source.
func chooseAll(routes []*catalog.Route, choices map[provenance]choice) (leftOver bool) {
	candidates := make([]candidate, len(routes))
	for i, route := range routes {
		source, err := route.LastSource()
		candidates[i] = candidate{resolve: source.Resolve, unknown: errors.Is(err, catalog.ErrBroker), catchAll: route.CatchAll, replayTo: route.ReplayTo}
	}
	for from := range choices {
		chosen := chooseRoute(candidates, from.origin(), from.sender)
		choices[from] = chosen
		leftOver = leftOver || from.hasOrigin && (chosen.route == noRoute || chosen.unclaimed)
	}
	return leftOver
}

// describe brings the remembered sources of some routes up to date.
func describe(ctx context.Context, routes []*catalog.Route, wanted func(*catalog.Route) bool) {
	var asking errgroup.Group
	asking.SetLimit(maxQuestions)
	for _, route := range routes {
		if wanted(route) {
			asking.Go(func() error {
				_, err := route.DescribeSource(ctx)
				return err
			})
		}
	}
	_ = asking.Wait() // LastSource has each route's answer or error.
}

func unknownSources(routes []*catalog.Route) map[int64]error {
	unknown := map[int64]error{}
	for _, route := range routes {
		if _, err := route.LastSource(); errors.Is(err, catalog.ErrBroker) {
			unknown[route.ID] = fmt.Errorf("some dead letters are held until source %s can be read: %w", route.Source, err)
		}
	}
	return unknown
}
