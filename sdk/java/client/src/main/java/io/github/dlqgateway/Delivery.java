package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Message;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One call of a handler.
 *
 * @param attempt counts from 1, across inline retries and earlier deliveries
 * @param leaseLost is completed if the lease is lost during this call. The message will then come again, or is a letter
 */
public record Delivery(Message message, int attempt, CompletableFuture<Void> leaseLost) {
    /** Returns the payload. It is null for a null body, such as a Kafka tombstone. */
    public byte[] body() {
        return Messages.body(message);
    }

    /** Returns the payload as UTF-8 text. It is null for a null body. */
    public String text() {
        byte[] body = body();
        return body == null ? null : new String(body, StandardCharsets.UTF_8);
    }

    /** Returns the message's W3C trace headers. With OpenTelemetry, they are also the handler's current context. */
    public Map<String, String> traceContext() {
        return Messages.traceContext(message);
    }
}
