package frameworks

import (
	"cmp"
	"strings"
)

func readSpringPlain(h headers) Failure      { return readSpringKafka(h, "kafka_dlt-") }
func readSpringRetryTopic(h headers) Failure { return readSpringKafka(h, "kafka_") }

// readSpringKafka reads either family of names, which differ in their prefix.
func readSpringKafka(h headers, p string) Failure {
	thrown := newError(
		h.text(p+"exception-cause-fqcn", p+"exception-fqcn", p+"key-exception-fqcn"),
		h.text(p+"exception-message", p+"key-exception-message"),
		h.text(p+"exception-stacktrace", p+"key-exception-stacktrace"),
	)
	decoding := h.text(p+"key-exception-fqcn") != "" || isDecodingClass(h.text(p+"exception-fqcn"))
	// retry_topic-attempts is the number of the attempt that would come next.
	failed := cmp.Or(attempts(h.bigEndian("retry_topic-attempts", 1, 4)-1), attempts(h.bigEndian("kafka_deliveryAttempt", 4)))
	return Failure{
		Framework: "spring-kafka",
		Origin: newOrigin(h.text(p+"original-topic"), h.text("kafka_dlt-original-consumer-group"),
			h.bigEndian(p+"original-partition", 4), h.bigEndian(p+"original-offset", 8)),
		Reason:   reasonFor(thrown, decoding),
		Error:    thrown,
		Attempts: failed,
	}
}

// readSpringX reads Spring Cloud Stream and Spring AMQP, which share the x-exception-* names.
func readSpringX(h headers) Failure {
	class, stack := h.text("x-exception-fqcn"), h.text("x-exception-stacktrace")
	thrown := newError(cmp.Or(classInStack(stack), class), h.text("x-exception-message"), stack)
	failure := Failure{Framework: "spring-amqp", Reason: reasonFor(thrown, isDecodingClass(class)), Error: thrown}
	switch topic := h.text("x-original-topic"); {
	case topic != "" || class != "":
		failure.Framework = "spring-cloud-stream"
		failure.Origin = newOrigin(topic, "", h.bigEndian("x-original-partition", 4), h.bigEndian("x-original-offset", 8))
	case h.find("x-original-exchange") != nil && h.text("x-original-exchange") == "":
		// The queue is not recorded, but the default exchange routes by its name.
		failure.Origin = newOrigin(h.text("x-original-routingKey"), "", untold, untold)
	}
	return failure
}

// classInStack returns the class of the first cause in a Java stack trace, since
// the outermost exception is Spring's wrapper. With no cause it returns the outermost.
func classInStack(stack string) string {
	if _, cause, ok := strings.Cut(stack, "\nCaused by: "); ok {
		stack = cause
	}
	if end := strings.IndexAny(stack, ":\r\n"); end >= 0 {
		stack = stack[:end]
	}
	if !strings.Contains(stack, ".") || strings.ContainsAny(stack, " \t") {
		return ""
	}
	return stack
}
