package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto.Reason;
import io.github.dlqgateway.v1.MessageServiceGrpc.MessageServiceBlockingStub;
import io.github.dlqgateway.v1.MessageServiceProto;
import io.github.dlqgateway.v1.MessageServiceProto.AckRequest;
import io.github.dlqgateway.v1.MessageServiceProto.Action;
import io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest;
import io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse;
import io.github.dlqgateway.v1.MessageServiceProto.NackRequest;
import io.github.dlqgateway.v1.MessageServiceProto.Verdict;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One leased message, from its first call of the handler until it is settled. */
record Lease(Caller caller, MessageServiceProto.Delivery leased, Duration period, ScheduledExecutorService renewals) {
    /** Throws a {@link GatewayException} if the message stays unsettled. */
    void settle(Handler handler) throws InterruptedException {
        for (int attempt = 1; ; attempt++) {
            HandlerFailure failure = handle(handler, attempt);
            if (failure == null) {
                AckRequest ack = AckRequest.newBuilder().setRoute(caller.route()).addReceipts(leased.getReceipt()).build();
                caller.persist(stub -> GatewayException.check(stub.ack(ack).getVerdicts(0)));
                return;
            }
            NackRequest nack = NackRequest.newBuilder().setRoute(caller.route()).setReceipt(leased.getReceipt())
                    .setError(failure.error()).setReason(failure.reason()).setAttempt(attempt).build();
            Verdict verdict = caller.persist(stub -> stub.nack(nack).getVerdict());
            if (verdict.getAction() != Action.ACTION_RETRY_INLINE) {
                return;
            }
            Caller.awaitRetry(verdict);
            // Attempts that are each too short to extend the lease could use it up together.
            caller.persist(this::extend);
        }
    }

    /** Calls the handler once, and extends the lease meanwhile. */
    private HandlerFailure handle(Handler handler, int attempt) {
        Delivery delivery = new Delivery(leased.getMessage(), leased.getAttempt() + attempt - 1, new CompletableFuture<>());
        long every = Math.max(period.toMillis() / 3, 1);
        Future<?> renewing = renewals.scheduleAtFixedRate(() -> renew(delivery), every, every, TimeUnit.MILLISECONDS);
        try {
            return Attempt.run(delivery.message(), () -> handler.handle(delivery), thrown -> Reason.REASON_UNSPECIFIED).failure();
        } finally {
            renewing.cancel(true);
        }
    }

    private void renew(Delivery delivery) {
        try {
            caller.once(period.dividedBy(3), this::extend);
        } catch (GatewayException e) {
            if (e.code() == Status.Code.NOT_FOUND) {
                delivery.leaseLost().complete(null);
            } else {
                caller.client().reconnectNow();
            }
        } catch (RuntimeException e) {
            // Thrown on, it would end all later renewals.
            Caller.LOG.log(System.Logger.Level.WARNING, "a lease was not extended", e);
        }
    }

    private ExtendResponse extend(MessageServiceBlockingStub stub) {
        return stub.extend(ExtendRequest.newBuilder().setRoute(caller.route()).addReceipts(leased.getReceipt()).build());
    }
}
