package io.github.dlqgateway.spring;

import io.github.dlqgateway.Task;
import io.github.dlqgateway.v1.MessageProto.Reason;
import java.util.Map;
import java.util.Set;

/** Reads Spring's exceptions. It goes by class names, since an application has the classes of only one broker. */
final class SpringFailures {
    private static final Map<String, Reason> REASONS = Map.of(
            "org.springframework.messaging.converter.MessageConversionException", Reason.REASON_MALFORMED_PAYLOAD,
            "org.springframework.amqp.support.converter.MessageConversionException", Reason.REASON_MALFORMED_PAYLOAD,
            "org.springframework.kafka.support.converter.ConversionException", Reason.REASON_MALFORMED_PAYLOAD,
            "org.springframework.kafka.support.serializer.DeserializationException", Reason.REASON_MALFORMED_PAYLOAD,
            "org.springframework.messaging.handler.annotation.support.MethodArgumentNotValidException", Reason.REASON_SCHEMA_VIOLATION,
            "org.springframework.amqp.AmqpRejectAndDontRequeueException", Reason.REASON_REJECTED);

    /** These say only that a listener threw. */
    private static final Set<String> WRAPPERS = Set.of("ListenerExecutionFailedException", "TimestampedException");

    private SpringFailures() {
    }

    static Reason reasonOf(Throwable thrown) {
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            if (REASONS.containsKey(type.getName())) {
                return REASONS.get(type.getName());
            }
        }
        return Reason.REASON_UNSPECIFIED;
    }

    /** Runs a listener, and throws what its own code threw. */
    static void runUnwrapped(Task listener) throws Throwable {
        try {
            listener.run();
        } catch (RuntimeException e) {
            Throwable thrown = e;
            while (thrown.getCause() != null && WRAPPERS.contains(thrown.getClass().getSimpleName())) {
                thrown = thrown.getCause();
            }
            throw thrown;
        }
    }
}
