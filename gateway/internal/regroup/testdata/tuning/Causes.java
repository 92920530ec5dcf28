import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.math.BigDecimal;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Fails in many ways. See ../README.md. */
public class Causes {
    enum Tier { FREE, PRO }

    static class Order {
        String customer;
        String currency;
    }

    static Object fail(String message) {
        throw new IllegalStateException(message);
    }

    static Map<String, Callable<Object>> causes(int port, String[] fields) {
        String name = fields[0], word = fields[1], bad = fields[2], id = fields[3], sentence = fields[5], city = fields[6];
        int number = Integer.parseInt(fields[4]);
        Order order = new Order();
        Map<String, Callable<Object>> found = new LinkedHashMap<>();
        found.put("int", () -> Integer.parseInt(bad));
        found.put("decimal", () -> new BigDecimal("x".repeat(number % 2) + word.replace('e', 'q')));
        found.put("date", () -> LocalDate.parse(word));
        found.put("uuid", () -> UUID.fromString(word));
        found.put("enum", () -> Tier.valueOf(word));
        found.put("zone", () -> ZoneId.of("Europe/" + word));
        found.put("uri", () -> new URI("https://shop.example/" + word + "/a b"));
        found.put("index", () -> new ArrayList<>(List.of(1)).get(number));
        found.put("substring", () -> name.substring(number + 100));
        found.put("cast", () -> (Integer) (Object) word);
        found.put("null customer", () -> order.customer.length());
        found.put("null currency", () -> order.currency.length());
        found.put("stream", () -> new FileInputStream("/nonexistent/" + word + "/" + id + ".xml"));
        found.put("file", () -> Files.readString(Path.of("/nonexistent", word, "invoice.pdf")));
        found.put("duplicate", () -> Set.of(name, name));
        found.put("divide", () -> number / (number - number));
        found.put("customer", () -> fail("Customer " + name + " is blocked"));
        found.put("supplier", () -> fail("Supplier " + name + " is blocked"));
        found.put("route", () -> fail("No route from " + city + " for parcel " + id));
        found.put("comment", () -> fail("Comment rejected [text=\"" + sentence + "\", order=" + number + "]"));
        found.put("late", () -> fail("Order " + id + " was due on " + new Date(number * 1_000_000_000L)));
        for (String constraint : List.of("orders_ibfk_1", "orders_ibfk_2", "uk_email", "uk_phone", "ck_total", "pk_orders")) {
            found.put(constraint, () -> fail("duplicate key value violates unique constraint \"" + constraint + "\" Detail: Key (owner)=(" + name + ") already exists."));
        }
        for (int status : new int[] {401, 403, 500, 503}) {
            found.put("status " + status, () -> new URL("http://127.0.0.1:" + port + "/" + status + "/" + word).openConnection(Proxy.NO_PROXY).getInputStream());
        }
        return found;
    }

    public static void main(String[] args) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(Integer.parseInt(exchange.getRequestURI().getPath().split("/")[1]), -1);
            exchange.close();
        });
        server.start();
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
            causes(server.getAddress().getPort(), line.split("\t")).forEach((cause, run) -> {
                try {
                    run.call();
                } catch (Exception error) {
                    out.println(cause + "\t" + error.getClass().getName() + "\t" + String.valueOf(error.getMessage()).replaceAll("\\s", " "));
                }
            });
        }
        server.stop(0);
    }
}
