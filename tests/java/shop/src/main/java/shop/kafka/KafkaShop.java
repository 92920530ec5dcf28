package shop.kafka;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.stereotype.Component;
import shop.Order;
import shop.Steered;

/** Listeners that know nothing of the gateway. A profile picks some. */
@SpringBootApplication(proxyBeanMethods = false)
public class KafkaShop {
    public static void main(String[] args) {
        SpringApplication.run(KafkaShop.class, args);
    }

    @EventListener
    void onClose(ContextClosedEvent event) {
        var containers = event.getApplicationContext().getBean(KafkaListenerEndpointRegistry.class).getListenerContainers();
        Steered.announceStop(() -> containers.stream().anyMatch(MessageListenerContainer::isRunning));
    }

    @Bean
    @Profile("typed")
    RecordFilterStrategy<Object, Object> filter() {
        return record -> record.value() instanceof Order order && order.action().equals("filter");
    }

    @Component
    @Profile("steered")
    static class Plain {
        @KafkaListener(topics = "${source}", groupId = "${group}")
        void listen(String body) throws Exception {
            Steered.handle(0, body, null);
        }
    }

    private static void bill(Order order, Acknowledgment acknowledgment) {
        Steered.say("bill " + order.id());
        switch (order.action()) {
            case "fail" -> throw new IllegalStateException("cannot bill");
            case "nack" -> acknowledgment.nack(Duration.ZERO);
            case "forget" -> { }
            default -> acknowledgment.acknowledge();
        }
    }

    @Component
    @Profile("typed & !retrying")
    static class Typed {
        @KafkaListener(id = "billing", topics = "${source}", groupId = "${group}")
        void listen(Order order, Acknowledgment acknowledgment) {
            bill(order, acknowledgment);
        }
    }

    @Component
    @Profile("retrying")
    static class Retrying {
        @RetryableTopic(attempts = "2", autoStartDltHandler = "false")
        @KafkaListener(id = "billing", topics = "${source}", groupId = "${group}")
        void listen(Order order, Acknowledgment acknowledgment) {
            bill(order, acknowledgment);
        }
    }

    @Bean
    @Profile("retrying")
    TaskScheduler scheduler() {
        return new ThreadPoolTaskScheduler();
    }

    @Component
    @Profile("typed")
    static class Audit {
        @KafkaListener(id = "audit", topics = "${source}", groupId = "audit-${group}", properties = {
            "auto.offset.reset=earliest", "value.deserializer=org.apache.kafka.common.serialization.StringDeserializer"})
        void audit(String body) {
            Steered.say("audit " + body);
        }
    }

    @Component
    @Profile("batch")
    static class Batch {
        @KafkaListener(topics = "${source}", groupId = "${group}", batch = "true")
        void listen(List<String> bodies) {
            Steered.say("batch " + bodies);
        }
    }
}
