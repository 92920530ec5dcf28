package io.github.dlqgateway;

/** One call of a handler. Whatever it throws is the message's failure. */
@FunctionalInterface
public interface Task {
    void run() throws Throwable;
}
