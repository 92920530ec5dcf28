package payload

import (
	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// ReadFailure returns a dead letter with what the message itself says about its
// failure and its origin. A framework knows better than the broker why it gave a
// message up. The body and the headers stay as they are.
func (in *Inspector) ReadFailure(d drivers.Delivery) drivers.Delivery {
	if told, ok := in.frameworks.Read(d.Message); ok {
		d = withFailure(d, told)
	}
	return in.readEnvelopes(d, in.outerLayers(d.Message))
}

// withFailure puts a framework's account over the broker's.
func withFailure(d drivers.Delivery, told frameworks.Failure) drivers.Delivery {
	broker := frameworks.Failure{
		Origin: d.Message.GetOrigin(), Reason: d.Failure.Reason, NativeReason: d.Failure.NativeReason, Error: d.Failure.Error,
		Attempts: d.Failure.Attempts, FirstTime: d.Failure.FirstTime, LastTime: d.Failure.LastTime,
	}
	merged := frameworks.Merge(broker, told, d.Message.GetHeaders())
	if merged.Origin != broker.Origin {
		d.Message = envelope.Copy(d.Message)
		d.Message.Origin = merged.Origin
	}
	d.Failure = drivers.Failure{
		Reason: merged.Reason, NativeReason: merged.NativeReason, Error: merged.Error,
		Attempts: merged.Attempts, FirstTime: merged.FirstTime, LastTime: merged.LastTime,
	}
	return d
}
