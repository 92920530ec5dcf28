package io.github.dlqgateway.spring;

import io.github.dlqgateway.DlqClient;
import io.grpc.TlsChannelCredentials;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives the application a {@link DlqClient}, and takes the listeners that {@code dlq.routes} names through the gateway. */
@AutoConfiguration
@ConditionalOnProperty(name = "dlq.enabled", matchIfMissing = true)
@EnableConfigurationProperties(DlqProperties.class)
public class DlqAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    DlqClient dlqClient(DlqProperties properties, ObjectProvider<SslBundles> bundles) {
        DlqClient.Builder client = DlqClient.builder(properties.address()).token(properties.token());
        if (properties.sslBundle() != null) {
            SslManagerBundle managers = bundles.getObject().getBundle(properties.sslBundle()).getManagers();
            client.tls(TlsChannelCredentials.newBuilder()
                    .keyManager(managers.getKeyManagers()).trustManager(managers.getTrustManagers()).build());
        } else if (properties.tls()) {
            client.tls(TlsChannelCredentials.create());
        }
        return client.build();
    }

    @Bean
    Routing dlqRouting(DlqClient client, DlqProperties properties, ObjectProvider<Listener.Finder> finders) {
        return new Routing(client, properties.routes(), () -> finders.stream().flatMap(Listener.Finder::find).toList());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.kafka.config.KafkaListenerEndpointRegistry")
    static class Kafka {
        @Bean
        static BeanPostProcessor dlqKafkaFactories() {
            return new KeepingConsumerFactory.Installer();
        }

        @Bean
        Listener.Finder dlqKafkaListeners(ApplicationContext context) {
            return () -> KafkaContainer.findAll(context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry")
    static class Rabbit {
        @Bean
        Listener.Finder dlqRabbitListeners(ApplicationContext context) {
            return () -> RabbitContainer.findAll(context);
        }
    }
}
