package io.github.dlqgateway;

import io.github.dlqgateway.v1.MessageProto;
import io.github.dlqgateway.v1.MessageProto.Reason;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Stream;

/** A handler's exception as the gateway takes it. */
record HandlerFailure(MessageProto.Error error, Reason reason) {
    private static final int MAX_CAUSES = 16;
    /** The gateway keeps no more than this of any part of an error. */
    private static final int MAX_TEXT = 32 << 10;

    /**
     * Describes an exception with its causes.
     *
     * @param lastResort gives the reason of an exception that says nothing else, or {@code REASON_UNSPECIFIED}
     */
    static HandlerFailure of(Throwable thrown, Function<Throwable, Reason> lastResort) {
        MessageProto.Error.Builder error = MessageProto.Error.newBuilder().setType(nameOf(thrown));
        try {
            List<Throwable> chain = chainOf(thrown);
            Reason reason = Stream.of(HandlerFailure::declaredReason, HandlerFailure::networkReason, lastResort)
                    .flatMap(rule -> chain.stream().map(rule))
                    .filter(found -> found != Reason.REASON_UNSPECIFIED)
                    .findFirst().orElse(Reason.REASON_UNSPECIFIED);
            error.setType(nameOf(chain.get(0))).setMessage(fit(messageOf(chain))).setStack(fit(stackOf(chain.get(0))));
            return new HandlerFailure(error.build(), reason);
        } catch (RuntimeException | StackOverflowError e) {
            // An exception whose own methods fail must still be reported.
            return new HandlerFailure(error.build(), Reason.REASON_UNSPECIFIED);
        }
    }

    private static List<Throwable> chainOf(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = thrown; link != null && chain.size() < MAX_CAUSES && seen.add(link); link = link.getCause()) {
            boolean wrapper = link instanceof CompletionException || link instanceof ExecutionException
                    || link instanceof UndeclaredThrowableException;
            if (!wrapper || !chain.isEmpty()) {
                chain.add(link);
            }
        }
        return chain.isEmpty() ? List.of(thrown) : chain;
    }

    private static String nameOf(Throwable link) {
        Class<?> type = link.getClass();
        return (type.isAnonymousClass() ? type.getSuperclass() : type).getSimpleName();
    }

    private static String messageOf(List<Throwable> chain) {
        StringBuilder text = new StringBuilder();
        for (Throwable link : chain) {
            String message = link.getMessage();
            if (message == null || message.isEmpty()) {
                message = nameOf(link);
            }
            if (text.indexOf(message) < 0) {
                text.append(text.isEmpty() ? "" : ": ").append(message);
            }
        }
        return text.toString();
    }

    private static String stackOf(Throwable thrown) {
        StringWriter text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    /** Going through UTF-8 replaces half of a surrogate pair, which protobuf would warn about. */
    private static String fit(String text) {
        return new String(text.substring(0, Math.min(text.length(), MAX_TEXT)).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
    }

    private static Reason declaredReason(Throwable link) {
        if (link instanceof PermanentException permanent) {
            return permanent.reason();
        }
        return link instanceof TransientException passing ? passing.reason() : Reason.REASON_UNSPECIFIED;
    }

    private static Reason networkReason(Throwable link) {
        Status.Code code = link instanceof StatusRuntimeException || link instanceof StatusException
                ? Status.fromThrowable(link).getCode() : Status.Code.OK;
        if (code == Status.Code.DEADLINE_EXCEEDED || isTimeout(link.getClass())) {
            return Reason.REASON_TIMEOUT;
        }
        // SQL states of class 08 are connection errors.
        boolean unreachable = code == Status.Code.UNAVAILABLE
                || link instanceof SocketException || link instanceof UnknownHostException || link instanceof UnresolvedAddressException
                || link instanceof SQLTransientConnectionException
                || link instanceof SQLException sql && sql.getSQLState() != null && sql.getSQLState().startsWith("08");
        return unreachable ? Reason.REASON_DEPENDENCY_UNAVAILABLE : Reason.REASON_UNSPECIFIED;
    }

    /** Timeouts have no common parent in Java, but the JDK and most libraries name them alike. */
    private static boolean isTimeout(Class<?> type) {
        return type != null && (type.getSimpleName().endsWith("TimeoutException") || isTimeout(type.getSuperclass()));
    }
}
