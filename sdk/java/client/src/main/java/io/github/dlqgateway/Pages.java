package io.github.dlqgateway;

import com.google.protobuf.Message;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** Follows the page tokens of a list. */
public final class Pages {
    private Pages() {
    }

    /**
     * Returns the items of every page of any call that has a page token.
     *
     * @param items reads the items of one response
     */
    public static <Q extends Message, A extends Message, T> Iterable<T> of(Q first, Function<Q, A> call, Function<A, List<T>> items) {
        return () -> new Iterator<>() {
            /** This is null after the last page. */
            private Q request = first;
            private Iterator<T> page = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                // A page of a search can be empty and still have a next one.
                while (!page.hasNext() && request != null) {
                    A response = GatewayException.calling(() -> call.apply(request));
                    page = items.apply(response).iterator();
                    request = following(request, response);
                }
                return page.hasNext();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return page.next();
            }
        };
    }

    @SuppressWarnings("unchecked")
    private static <Q extends Message> Q following(Q request, Message response) {
        Object token = response.getField(response.getDescriptorForType().findFieldByName("next_page_token"));
        if ("".equals(token)) {
            return null;
        }
        return (Q) request.toBuilder().setField(request.getDescriptorForType().findFieldByName("page_token"), token).build();
    }
}
