package shop;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.EnableKafkaRetryTopic;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Tries each record of "spring" three times, through "spring-retry", then writes it to "spring-dlt". */
@Configuration(proxyBeanMethods = false)
@EnableKafkaRetryTopic
public class SpringKafkaApp {
    private static final String BROKER = System.getenv("BROKER");

    public static void main(String[] args) {
        new AnnotationConfigApplicationContext(SpringKafkaApp.class, Listener.class);
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
        var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
        Map<String, Object> settings = Map.of("bootstrap.servers", BROKER, "auto.offset.reset", "earliest");
        factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), new StringDeserializer()));
        factory.getContainerProperties().setPollTimeout(200);
        return factory;
    }

    @Bean
    KafkaTemplate<String, String> kafkaTemplate() {
        Map<String, Object> settings = Map.of("bootstrap.servers", BROKER);
        return new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(settings, new StringSerializer(), new StringSerializer()));
    }

    @Bean
    TaskScheduler taskScheduler() {
        return new ThreadPoolTaskScheduler();
    }

    static class Listener {
        @RetryableTopic(attempts = "3", backOff = @BackOff(delay = 100), autoCreateTopics = "false", autoStartDltHandler = "false")
        @KafkaListener(topics = "spring", groupId = "billing")
        void listen(ConsumerRecord<String, String> record) {
            Orders.handle(record.value(), record.key());
        }
    }
}
