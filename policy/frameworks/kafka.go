package frameworks

import (
	"strings"

	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	connectPrefix = "__connect.errors."
	streamsPrefix = "__streams.errors."
)

func readConnect(h headers) Failure {
	const p = connectPrefix
	var group string
	if connector := h.text(p + "connector.name"); connector != "" {
		group = "connect-" + connector
	}
	stage := h.text(p + "stage")
	thrown := newError(h.text(p+"exception.class.name"), h.text(p+"exception.message"), h.text(p+"exception.stacktrace"))
	return Failure{
		Framework:    "kafka-connect",
		Origin:       newOrigin(h.text(p+"topic"), group, h.decimal(p+"partition"), h.decimal(p+"offset")),
		Reason:       reasonFor(thrown, strings.HasSuffix(stage, "_CONVERTER")),
		NativeReason: envelope.Text(stage, maxWord),
		Error:        thrown,
	}
}

// readStreams also knows the names that bakdata's error handlers use under the same prefix.
func readStreams(h headers) Failure {
	const p = streamsPrefix
	thrown := newError(
		h.text(p+"exception", p+"exception.class.name"),
		h.text(p+"message", p+"exception.message"),
		h.text(p+"stacktrace", p+"exception.stack_trace"),
	)
	return Failure{
		Framework:    "kafka-streams",
		Origin:       newOrigin(h.text(p+"topic"), "", h.decimal(p+"partition"), h.decimal(p+"offset")),
		Reason:       reasonFor(thrown, false),
		NativeReason: envelope.Text(h.text(p+"description"), maxWord),
		Error:        thrown,
	}
}
