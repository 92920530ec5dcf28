package io.github.dlqgateway.spring;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import com.rabbitmq.client.LongString;
import io.github.dlqgateway.v1.MessageProto.Header;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Converts the values of an AMQP table, and keeps their types. The forms are fixed by drivers/rabbitmq/wire. */
final class AmqpHeaders {
    /** A protobuf timestamp covers the years 1 to 9999. */
    private static final long MIN_SECONDS = -62_135_596_800L;
    private static final long MAX_SECONDS = 253_402_300_799L;

    /** The wire types of the numbers that have no JSON type of their own. */
    private static final Map<Class<?>, String> NUMBERS =
            Map.of(Byte.class, "int8", Short.class, "int16", Integer.class, "int32", Float.class, "float32", Double.class, "float64");

    private AmqpHeaders() {
    }

    static Header convert(String name, Object value) {
        Header.Builder header = Header.newBuilder().setName(name);
        if (value instanceof LongString text) {
            ByteString bytes = ByteString.copyFrom(text.getBytes());
            return (bytes.isValidUtf8() ? header.setTextBytes(bytes) : header.setWireType("string").setData(bytes)).build();
        }
        if (value instanceof byte[] bytes) {
            header.setData(ByteString.copyFrom(bytes));
        } else if (value instanceof Boolean flag) {
            header.setBoolean(flag);
        } else if (value instanceof Double real) {
            header.setReal(real);
        } else if (value instanceof Float real) {
            header.setWireType("float32").setReal(real);
        } else if (value instanceof BigDecimal decimal) {
            header.setWireType("decimal").setText(spell(decimal));
        } else if (value instanceof Number integer) {
            header.setWireType(NUMBERS.getOrDefault(value.getClass(), "")).setInteger(integer.longValue());
        } else if (value instanceof Date time) {
            long seconds = time.getTime() / 1000;
            if (seconds >= MIN_SECONDS && seconds <= MAX_SECONDS) {
                header.setTime(Timestamp.newBuilder().setSeconds(seconds));
            } else {
                header.setWireType("timestamp").setInteger(seconds);
            }
        } else if (value != null) {
            header.setWireType(value instanceof Map ? "table" : "array").setText(toJson(value));
        }
        return header.build();
    }

    private static String spell(BigDecimal decimal) {
        return decimal.unscaledValue() + "e-" + decimal.scale();
    }

    /** A type that JSON lacks becomes an object whose one key is the wire type. */
    private static String toJson(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Long) {
            return String.valueOf(value);
        }
        if (value instanceof LongString text) {
            ByteString bytes = ByteString.copyFrom(text.getBytes());
            return bytes.isValidUtf8() ? quote(bytes.toStringUtf8())
                    : tagged("string", Base64.getEncoder().encodeToString(text.getBytes()));
        }
        if (value instanceof byte[] bytes) {
            return tagged("bytes", Base64.getEncoder().encodeToString(bytes));
        }
        if (value instanceof Date time) {
            return tagged("timestamp", Long.toString(time.getTime() / 1000));
        }
        if (value instanceof BigDecimal decimal) {
            return tagged("decimal", spell(decimal));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(AmqpHeaders::toJson).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Map<?, ?> table) {
            return table.entrySet().stream()
                    .map(entry -> quote(percentEncode(entry.getKey().toString())) + ":" + toJson(entry.getValue()))
                    .sorted().collect(Collectors.joining(",", "{\"table\":{", "}}"));
        }
        return tagged(NUMBERS.get(value.getClass()), value.toString());
    }

    private static String tagged(String wireType, String text) {
        return "{" + quote(wireType) + ":" + quote(text) + "}";
    }

    private static String percentEncode(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ') {
                quoted.append("\\u%04x".formatted((int) c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
