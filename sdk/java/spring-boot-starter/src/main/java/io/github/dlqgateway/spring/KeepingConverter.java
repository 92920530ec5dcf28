package io.github.dlqgateway.spring;

import com.google.protobuf.ByteString;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageProto.Origin;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;

/** Wraps a container's converter, and keeps each delivery's properties as the broker had them. Spring's own form loses some. */
final class KeepingConverter implements MessagePropertiesConverter {
    private final MessagePropertiesConverter delegate;
    private final WeakIdentityMap<MessageProperties, Message> kept = new WeakIdentityMap<>();

    KeepingConverter(MessagePropertiesConverter delegate) {
        this.delegate = delegate;
    }

    @Override
    public MessageProperties toMessageProperties(BasicProperties source, Envelope envelope, String charset) {
        Message bodiless = AmqpMessages.convert(source, envelope);
        MessageProperties converted = delegate.toMessageProperties(source, envelope, charset);
        kept.put(converted, bodiless);
        return converted;
    }

    @Override
    public BasicProperties fromMessageProperties(MessageProperties source, String charset) {
        return delegate.fromMessageProperties(source, charset);
    }

    /** Returns a received message in the gateway's form. */
    Message original(org.springframework.amqp.core.Message received) {
        MessageProperties properties = received.getMessageProperties();
        return kept.get(properties).toBuilder()
                .setData(ByteString.copyFrom(received.getBody()))
                .setOrigin(Origin.newBuilder().setAddress(properties.getConsumerQueue()))
                .build();
    }
}
