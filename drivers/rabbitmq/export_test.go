package rabbitmq

import "github.com/dlq-gateway/dlq/drivers"

// Blocked returns a channel that is closed while a receiver does not read its socket.
func Blocked(r drivers.Receiver) <-chan struct{} { return r.(*receiver).gate.whenBlocked() }
