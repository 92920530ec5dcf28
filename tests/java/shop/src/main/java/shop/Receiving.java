package shop;

import io.github.dlqgateway.DlqClient;
import io.github.dlqgateway.DlqConsumer;
import java.time.Duration;

/** Receives through the gateway, with no framework. */
public final class Receiving {
    private Receiving() {
    }

    public static void main(String[] args) {
        DlqClient client = DlqClient.builder(System.getenv("DLQ_ADDRESS")).token(System.getenv("DLQ_TOKEN")).build();
        DlqConsumer consumer = DlqConsumer
                .builder(client, System.getenv("DLQ_ROUTE"), d -> Steered.handle(d.attempt(), d.text(), d.leaseLost()))
                .lease(Duration.ofMillis(Long.parseLong(System.getenv("DLQ_LEASE_MS"))))
                .longPoll(Duration.ofMillis(200))
                .build();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            consumer.stop();
            Steered.say("stopping");
            consumer.close();
        }));
        consumer.run();
    }
}
