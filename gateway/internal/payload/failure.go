package payload

import (
	"cmp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// ReadFailure returns a dead letter with what the message itself says about its
// failure and its origin. A framework knows better than the broker why it gave a
// message up. The body and the headers stay as they are.
func (in *Inspector) ReadFailure(d drivers.Delivery) drivers.Delivery {
	told, ok := frameworks.Read(d.Message)
	if !ok {
		return d
	}
	return withFailure(d, told)
}

// withFailure puts a framework's account over the broker's.
func withFailure(d drivers.Delivery, told frameworks.Failure) drivers.Delivery {
	if told.Origin != nil && d.Message.GetOrigin().GetAddress() == "" {
		d.Message = envelope.Copy(d.Message)
		d.Message.Origin = told.Origin
	}
	d.Failure = drivers.Failure{
		Reason: cmp.Or(told.Reason, d.Failure.Reason), NativeReason: cmp.Or(told.NativeReason, d.Failure.NativeReason),
		Error: cmp.Or(told.Error, d.Failure.Error), Attempts: cmp.Or(told.Attempts, d.Failure.Attempts),
		FirstTime: cmp.Or(told.FirstTime, d.Failure.FirstTime), LastTime: cmp.Or(told.LastTime, d.Failure.LastTime),
	}
	return d
}
