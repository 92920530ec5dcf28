import java.io.*;
import java.math.BigDecimal;
import java.nio.charset.*;
import java.nio.file.*;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.*;

/** Fails in many ways. See ../README.md. */
public class Causes {
    record Parcel(String owner, int grams) {}

    static Object fail(Exception error) throws Exception {
        throw error;
    }

    static Map<String, Callable<Object>> causes(String[] fields) {
        String name = fields[0], word = fields[1], bad = fields[2], id = fields[3], sentence = fields[5], city = fields[6];
        int number = Integer.parseInt(fields[4]);
        Map<String, Callable<Object>> found = new LinkedHashMap<>();
        found.put("long radix", () -> Long.parseLong(word + "z", 16));
        found.put("byte", () -> Byte.parseByte(String.valueOf(number + 200)));
        found.put("old date", () -> new SimpleDateFormat("yyyy-MM-dd").parse(sentence));
        found.put("number format", () -> NumberFormat.getInstance(Locale.US).parse(word));
        found.put("month", () -> LocalDate.of(2026, number + 12, 1));
        found.put("day", () -> LocalDate.of(2026, 1, number + 31));
        found.put("pattern date", () -> LocalDate.parse(city, DateTimeFormatter.ofPattern("dd/MM/yyyy")));
        found.put("duration", () -> Duration.parse(bad));
        found.put("charset", () -> Charset.forName(word));
        found.put("digest", () -> MessageDigest.getInstance(word.toUpperCase()));
        found.put("base64", () -> Base64.getDecoder().decode(word + "!"));
        found.put("regex", () -> Pattern.compile("[" + word));
        found.put("rounding", () -> new BigDecimal(number + ".005").setScale(2));
        found.put("to map", () -> Stream.of(name, name).collect(Collectors.toMap(key -> key, String::length)));
        found.put("array", () -> (new int[1])[number]);
        found.put("optional", () -> Optional.empty().get());
        found.put("format", () -> String.format("%d", name));
        found.put("directory", () -> Files.list(Path.of("/nonexistent", id)));
        found.put("null map", () -> new HashMap<String, Integer>().get(word) + 1);
        found.put("parcel", () -> fail(new IllegalArgumentException("Too heavy: " + new Parcel(name, number))));
        found.put("lock", () -> fail(new ConcurrentModificationException("Row was updated by another transaction: [com.shop.Order#" + id + "]")));
        found.put("branch", () -> fail(new IllegalStateException("The branch in " + city + " is closed until " + LocalDate.ofEpochDay(20_000 + number))));
        found.put("approver", () -> fail(new SecurityException("User " + name + " lacks the role APPROVER")));
        found.put("auditor", () -> fail(new SecurityException("User " + name + " lacks the role AUDITOR")));
        for (String key : List.of("users.email", "users.phone")) {
            found.put(key, () -> fail(new SQLException("Duplicate entry '" + name + "' for key '" + key + "'")));
        }
        return found;
    }

    public static void main(String[] args) throws IOException {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
            causes(line.split("\t")).forEach((cause, run) -> {
                try {
                    run.call();
                } catch (Exception error) {
                    out.println(cause + "\t" + error.getClass().getName() + "\t" + String.valueOf(error.getMessage()).replaceAll("\\s", " "));
                }
            });
        }
    }
}
