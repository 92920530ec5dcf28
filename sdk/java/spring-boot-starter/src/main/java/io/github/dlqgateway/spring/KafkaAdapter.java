package io.github.dlqgateway.spring;

import io.github.dlqgateway.Processor;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Stands between a container and its listener. The container commits a record's offset when this returns.
 *
 * <p>It is no DelegatingMessageListener on purpose. The container would then leave each record's observation for the listener
 * to end, but the listener is called several times for one record, or not at all.
 */
final class KafkaAdapter implements AcknowledgingConsumerAwareMessageListener<Object, Object>, ConsumerSeekAware {
    private final AcknowledgingConsumerAwareMessageListener<Object, Object> listener;
    private final ConsumerSeekAware seeker;
    private final String group;
    private final Function<String, Processor> processorOf;

    KafkaAdapter(AcknowledgingConsumerAwareMessageListener<Object, Object> listener, String group,
            Function<String, Processor> processorOf) {
        this.listener = listener;
        this.seeker = listener instanceof ConsumerSeekAware aware ? aware : new ConsumerSeekAware() { };
        this.group = group;
        this.processorOf = processorOf;
    }

    /** The acknowledgment is null unless the container is in manual mode. */
    @Override
    public void onMessage(ConsumerRecord<Object, Object> record, Acknowledgment acknowledgment, Consumer<?, ?> consumer) {
        RawRecord raw = RawRecord.of(record);
        try {
            processorOf.apply(record.topic()).process(raw.toMessage(record, group), () -> {
                raw.requireDeserialized();
                SpringFailures.runUnwrapped(() -> call(record, acknowledgment != null, consumer));
            });
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        if (acknowledgment != null) {
            acknowledgment.acknowledge();
        }
    }

    private void call(ConsumerRecord<Object, Object> record, boolean manual, Consumer<?, ?> consumer) {
        if (!manual) {
            listener.onMessage(record, null, consumer);
            return;
        }
        ManualAnswer answer = new ManualAnswer();
        listener.onMessage(record, new Acknowledgment() {
            @Override
            public void acknowledge() {
                answer.acknowledge();
            }

            @Override
            public void nack(Duration sleep) {
                answer.askForRetry();
            }
        }, consumer);
        answer.requireAcknowledged();
    }

    @Override
    public void registerSeekCallback(ConsumerSeekCallback callback) {
        seeker.registerSeekCallback(callback);
    }

    @Override
    public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
        seeker.onPartitionsAssigned(assignments, callback);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        seeker.onPartitionsRevoked(partitions);
    }

    @Override
    public void onIdleContainer(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
        seeker.onIdleContainer(assignments, callback);
    }

    @Override
    public void onFirstPoll() {
        seeker.onFirstPoll();
    }

    @Override
    public void unregisterSeekCallback() {
        seeker.unregisterSeekCallback();
    }
}
