package io.github.dlqgateway.spring;

import io.github.dlqgateway.Processor;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** One of the application's listeners, before it starts. */
interface Listener {
    String id();

    /** Returns its topics or queues. A listener with a topic pattern has none. */
    List<String> sources();

    /** Listeners of one source share its messages if they have the same group. Otherwise each gets them all. */
    String group();

    /** Returns what keeps the gateway from settling this listener's messages one by one, or null. */
    String obstacle();

    boolean isRunning();

    /** Takes its messages through the gateway from now on, each with the processor of its source. */
    void attach(Function<String, Processor> processorOf);

    /** Finds the listeners of one broker. */
    interface Finder {
        Stream<Listener> find();
    }
}
