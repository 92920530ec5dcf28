package shop;

import io.github.dlqgateway.PermanentException;
import io.github.dlqgateway.TransientException;
import io.github.dlqgateway.v1.MessageProto.Reason;
import io.opentelemetry.api.trace.Span;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The handler that tests/testbed/scenariobed steers through standard input. */
public final class Steered {
    private static final BufferedReader COMMANDS = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    private Steered() {
    }

    /** Writes a line in one piece, as UTF-8 in any locale. */
    public static void say(String line) {
        System.out.writeBytes((line + "\n").getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    public static void handle(int attempt, String body, Future<?> leaseLost) throws Exception {
        say("handle " + attempt + " " + Span.current().getSpanContext().getTraceId() + " " + body);
        String command = COMMANDS.readLine();
        switch (command) {
            case "ok" -> { }
            case "fail" -> throw new IllegalStateException("cannot bill", new IOException("ledger is closed"));
            case "permanent" -> throw noDiscount();
            case "wrapped" -> throw new IllegalStateException("cannot bill", noDiscount());
            case "transient" -> throw new TransientException("slow down", Reason.REASON_RATE_LIMITED);
            case "refused" -> get(System.getenv("REFUSED_ADDRESS"), Duration.ofMinutes(1));
            case "timeout" -> get(System.getenv("SILENT_ADDRESS"), Duration.ofMillis(50));
            case "lease" -> {
                leaseLost.get();
                say("lost");
            }
            default -> throw new IllegalArgumentException(command);
        }
    }

    private static PermanentException noDiscount() {
        return new PermanentException("no such discount", Reason.REASON_MISSING_ENTITY);
    }

    private static void get(String address, Duration timeout) throws InterruptedException {
        try {
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + address)).timeout(timeout).build();
            HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.discarding());
        } catch (IOException e) {
            throw new IllegalStateException("cannot bill", e);
        }
    }

    /** Says "stopping" once Spring has told its listeners to stop. */
    public static void announceStop(BooleanSupplier running) {
        new Thread(() -> {
            while (running.getAsBoolean()) {
                java.util.concurrent.locks.LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            }
            say("stopping");
        }).start();
    }
}
