package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageProto.Reason;
import io.github.dlqgateway.v1.MessageServiceProto.Action;
import io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest;
import io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest;
import io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest;
import io.github.dlqgateway.v1.MessageServiceProto.Verdict;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Takes messages from your own broker client through the gateway. It is safe for concurrent use.
 * The Spring Boot starter is built on it.
 */
public final class Processor {
    private final Caller caller;
    private final Function<Throwable, Reason> reasons;

    private Processor(Builder builder) {
        caller = new Caller(builder.client, builder.route, builder.stopped, builder.repeatRefused);
        reasons = builder.reasons;
    }

    public static Builder builder(DlqClient client, String route) {
        return new Builder(client, route);
    }

    /**
     * Screens a message, runs the task with any inline retries, and completes or reports the message.
     * Acknowledge it with the broker if this returns, and only then.
     *
     * <p>Set the message's origin, so that a redelivery or the broker's own dead letter lands on the same letter.
     *
     * @throws GatewayException if the gateway refuses a call, or is away when the consumer stops
     */
    public void process(Message message, Task task) throws InterruptedException {
        ScreenRequest screen = ScreenRequest.newBuilder().setRoute(caller.route()).addMessages(message).build();
        Verdict verdict = caller.persist(stub -> GatewayException.check(stub.screen(screen).getVerdicts(0)));
        boolean interrupted = false;
        try {
            for (int number = 1; wantsHandler(verdict); number++) {
                Caller.awaitRetry(verdict);
                Attempt attempt = Attempt.run(message, task, reasons);
                interrupted |= attempt.interrupted();
                verdict = attempt.failure() == null ? complete(message) : report(message, attempt.failure(), number);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (!verdict.getAck()) {
            throw new IllegalStateException("the verdict " + verdict.getAction() + " does not allow an acknowledgement");
        }
    }

    private static boolean wantsHandler(Verdict verdict) {
        return verdict.getAction() == Action.ACTION_PROCESS || verdict.getAction() == Action.ACTION_RETRY_INLINE;
    }

    private Verdict complete(Message message) throws InterruptedException {
        CompleteRequest request = CompleteRequest.newBuilder().setRoute(caller.route()).addMessages(message).build();
        return caller.persist(stub -> GatewayException.check(stub.complete(request).getVerdicts(0)));
    }

    private Verdict report(Message message, HandlerFailure failure, int attempt) throws InterruptedException {
        ReportFailureRequest request = ReportFailureRequest.newBuilder()
                .setRoute(caller.route()).setMessage(message).setError(failure.error()).setReason(failure.reason())
                .setAttempt(attempt).setRequestId(UUID.randomUUID().toString()).build();
        return caller.persist(stub -> stub.reportFailure(request).getVerdict());
    }

    /** The options of a processor. */
    public static final class Builder {
        private final DlqClient client;
        private final String route;
        private BooleanSupplier stopped = () -> false;
        private boolean repeatRefused;
        private Function<Throwable, Reason> reasons = thrown -> Reason.REASON_UNSPECIFIED;

        private Builder(DlqClient client, String route) {
            this.client = Objects.requireNonNull(client, "client");
            this.route = Objects.requireNonNull(route, "route");
        }

        /** Ends the wait for a gateway that is away. It never cuts a handler short. */
        public Builder stopWhen(BooleanSupplier stopped) {
            this.stopped = Objects.requireNonNull(stopped, "stopped");
            return this;
        }

        /** Logs a refusal, such as a wrong token, and repeats the call. Use it where an exception would cost the message. */
        public Builder repeatRefusedCalls() {
            repeatRefused = true;
            return this;
        }

        /** Gives the reason of a framework's own exceptions, or {@code REASON_UNSPECIFIED}. The SDK's rules come first. */
        public Builder reasons(Function<Throwable, Reason> reasons) {
            this.reasons = Objects.requireNonNull(reasons, "reasons");
            return this;
        }

        public Processor build() {
            return new Processor(this);
        }
    }
}
