package io.github.dlqgateway.spring;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.springframework.beans.BeanUtils;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.util.ClassUtils;

/** Wraps the application's deserializer. It keeps the bytes, and puts off a failure until the listener's turn, so that it is reported. */
final class KeepingDeserializer<T> implements Deserializer<T> {
    private static final LogAccessor LOG = new LogAccessor(KeepingDeserializer.class);

    private final boolean configureGiven;
    private Deserializer<T> delegate;
    private boolean isKey;

    /** If given is null, the consumer's configuration names the class. */
    KeepingDeserializer(Deserializer<T> given, boolean configureGiven) {
        this.delegate = given;
        this.configureGiven = configureGiven;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean forKey) {
        isKey = forKey;
        if (delegate == null) {
            delegate = instantiate(configs);
            delegate.configure(configs, isKey);
        } else if (configureGiven) {
            delegate.configure(configs, isKey);
        }
    }

    @SuppressWarnings("unchecked")
    private Deserializer<T> instantiate(Map<String, ?> configs) {
        String setting = isKey ? ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG : ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG;
        Object named = Objects.requireNonNull(configs.get(setting), () -> setting + " is not set");
        Class<?> type = named instanceof Class<?> given ? given : ClassUtils.resolveClassName(named.toString().strip(), null);
        return (Deserializer<T>) BeanUtils.instantiateClass(type);
    }

    @Override
    public T deserialize(String topic, byte[] data) {
        return delegate.deserialize(topic, data);
    }

    @Override
    public T deserialize(String topic, Headers headers, byte[] data) {
        RawRecord raw = RawRecord.keep(headers, isKey, data);
        try {
            T value = delegate.deserialize(topic, headers, data);
            if (value == null) {
                takeHandledFailure(headers, raw);
            }
            return value;
        } catch (RuntimeException | StackOverflowError e) {
            raw.fail(new DeserializationException("cannot deserialize the " + (isKey ? "key" : "value"), data, isKey, e));
            return null;
        }
    }

    /** Spring's ErrorHandlingDeserializer leaves its failure in a header. With that header, the container would skip the listener. */
    private void takeHandledFailure(Headers headers, RawRecord raw) {
        String name = isKey ? KafkaUtils.KEY_DESERIALIZER_EXCEPTION_HEADER : KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER;
        Header header = headers.lastHeader(name);
        if (header == null) {
            return;
        }
        headers.remove(name);
        // This is null, or throws, for a header that came with the record. It never reads such a header as a Java object.
        DeserializationException failure = SerializationUtils.byteArrayToDeserializationException(LOG, header);
        if (failure != null) {
            raw.fail(failure);
        }
    }

    @Override
    public void close() {
        if (delegate != null) {
            delegate.close();
        }
    }
}
