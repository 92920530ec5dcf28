package io.github.dlqgateway.spring;

import io.github.dlqgateway.Processor;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.listener.adapter.FilteringMessageListenerAdapter;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.backoff.FixedBackOff;

/** The container of a {@code @KafkaListener}. */
record KafkaContainer(AbstractMessageListenerContainer<?, ?> container) implements Listener {
    private static final long SEEK_BACK_MILLIS = 1000;

    static Stream<Listener> findAll(ApplicationContext context) {
        return context.getBeanProvider(KafkaListenerEndpointRegistry.class).stream()
                .flatMap(registry -> registry.getListenerContainers().stream())
                .filter(AbstractMessageListenerContainer.class::isInstance)
                .map(found -> new KafkaContainer((AbstractMessageListenerContainer<?, ?>) found));
    }

    @Override
    public String id() {
        return container.getListenerId();
    }

    @Override
    public List<String> sources() {
        ContainerProperties properties = container.getContainerProperties();
        if (properties.getTopicPartitions() != null) {
            return Stream.of(properties.getTopicPartitions()).map(TopicPartitionOffset::getTopic).distinct().toList();
        }
        return properties.getTopics() == null ? List.of() : List.of(properties.getTopics());
    }

    @Override
    public String group() {
        return Objects.requireNonNullElse(container.getGroupId(), "");
    }

    @Override
    public boolean isRunning() {
        return container.isRunning();
    }

    /** Returns the listener, then the adapters inside it. */
    private Stream<Object> adapters() {
        return Stream.iterate(container.getContainerProperties().getMessageListener(), Objects::nonNull,
                adapter -> adapter instanceof DelegatingMessageListener<?> outer ? outer.getDelegate() : null);
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    public String obstacle() {
        ContainerProperties properties = container.getContainerProperties();
        if (!(properties.getMessageListener() instanceof AcknowledgingConsumerAwareMessageListener)) {
            return "takes batches, or is not a @KafkaListener method";
        }
        if (properties.isAsyncAcks() || adapters().anyMatch(adapter -> adapter instanceof AsyncRepliesAware a && a.isAsyncReplies())) {
            return "is asynchronous";
        }
        if (properties.getKafkaAwareTransactionManager() != null || properties.getTransactionManager() != null) {
            return "runs in its container's transaction, which would commit the work of a failed call";
        }
        if (!(new DirectFieldAccessor(container).getPropertyValue("consumerFactory") instanceof KeepingConsumerFactory)) {
            return "needs a container factory that is a bean, with a DefaultKafkaConsumerFactory that is not a subclass";
        }
        return null;
    }

    @Override
    @SuppressWarnings("unchecked")
    public void attach(Function<String, Processor> processorOf) {
        ContainerProperties properties = container.getContainerProperties();
        // In manual mode, a record that a filter drops would otherwise count as not acknowledged.
        adapters().filter(FilteringMessageListenerAdapter.class::isInstance)
                .forEach(filter -> new DirectFieldAccessor(filter).setPropertyValue("ackDiscarded", true));
        var listener = (AcknowledgingConsumerAwareMessageListener<Object, Object>) properties.getMessageListener();
        container.setupMessageListener(new KafkaAdapter(listener, group(), processorOf));

        // The factory's other containers share the old object.
        Properties old = properties.getKafkaConsumerProperties();
        Properties own = new Properties();
        own.putAll(old);
        old.stringPropertyNames().forEach(name -> own.setProperty(name, old.getProperty(name)));
        own.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        own.setProperty(KeepingConsumerFactory.KEEP, "true");
        properties.setKafkaConsumerProperties(own);
        properties.setStopImmediate(true);

        // An exception now means that the gateway gave no word. Spring's usual handler would skip the record after ten tries.
        container.setCommonErrorHandler(new DefaultErrorHandler((record, failure) -> {
            throw new IllegalStateException("a record is never skipped without the gateway's word", failure);
        }, new FixedBackOff(SEEK_BACK_MILLIS, FixedBackOff.UNLIMITED_ATTEMPTS)));
    }
}
