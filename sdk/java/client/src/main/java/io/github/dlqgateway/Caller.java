package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageServiceGrpc.MessageServiceBlockingStub;
import io.github.dlqgateway.v1.MessageServiceProto.Verdict;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Makes a consumer's calls, and repeats them while the gateway is away.
 *
 * @param stopped ends the repeats. It never cancels a call under way, whose answer could be a lease or a verdict
 * @param repeatRefused whether a call that the gateway refuses is repeated too
 */
record Caller(DlqClient client, String route, BooleanSupplier stopped, boolean repeatRefused) {
    static final Logger LOG = System.getLogger("io.github.dlqgateway");
    /** This bounds one call, besides any long poll. */
    static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long MAX_BACKOFF_MILLIS = 5000;
    private static final long STOP_CHECK_MILLIS = 50;

    <T> T once(Duration timeout, Function<MessageServiceBlockingStub, T> call) {
        return GatewayException.calling(() -> call.apply(client.messages().withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)));
    }

    <T> T persist(Function<MessageServiceBlockingStub, T> call) throws InterruptedException {
        return persist(CALL_TIMEOUT, call);
    }

    /** Throws the last {@link GatewayException} if the call is refused, or once the consumer is stopped. */
    <T> T persist(Duration timeout, Function<MessageServiceBlockingStub, T> call) throws InterruptedException {
        for (long delay = FIRST_BACKOFF_MILLIS; ; delay = Math.min(2 * delay, MAX_BACKOFF_MILLIS)) {
            try {
                return once(timeout, call);
            } catch (GatewayException e) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (client.isClosed() || !e.isTransient() && !repeatRefused) {
                    throw e;
                }
                if (e.isTransient()) {
                    LOG.log(Level.WARNING, "route {0}: the gateway is unavailable: {1}", route, e.getMessage());
                } else {
                    LOG.log(Level.ERROR, "route {0}: the gateway refuses the call, so the message waits: {1}", route, e.getMessage());
                }
                if (!pause(ThreadLocalRandom.current().nextLong(delay / 2, delay))) {
                    throw e;
                }
                client.reconnectNow();
            }
        }
    }

    /** Waits, and returns false if the consumer was stopped first. */
    private boolean pause(long millis) throws InterruptedException {
        for (long left = millis; left > 0 && !stopped.getAsBoolean(); left -= STOP_CHECK_MILLIS) {
            Thread.sleep(Math.min(left, STOP_CHECK_MILLIS));
        }
        return !stopped.getAsBoolean();
    }

    static void awaitRetry(Verdict verdict) throws InterruptedException {
        TimeUnit.SECONDS.sleep(verdict.getRetryAfter().getSeconds());
        TimeUnit.NANOSECONDS.sleep(verdict.getRetryAfter().getNanos());
    }
}
