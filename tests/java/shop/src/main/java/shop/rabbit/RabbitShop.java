package shop.rabbit;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.amqp.support.postprocessor.DelegatingDecompressingPostProcessor;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;
import shop.Order;
import shop.Steered;

/** Listeners that know nothing of the gateway. A profile picks some. */
@SpringBootApplication(proxyBeanMethods = false)
public class RabbitShop {
    public static void main(String[] args) {
        SpringApplication.run(RabbitShop.class, args);
    }

    @EventListener
    void onClose(ContextClosedEvent event) {
        var containers = event.getApplicationContext().getBean(RabbitListenerEndpointRegistry.class).getListenerContainers();
        Steered.announceStop(() -> containers.stream().anyMatch(container -> container.isRunning()));
    }

    @Bean
    ContainerCustomizer<SimpleMessageListenerContainer> simple() {
        return RabbitShop::customize;
    }

    @Bean
    ContainerCustomizer<DirectMessageListenerContainer> direct() {
        return RabbitShop::customize;
    }

    private static void customize(AbstractMessageListenerContainer container) {
        container.setShutdownTimeout(TimeUnit.MINUTES.toMillis(2));
        container.setAfterReceivePostProcessors(new DelegatingDecompressingPostProcessor());
    }

    /** The class has another name in each version of Spring. */
    @Bean
    @Profile("typed")
    MessageConverter json(@Value("${converter}") Class<?> type) {
        return (MessageConverter) BeanUtils.instantiateClass(type);
    }

    @Component
    @Profile("steered")
    static class Plain {
        @RabbitListener(queues = "${source}")
        void listen(Message message) throws Exception {
            Steered.handle(0, new String(message.getBody(), StandardCharsets.UTF_8), null);
        }
    }

    @Component
    @Profile("typed")
    static class Typed {
        @RabbitListener(queues = "${source}")
        void bill(Order order, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) throws IOException {
            Steered.say("bill " + order.id());
            switch (order.action()) {
                case "fail" -> throw new IllegalStateException("cannot bill");
                case "refuse" -> throw new AmqpRejectAndDontRequeueException("not ours");
                case "nack" -> channel.basicNack(tag, false, true);
                case "reject" -> channel.basicReject(tag, false);
                case "forget" -> { }
                default -> channel.basicAck(tag, false);
            }
        }
    }
}
