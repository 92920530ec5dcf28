package io.github.dlqgateway.spring;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.serialization.Deserializer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ConsumerPostProcessor;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Makes consumers that keep each record's bytes, for the containers that ask. All others get the application's own. */
final class KeepingConsumerFactory<K, V> implements ConsumerFactory<K, V> {
    /** The consumer property by which a container asks. */
    static final String KEEP = "dlq.keep.bytes";

    private final DefaultKafkaConsumerFactory<K, V> original;

    private KeepingConsumerFactory(DefaultKafkaConsumerFactory<K, V> original) {
        this.original = original;
    }

    @Override
    public Consumer<K, V> createConsumer(String groupId, String clientIdPrefix, String clientIdSuffix, Properties properties) {
        if (properties == null || !properties.containsKey(KEEP)) {
            return original.createConsumer(groupId, clientIdPrefix, clientIdSuffix, properties);
        }
        // These two have no getter.
        DirectFieldAccessor fields = new DirectFieldAccessor(original);
        boolean configure = Boolean.TRUE.equals(fields.getPropertyValue("configureDeserializers"));
        DefaultKafkaConsumerFactory<K, V> keeping = new DefaultKafkaConsumerFactory<>(original.getConfigurationProperties(),
                new KeepingDeserializer<>(original.getKeyDeserializer(), configure),
                new KeepingDeserializer<>(original.getValueDeserializer(), configure));
        keeping.setBeanName(String.valueOf(fields.getPropertyValue("beanName")));
        original.getListeners().forEach(keeping::addListener);
        original.getPostProcessors().forEach(keeping::addPostProcessor);
        Properties forKafka = (Properties) properties.clone();
        forKafka.remove(KEEP);
        return keeping.createConsumer(groupId, clientIdPrefix, clientIdSuffix, forKafka);
    }

    @Override
    public boolean isAutoCommit() {
        return original.isAutoCommit();
    }

    @Override
    public Map<String, Object> getConfigurationProperties() {
        return original.getConfigurationProperties();
    }

    @Override
    public void updateConfigs(Map<String, Object> updates) {
        original.updateConfigs(updates);
    }

    @Override
    public void removeConfig(String key) {
        original.removeConfig(key);
    }

    @Override
    public Deserializer<K> getKeyDeserializer() {
        return original.getKeyDeserializer();
    }

    @Override
    public Deserializer<V> getValueDeserializer() {
        return original.getValueDeserializer();
    }

    @Override
    public List<Listener<K, V>> getListeners() {
        return original.getListeners();
    }

    @Override
    public void addListener(Listener<K, V> listener) {
        original.addListener(listener);
    }

    @Override
    public void addListener(int index, Listener<K, V> listener) {
        original.addListener(index, listener);
    }

    @Override
    public boolean removeListener(Listener<K, V> listener) {
        return original.removeListener(listener);
    }

    @Override
    public List<ConsumerPostProcessor<K, V>> getPostProcessors() {
        return original.getPostProcessors();
    }

    @Override
    public void addPostProcessor(ConsumerPostProcessor<K, V> processor) {
        original.addPostProcessor(processor);
    }

    @Override
    public boolean removePostProcessor(ConsumerPostProcessor<K, V> processor) {
        return original.removePostProcessor(processor);
    }

    /** Wraps the consumer factory of each container factory. A container cannot be given another one later. */
    static final class Installer implements BeanPostProcessor {
        @Override
        @SuppressWarnings("unchecked")
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof AbstractKafkaListenerContainerFactory<?, ?, ?> containers) {
                Object consumers = containers.getConsumerFactory();
                // A copy of a subclass would lose what the subclass adds.
                if (consumers != null && consumers.getClass() == DefaultKafkaConsumerFactory.class) {
                    containers.setConsumerFactory(new KeepingConsumerFactory<>((DefaultKafkaConsumerFactory<Object, Object>) consumers));
                }
            }
            return bean;
        }
    }
}
