package jobs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// warnings are what a person should know before a job runs, each said once. One that is
// true of most plans does not belong here, because people learn to skip them all.
type warnings []string

func (w *warnings) add(warning string) {
	if !slices.Contains(*w, warning) {
		*w = append(*w, warning)
	}
}

func warningsAbout(route *catalog.Route, request *dlqv1.CreateReplayRequest) (w warnings) {
	if len(request.GetForce()) > 0 {
		w.add(fmt.Sprintf("These checks are overridden: %s.", words.Enums(request.GetForce())))
	}
	if route.Capture.Paused && !route.Confirms {
		w.add("Capture is paused, so the replay cannot see letters that fail again, and will not pause itself.")
	}
	return w
}

func (w *warnings) addFor(candidates []*preflight.Candidate) {
	for _, c := range candidates {
		switch {
		case errors.Is(c.Unreachable, drivers.ErrNotFound):
			w.add("The destination does not exist, so the broker will refuse these letters.")
		case c.Unreachable != nil:
			w.add("The broker cannot be reached, so destinations are unchecked. The replay waits for it.")
		case c.Destination.FansOut && c.Destination.FanOutAssumed:
			w.add("Any other reader of the destination gets these messages too. If that is fine, set fan_out: allow on the route.")
		case c.Destination.FansOut:
			w.add("The destination can fan out: its other subscribers will get these messages too.")
		}
		if c.Unchecked != nil {
			w.add("The schema registry cannot be reached, so payloads are unchecked. The replay waits for it.")
		}
		for _, warning := range c.Warnings {
			w.add(warning)
		}
	}
}
