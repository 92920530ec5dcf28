package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Header;
import io.github.dlqgateway.v1.MessageProto.Message;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads the parts of a message that travel either as text or as bytes. */
public final class Messages {
    private static final Set<String> TRACE_HEADERS = Set.of("traceparent", "tracestate", "baggage");

    private Messages() {
    }

    /** Returns the payload. It is null for a null body, such as a Kafka tombstone. */
    public static byte[] body(Message message) {
        return switch (message.getBodyCase()) {
            case TEXT -> message.getTextBytes().toByteArray();
            case DATA -> message.getData().toByteArray();
            case BODY_NOT_SET -> null;
        };
    }

    /** Returns those of the W3C headers traceparent, tracestate and baggage that the message has, by their lower-case names. */
    public static Map<String, String> traceContext(Message message) {
        Map<String, String> found = new HashMap<>();
        for (Header header : message.getHeadersList()) {
            String name = header.getName().toLowerCase(Locale.ROOT);
            if (TRACE_HEADERS.contains(name) && (header.hasText() || header.hasData())) {
                found.put(name, header.hasText() ? header.getText() : header.getData().toStringUtf8());
            }
        }
        return found;
    }
}
