package frameworks

import (
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// decodingClasses are what the frameworks throw for a payload they cannot decode.
var decodingClasses = []string{
	"org.apache.kafka.common.errors.SerializationException",
	"org.apache.kafka.common.errors.RecordDeserializationException",
	"org.springframework.kafka.support.serializer.DeserializationException",
	"org.springframework.kafka.support.converter.ConversionException",
	"org.springframework.messaging.converter.MessageConversionException",
	"org.springframework.amqp.support.converter.MessageConversionException",
	"System.Runtime.Serialization.SerializationException",
	"NServiceBus.MessageDeserializationException",
}

// outageClasses in a decoder's stack trace mean that it could not reach its
// schema registry, which says nothing about the payload.
var outageClasses = []string{
	"java.net.ConnectException", "java.net.SocketException", "java.net.SocketTimeoutException",
	"java.net.UnknownHostException", "java.net.NoRouteToHostException",
	"org.apache.kafka.common.errors.TimeoutException", "org.apache.kafka.connect.errors.RetriableException",
}

// reasonFor classifies an exception. decoding says that the framework is known,
// by other means than the class, to have failed while decoding.
func reasonFor(e *dlqv1.Error, decoding bool) dlqv1.Reason {
	if !decoding && !isDecodingClass(e.GetType()) {
		return dlqv1.Reason_REASON_HANDLER_ERROR
	}
	mentioned := func(class string) bool { return e.GetType() == class || strings.Contains(e.GetStack(), class) }
	if slices.ContainsFunc(outageClasses, mentioned) {
		return dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE
	}
	return dlqv1.Reason_REASON_MALFORMED_PAYLOAD
}

func isDecodingClass(class string) bool {
	return slices.Contains(decodingClasses, class)
}
