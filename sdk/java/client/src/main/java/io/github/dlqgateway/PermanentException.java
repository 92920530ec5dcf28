package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Reason;

/** A failure that no retry can cure. Anywhere in the causes of a handler's exception, it has the message dead-lettered at once. */
public class PermanentException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Reason reason;

    public PermanentException(String message) {
        this(message, Reason.REASON_REJECTED, null);
    }

    public PermanentException(String message, Reason reason) {
        this(message, reason, null);
    }

    /** A reason that is not permanent becomes {@code REASON_REJECTED}. */
    public PermanentException(String message, Reason reason, Throwable cause) {
        super(message, cause);
        this.reason = switch (reason) {
            case REASON_MALFORMED_PAYLOAD, REASON_SCHEMA_VIOLATION, REASON_UNKNOWN_SCHEMA, REASON_MISSING_ENTITY,
                    REASON_TOO_LARGE, REASON_UNROUTABLE, REASON_EXPIRED -> reason;
            default -> Reason.REASON_REJECTED;
        };
    }

    public Reason reason() {
        return reason;
    }
}
