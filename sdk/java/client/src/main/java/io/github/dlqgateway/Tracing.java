package io.github.dlqgateway;

import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.Map;

/** The only class that needs OpenTelemetry. It is not loaded without it. */
final class Tracing {
    private static final TextMapPropagator W3C =
            TextMapPropagator.composite(W3CTraceContextPropagator.getInstance(), W3CBaggagePropagator.getInstance());

    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // Older versions of OpenTelemetry require it.
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public String get(Map<String, String> headers, String name) {
            return headers.get(name);
        }
    };

    private Tracing() {
    }

    static void runIn(Map<String, String> headers, Task task) throws Throwable {
        Span current = Span.current();
        Context context = W3C.extract(Context.current(), headers, HEADERS);
        if (Span.fromContext(context).getSpanContext().getTraceId().equals(current.getSpanContext().getTraceId())) {
            // The broker client's own instrumentation has started a span for this message.
            context = context.with(current);
        }
        Scope scope = context.makeCurrent();
        try {
            task.run();
        } finally {
            scope.close();
        }
    }
}
