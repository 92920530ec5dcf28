package shop;

import java.nio.charset.StandardCharsets;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.retry.RepublishMessageRecoverer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Tries each message of $QUEUE three times, in the way that its argument names. */
@Configuration(proxyBeanMethods = false)
@EnableRabbit
public class SpringAmqpApp {
    private static final String QUEUE = System.getenv("QUEUE");
    private static final CachingConnectionFactory CONNECTIONS = new CachingConnectionFactory(java.net.URI.create(System.getenv("BROKER")));
    private static final RabbitTemplate TEMPLATE = new RabbitTemplate(CONNECTIONS);

    public static void main(String[] args) {
        new AnnotationConfigApplicationContext(SpringAmqpApp.class, args[0].equals("republish") ? Republishing.class : Counting.class);
    }

    @Bean
    SimpleRabbitListenerContainerFactory plain() {
        var factory = new SimpleRabbitListenerContainerFactory();
        factory.setConnectionFactory(CONNECTIONS);
        return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory retrying() {
        var recoverer = new RepublishMessageRecoverer(TEMPLATE, "", QUEUE + ".errors").includeStackTrace(true);
        var factory = plain();
        factory.setAdviceChain(RetryInterceptorBuilder.stateless().maxRetries(2).backOffOptions(10, 1, 10).recoverer(recoverer).build());
        return factory;
    }

    private static void handle(Message message) {
        Orders.handle(new String(message.getBody(), StandardCharsets.UTF_8), message.getMessageProperties().getReceivedRoutingKey());
    }

    /** Retries in memory, then publishes to an error queue. */
    static class Republishing {
        @RabbitListener(queues = "${QUEUE}", containerFactory = "retrying")
        void listen(Message message) {
            handle(message);
        }
    }

    /** Retries through the broker and counts in the retry-count header, then rejects. */
    static class Counting {
        @RabbitListener(queues = "${QUEUE}", containerFactory = "plain")
        void listen(Message message) {
            try {
                handle(message);
            } catch (Orders.NoDiscount e) {
                if (message.getMessageProperties().getRetryCount() >= 2) {
                    throw new AmqpRejectAndDontRequeueException(e);
                }
                message.getMessageProperties().incrementRetryCount();
                TEMPLATE.send("", QUEUE, message);
            }
        }
    }
}
