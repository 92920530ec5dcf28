package io.github.dlqgateway.spring;

import com.google.protobuf.ByteString;
import io.github.dlqgateway.v1.MessageProto;
import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageProto.Origin;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * A Kafka record as the broker had it. The gateway must get these bytes, but a listener sees only what
 * the deserializers made of them. Some deserializers also remove headers.
 */
final class RawRecord {
    private static final String CONTENT_TYPE = "Content-Type";

    /** Kafka gives one Headers object to both deserializers and then to the record. */
    private static final WeakIdentityMap<Headers, RawRecord> KEPT = new WeakIdentityMap<>();

    private final List<Header> headers;
    private byte[] key;
    private byte[] value;
    private RuntimeException failure;

    private RawRecord(Headers headers) {
        this.headers = List.of(headers.toArray());
    }

    /** Keeps the key or the value of a record that is being deserialized. */
    static RawRecord keep(Headers headers, boolean isKey, byte[] data) {
        RawRecord raw = KEPT.get(headers);
        if (raw == null) {
            raw = new RawRecord(headers);
            KEPT.put(headers, raw);
        }
        // A listener that takes byte[] gets this very array, and may change it before a redelivery in memory.
        byte[] copy = data == null ? null : data.clone();
        if (isKey) {
            raw.key = copy;
        } else {
            raw.value = copy;
        }
        return raw;
    }

    static RawRecord of(ConsumerRecord<?, ?> record) {
        RawRecord raw = KEPT.get(record.headers());
        if (raw != null) {
            return raw;
        }
        // Kafka calls no deserializer for a null.
        if (record.key() == null && record.value() == null && record.serializedKeySize() < 0 && record.serializedValueSize() < 0) {
            return new RawRecord(record.headers());
        }
        throw new IllegalStateException("the record's bytes are unknown: an interceptor that replaces a record must pass on its headers()");
    }

    void fail(RuntimeException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    void requireDeserialized() {
        if (failure != null) {
            throw failure;
        }
    }

    /** Converts the record as the gateway's Kafka driver does, so that both make the same letter. */
    Message toMessage(ConsumerRecord<?, ?> record, String group) {
        Message.Builder message = Message.newBuilder().setOrigin(Origin.newBuilder()
                .setAddress(record.topic()).setConsumer(group)
                .setPartition(record.partition()).setPosition(Long.toString(record.offset())));
        if (key != null) {
            ByteString bytes = ByteString.copyFrom(key);
            if (bytes.isValidUtf8()) {
                message.setKeyBytes(bytes);
            } else {
                message.setKeyData(bytes);
            }
        }
        if (value != null) {
            message.setData(ByteString.copyFrom(value));
        }
        boolean oneContentType = headers.stream().filter(header -> header.key().equals(CONTENT_TYPE)).count() == 1;
        for (Header header : headers) {
            MessageProto.Header converted = convert(header);
            if (oneContentType && header.key().equals(CONTENT_TYPE) && !converted.getText().isEmpty()) {
                message.setContentType(converted.getText());
            } else {
                message.addHeaders(converted);
            }
        }
        return message.build();
    }

    private static MessageProto.Header convert(Header header) {
        MessageProto.Header.Builder converted = MessageProto.Header.newBuilder().setName(header.key());
        if (header.value() == null) {
            return converted.build();
        }
        ByteString bytes = ByteString.copyFrom(header.value());
        return (bytes.isValidUtf8() ? converted.setTextBytes(bytes) : converted.setData(bytes)).build();
    }
}
