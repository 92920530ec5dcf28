package example;

import io.github.dlqgateway.Delivery;
import io.github.dlqgateway.DlqClient;
import io.github.dlqgateway.DlqConsumer;
import io.github.dlqgateway.GatewayException;
import io.github.dlqgateway.PermanentException;
import io.github.dlqgateway.v1.LetterProto.Filter;
import io.github.dlqgateway.v1.LetterProto.Letter;
import io.github.dlqgateway.v1.LetterProto.State;
import io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest;
import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageProto.Reason;
import io.github.dlqgateway.v1.MessageServiceProto.PublishRequest;
import io.github.dlqgateway.v1.MessageServiceProto.Verdict;
import java.util.List;

/**
 * Publishes three orders to a bare {@code dlq serve}, consumes the two that pass the schema, and lists the dead letters.
 * DLQ_ADDRESS and DLQ_TOKEN pick another gateway.
 */
public final class Orders {
    private static final String ROUTE = "default";
    private static final List<String> ORDERS =
            List.of("{\"customer\": \"no order id\"}", "{\"order_id\": 1, \"discount_code\": \"GONE\"}", "{\"order_id\": 2}");

    private final DlqConsumer consumer;

    private Orders(DlqClient client) {
        consumer = DlqConsumer.builder(client, ROUTE, this::handle).build();
    }

    private void handle(Delivery delivery) {
        // A real handler would parse the JSON.
        if (delivery.text().contains("discount_code")) {
            throw new PermanentException("no such discount", Reason.REASON_MISSING_ENTITY);
        }
        System.out.println("handled order " + delivery.text().replaceAll("\\D", ""));
        consumer.stop(); // A service would go on until it is signalled.
    }

    public static void main(String[] args) {
        String address = System.getenv().getOrDefault("DLQ_ADDRESS", "127.0.0.1:8081");
        try (DlqClient client = DlqClient.builder(address).token(System.getenv("DLQ_TOKEN")).build()) {
            PublishRequest.Builder publish = PublishRequest.newBuilder().setRoute(ROUTE);
            ORDERS.forEach(order -> publish.addMessages(Message.newBuilder().setText(order)));
            for (Verdict verdict : client.messages().publish(publish.build()).getVerdictsList()) {
                System.out.println("publish: " + GatewayException.check(verdict).getAction());
            }

            new Orders(client).consumer.run();

            Filter dead = Filter.newBuilder().addState(State.STATE_DEAD).build();
            for (Letter letter : client.allLetters(ListLettersRequest.newBuilder().setRoute(ROUTE).setFilter(dead).build())) {
                System.out.println("dead letter: " + letter.getReason());
            }
        }
    }
}
