package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Reason;

/** A failure that may pass. The route's policy retries it. */
public class TransientException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Reason reason;

    public TransientException(String message) {
        this(message, Reason.REASON_DEPENDENCY_UNAVAILABLE, null);
    }

    public TransientException(String message, Reason reason) {
        this(message, reason, null);
    }

    /** A reason other than {@code REASON_TIMEOUT} and {@code REASON_RATE_LIMITED} becomes {@code REASON_DEPENDENCY_UNAVAILABLE}. */
    public TransientException(String message, Reason reason, Throwable cause) {
        super(message, cause);
        this.reason = switch (reason) {
            case REASON_TIMEOUT, REASON_RATE_LIMITED -> reason;
            default -> Reason.REASON_DEPENDENCY_UNAVAILABLE;
        };
    }

    public Reason reason() {
        return reason;
    }
}
