package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageProto.Reason;
import java.util.function.Function;

/**
 * How one call of a handler ended.
 *
 * @param failure null if the handler returned
 * @param interrupted whether the handler left its thread interrupted. The flag is cleared, since it would cancel the next gRPC call
 */
record Attempt(HandlerFailure failure, boolean interrupted) {
    private static final boolean HAS_OPEN_TELEMETRY = isPresent("io.opentelemetry.api.trace.Span");

    private static boolean isPresent(String className) {
        try {
            Class.forName(className, false, Attempt.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** Runs a task in the message's trace. */
    static Attempt run(Message message, Task task, Function<Throwable, Reason> lastResort) {
        try {
            if (HAS_OPEN_TELEMETRY) {
                Tracing.runIn(Messages.traceContext(message), task);
            } else {
                task.run();
            }
            return new Attempt(null, Thread.interrupted());
        } catch (Throwable e) {
            // An Error counts too: a payload can overflow the stack or the heap every time that it comes.
            return new Attempt(HandlerFailure.of(e, lastResort), Thread.interrupted() || e instanceof InterruptedException);
        }
    }
}
