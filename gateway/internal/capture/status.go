package capture

import (
	"errors"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const maxMessage = 1024

// Status says whether a queue is being read, and if not, why.
type Status struct {
	State   dlqv1.HealthState
	Message string
	// kept says that the broker is known to keep new dead letters meanwhile.
	kept bool
}

var running = Status{State: dlqv1.HealthState_HEALTH_STATE_OK}

func failed(cause error) Status {
	state := stateOf(cause)
	return Status{State: state, Message: envelope.Text(cause.Error(), maxMessage), kept: state == dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED}
}

func stateOf(err error) dlqv1.HealthState {
	switch {
	case errors.Is(err, store.ErrFull), errors.Is(err, store.ErrUnavailable):
		return dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED
	case errors.Is(err, drivers.ErrNotFound):
		return dlqv1.HealthState_HEALTH_STATE_NOT_FOUND
	}
	return dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN
}
