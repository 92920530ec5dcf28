package shop;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** A Kafka Connect sink that hands each failed record to Connect's dead-letter reporter. */
public final class OrderSink extends SinkConnector {
    @Override
    public String version() {
        return "1";
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return OrderTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(Map.of());
    }

    @Override
    public void start(Map<String, String> settings) {}

    @Override
    public void stop() {}

    /** The sink's only task. */
    public static final class OrderTask extends SinkTask {
        @Override
        public String version() {
            return "1";
        }

        @Override
        public void put(Collection<SinkRecord> records) {
            for (SinkRecord record : records) {
                try {
                    Orders.handle((String) record.value(), (String) record.key());
                } catch (Orders.NoDiscount e) {
                    context.errantRecordReporter().report(record, e);
                }
            }
        }

        @Override
        public void start(Map<String, String> settings) {}

        @Override
        public void stop() {}
    }
}
