package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageServiceProto;
import io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest;
import io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Receives a route's messages through the gateway, on any broker. It runs once. */
public final class DlqConsumer implements AutoCloseable {
    private final Caller caller;
    private final Handler handler;
    private final int concurrency;
    private final Duration lease;
    private final Duration longPoll;

    private final AtomicBoolean started = new AtomicBoolean();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private final AtomicReference<RuntimeException> refusal = new AtomicReference<>();
    private final Set<Thread> workers = ConcurrentHashMap.newKeySet();
    private volatile boolean stopped;

    private DlqConsumer(Builder builder) {
        caller = new Caller(builder.client, builder.route, () -> stopped, false);
        handler = builder.handler;
        concurrency = builder.concurrency;
        lease = builder.lease;
        longPoll = builder.longPoll;
    }

    public static Builder builder(DlqClient client, String route, Handler handler) {
        return new Builder(client, route, handler);
    }

    /**
     * Handles messages until the consumer is stopped or this thread is interrupted, then finishes those in hand.
     * While the gateway is away it backs off, and the broker keeps whatever is unsettled.
     *
     * @throws GatewayException if the gateway refuses it, as for an unknown route or a wrong token
     */
    public void run() {
        if (started.getAndSet(true)) {
            throw new IllegalStateException("a consumer runs only once");
        }
        ScheduledThreadPoolExecutor renewals = new ScheduledThreadPoolExecutor(concurrency);
        renewals.setRemoveOnCancelPolicy(true);
        try {
            for (int i = 0; i < concurrency; i++) {
                Thread worker = new Thread(() -> work(renewals), "dlq-" + caller.route() + "-" + i);
                workers.add(worker);
                worker.start();
            }
            awaitWorkers();
        } finally {
            stop();
            renewals.shutdownNow();
            finished.complete(null);
        }
        if (refusal.get() != null) {
            throw refusal.get();
        }
    }

    private void awaitWorkers() {
        boolean interrupted = false;
        for (Thread worker : workers) {
            while (worker.isAlive()) {
                try {
                    worker.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                    stop();
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Asks {@link #run} to return, and does not wait. */
    public void stop() {
        stopped = true;
    }

    /** Stops the consumer and waits for the messages in hand, so it suits a shutdown hook. In a handler it does not wait. */
    @Override
    public void close() {
        stop();
        if (started.get() && !workers.contains(Thread.currentThread())) {
            finished.join();
        }
    }

    /** Leases one message at a time, so that none waits out its lease behind another. */
    private void work(ScheduledExecutorService renewals) {
        ReceiveRequest request = ReceiveRequest.newBuilder()
                .setRoute(caller.route()).setMax(1).setWait(toProto(longPoll)).setLease(toProto(lease)).build();
        try {
            while (!stopped) {
                ReceiveResponse response = caller.persist(longPoll.abs().plus(Caller.CALL_TIMEOUT), stub -> stub.receive(request));
                for (MessageServiceProto.Delivery leased : response.getDeliveriesList()) {
                    settle(new Lease(caller, leased, lease, renewals));
                }
            }
        } catch (RuntimeException e) {
            boolean stoppedInAnOutage = stopped && e instanceof GatewayException failure && failure.isTransient();
            if (!stoppedInAnOutage) {
                refusal.compareAndSet(null, e);
            }
        } catch (InterruptedException | Error e) {
            refusal.compareAndSet(null, new IllegalStateException("a worker of the consumer ended", e));
        } finally {
            stop();
        }
    }

    private void settle(Lease held) throws InterruptedException {
        try {
            held.settle(handler);
        } catch (GatewayException e) {
            Caller.LOG.log(Level.WARNING, "route {0}: a message was left unsettled and may come again: {1}",
                    caller.route(), e.getMessage());
        }
    }

    private static com.google.protobuf.Duration toProto(Duration duration) {
        return com.google.protobuf.Duration.newBuilder().setSeconds(duration.getSeconds()).setNanos(duration.getNano()).build();
    }

    /** The options of a consumer. */
    public static final class Builder {
        private final DlqClient client;
        private final String route;
        private final Handler handler;
        private int concurrency = 1;
        private Duration lease = Duration.ofSeconds(30);
        private Duration longPoll = Duration.ofSeconds(5);

        private Builder(DlqClient client, String route, Handler handler) {
            this.client = Objects.requireNonNull(client, "client");
            this.route = Objects.requireNonNull(route, "route");
            this.handler = Objects.requireNonNull(handler, "handler");
        }

        /** Sets how many messages are handled at once, each on a thread of its own. The default is 1. */
        public Builder concurrency(int concurrency) {
            if (concurrency < 1) {
                throw new IllegalArgumentException("concurrency must be at least 1, not " + concurrency);
            }
            this.concurrency = concurrency;
            return this;
        }

        /** Sets how soon the gateway notices that this process died. It is extended while a handler runs. The default is 30 seconds. */
        public Builder lease(Duration lease) {
            this.lease = Objects.requireNonNull(lease, "lease");
            return this;
        }

        /** Sets the length of a long poll, which a stop waits out. The default is 5 seconds. */
        public Builder longPoll(Duration longPoll) {
            this.longPoll = Objects.requireNonNull(longPoll, "longPoll");
            return this;
        }

        public DlqConsumer build() {
            return new DlqConsumer(this);
        }
    }
}
