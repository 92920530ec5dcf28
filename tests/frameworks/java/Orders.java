package shop;

import java.util.concurrent.atomic.AtomicInteger;

/** The handler that every framework calls. It fails an order as often as $FAILURES says. */
public final class Orders {
    private static final AtomicInteger failuresLeft = new AtomicInteger(Integer.parseInt(System.getenv("FAILURES")));

    private Orders() {}

    /** What the handler throws. */
    public static final class NoDiscount extends RuntimeException {
        NoDiscount() {
            super("no discount SPRING26");
        }
    }

    static void handle(String body, String key) {
        if (body.equals("order") && failuresLeft.getAndDecrement() > 0) {
            System.out.println("FAILED " + body + " " + key);
            throw new NoDiscount();
        }
        System.out.println("HANDLED " + body + " " + key);
    }
}
