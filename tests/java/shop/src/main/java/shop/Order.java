package shop;

/** An order as the typed listeners get it. Its action says what they do with it. */
public record Order(int id, String action) {
}
