package io.github.dlqgateway;

/** Handles a message. Returning acknowledges it. The route's policy retries any exception but a {@link PermanentException}. */
@FunctionalInterface
public interface Handler {
    void handle(Delivery delivery) throws Exception;
}
