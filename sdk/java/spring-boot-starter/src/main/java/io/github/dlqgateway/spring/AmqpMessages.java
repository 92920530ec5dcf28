package io.github.dlqgateway.spring;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import io.github.dlqgateway.v1.MessageProto.BrokerProperties;
import io.github.dlqgateway.v1.MessageProto.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Converts a delivery as the gateway's RabbitMQ driver does. The forms are fixed by drivers/rabbitmq/wire. */
final class AmqpMessages {
    private static final String KEY_HEADER = "dlq-key";
    private static final int PERSISTENT = 2;

    private AmqpMessages() {
    }

    /** Returns a message with no body and no origin. */
    static Message convert(BasicProperties properties, Envelope envelope) {
        Message.Builder message = Message.newBuilder();
        if (isSet(properties.getMessageId())) {
            message.setId(properties.getMessageId());
        }
        if (isSet(properties.getContentType()) && isText(properties.getContentType())) {
            message.setContentType(properties.getContentType());
        }
        new TreeMap<>(Objects.requireNonNullElse(properties.getHeaders(), Map.of())).forEach((name, value) -> {
            if (name.equals(KEY_HEADER) && value instanceof LongString key) {
                ByteString bytes = ByteString.copyFrom(key.getBytes());
                if (bytes.isValidUtf8()) {
                    message.setKeyBytes(bytes);
                } else {
                    message.setKeyData(bytes);
                }
            } else {
                message.addHeaders(AmqpHeaders.convert(name, value));
            }
        });
        ByteString packed = pack(properties, envelope);
        if (!packed.isEmpty()) {
            boolean routed = isSet(envelope.getExchange()) || isSet(envelope.getRoutingKey());
            message.setProperties(BrokerProperties.newBuilder().setDriver("rabbitmq").setVersion(routed ? 2 : 1).setData(packed));
        }
        return message.build();
    }

    private static boolean isSet(String text) {
        return text != null && !text.isEmpty();
    }

    private static boolean isText(String text) {
        return text.indexOf('\0') < 0;
    }

    /** Writes the other properties as protobuf fields, and leaves out those that are at their default. */
    private static ByteString pack(BasicProperties p, Envelope envelope) {
        String oddContentType = p.getContentType() == null || isText(p.getContentType()) ? null : p.getContentType();
        String[] fieldsFromFour = {
            p.getContentEncoding(), p.getCorrelationId(), p.getReplyTo(), p.getExpiration(), p.getType(), p.getUserId(), p.getAppId(),
            oddContentType, envelope.getExchange(), envelope.getRoutingKey(),
        };
        ByteString.Output bytes = ByteString.newOutput();
        CodedOutputStream fields = CodedOutputStream.newInstance(bytes, 256);
        try {
            int deliveryMode = Objects.requireNonNullElse(p.getDeliveryMode(), 0);
            if (deliveryMode != PERSISTENT) {
                fields.writeUInt32(1, deliveryMode);
            }
            if (Objects.requireNonNullElse(p.getPriority(), 0) != 0) {
                fields.writeUInt32(2, p.getPriority());
            }
            if (p.getTimestamp() != null) {
                fields.writeUInt64(3, p.getTimestamp().getTime() / 1000);
            }
            for (int i = 0; i < fieldsFromFour.length; i++) {
                if (isSet(fieldsFromFour[i])) {
                    fields.writeString(4 + i, fieldsFromFour[i]);
                }
            }
            fields.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteString();
    }
}
