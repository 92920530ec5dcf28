package io.github.dlqgateway.spring;

import io.github.dlqgateway.PermanentException;
import java.util.concurrent.atomic.AtomicReference;

/** What a listener in manual mode told the broker. The broker does not hear it: the gateway does. */
final class ManualAnswer {
    private final AtomicReference<RuntimeException> refusal = new AtomicReference<>();
    private volatile boolean acknowledged;

    void acknowledge() {
        acknowledged = true;
    }

    void askForRetry() {
        refusal.set(new NotAcknowledgedException("the listener asked for the message again"));
    }

    void reject() {
        refusal.set(new PermanentException("the listener rejected the message"));
    }

    /** Throws unless the listener acknowledged the message before it returned. */
    void requireAcknowledged() {
        if (refusal.get() != null) {
            throw refusal.get();
        }
        if (!acknowledged) {
            throw new NotAcknowledgedException("the listener returned without acknowledging the message");
        }
    }

    private static final class NotAcknowledgedException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NotAcknowledgedException(String message) {
            super(message);
        }
    }
}
