package io.github.dlqgateway.spring;

import io.github.dlqgateway.DlqClient;
import io.github.dlqgateway.Processor;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;

/** Attaches listeners to their routes, after Spring has made them and before it starts them. A mistake stops the application. */
final class Routing implements SmartLifecycle {
    private final DlqClient client;
    private final Supplier<List<Listener>> listeners;
    /** The route of each listener id, topic and queue. */
    private final Map<String, String> routeOf = new HashMap<>();
    private boolean attached;
    private volatile boolean running;

    Routing(DlqClient client, Map<String, String> routes, Supplier<List<Listener>> listeners) {
        this.client = client;
        this.listeners = listeners;
        routes.forEach((route, names) -> {
            for (String name : names.split(",", -1)) {
                String other = routeOf.put(name.strip(), route);
                if (other != null && !other.equals(route)) {
                    throw mistake("\"%s\" is given to both %s and %s", name.strip(), other, route);
                }
            }
        });
    }

    private static IllegalStateException mistake(String format, Object... values) {
        return new IllegalStateException("dlq.routes: " + format.formatted(values));
    }

    @Override
    public void start() {
        // A context that is started again has the same listeners.
        if (!attached) {
            List<Listener> all = listeners.get();
            requireKnownNames(all);
            List<Listener> routed = all.stream().filter(listener -> namesOf(listener).anyMatch(routeOf::containsKey)).toList();
            requireOneGroupForEachRoute(routed);
            routed.forEach(this::attach);
            attached = true;
        }
        running = true;
    }

    private static Stream<String> namesOf(Listener listener) {
        return Stream.concat(Stream.of(listener.id()), listener.sources().stream());
    }

    private void requireKnownNames(List<Listener> all) {
        Set<String> known = all.stream().flatMap(Routing::namesOf).collect(Collectors.toCollection(TreeSet::new));
        routeOf.forEach((name, route) -> {
            if (!known.contains(name)) {
                throw mistake("route %s is for \"%s\", but no listener has that id, topic or queue. They have: %s", route, name, known);
            }
        });
    }

    private void requireOneGroupForEachRoute(List<Listener> routed) {
        Map<List<String>, Listener> readers = new HashMap<>();
        for (Listener listener : routed) {
            for (String source : listener.sources()) {
                String route = routeFor(listener, source);
                if (route == null) {
                    throw mistake("listener %s also reads %s, which has no route. Give it one, or name the listener by its id",
                            listener.id(), source);
                }
                Listener other = readers.putIfAbsent(List.of(route, source), listener);
                if (other != null && !other.group().equals(listener.group())) {
                    throw mistake("the groups %s and %s both read %s, but route %s can be for only one. Name the listener by its id",
                            other.group(), listener.group(), source, route);
                }
            }
        }
    }

    private String routeFor(Listener listener, String source) {
        return routeOf.getOrDefault(listener.id(), routeOf.get(source));
    }

    private void attach(Listener listener) {
        String obstacle = listener.isRunning() ? "has started already" : listener.obstacle();
        if (obstacle != null) {
            throw mistake("listener %s cannot go through the gateway, because it %s", listener.id(), obstacle);
        }
        Map<String, Processor> processors = new ConcurrentHashMap<>();
        listener.attach(source -> processors.computeIfAbsent(routeFor(listener, source), route -> processor(listener, route)));
        System.getLogger(Routing.class.getName())
                .log(Level.INFO, "listener {0} of {1} goes through the gateway", listener.id(), listener.sources());
    }

    /** A refused call is repeated, because a message that is handed back again and again uses up its deliveries. */
    private Processor processor(Listener listener, String route) {
        return Processor.builder(client, route)
                .stopWhen(() -> !listener.isRunning()).repeatRefusedCalls().reasons(SpringFailures::reasonOf).build();
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
