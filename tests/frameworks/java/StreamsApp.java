package shop;

import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;

/** Reads "streams", and writes failures to "streams-dlt". The record "tick" starts a punctuator that fails once. */
public final class StreamsApp {
    private StreamsApp() {}

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("bootstrap.servers", System.getenv("BROKER"));
        settings.put("application.id", "totals");
        settings.put("state.dir", args[0]);
        settings.put("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class);
        settings.put("errors.dead.letter.queue.topic.name", "streams-dlt");
        var topology = new Topology()
                .addSource("in", new StringDeserializer(), new StringDeserializer(), "streams")
                .addProcessor("handle", Handler::new, "in");
        new KafkaStreams(topology, settings).start();
    }

    static final class Handler extends ContextualProcessor<String, String, Void, Void> {
        private Cancellable punctuator;

        @Override
        public void process(Record<String, String> record) {
            if ("tick".equals(record.value())) {
                punctuator = context().schedule(Duration.ofMillis(10), PunctuationType.WALL_CLOCK_TIME, now -> {
                    punctuator.cancel();
                    throw new IllegalStateException("the punctuator failed");
                });
                return;
            }
            Orders.handle(String.valueOf(record.value()), record.key());
        }
    }
}
