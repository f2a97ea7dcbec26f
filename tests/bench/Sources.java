import java.nio.file.Files;
import java.nio.file.Path;

/** Writes classes that keep javac busy, and lists them. Usage: Sources LIST COUNT */
public class Sources {
  static final String TEMPLATE = """
      package shop;

      import java.util.*;
      import java.util.function.*;
      import java.util.stream.*;

      public class Stock#<K extends Comparable<K>> {
        sealed interface Move permits In, Out {}
        record In(String item, int count) implements Move {}
        record Out(String item, int count, Optional<String> reason) implements Move {}
        enum State { NEW, OPEN, CLOSED }

        private final Map<K, List<Move>> moves = new TreeMap<>();

        static int change(Move move) {
          return switch (move) {
            case In(String item, int count) when item.isEmpty() -> count - #;
            case In in -> in.count();
            case Out(String item, int count, Optional<String> reason) ->
                -count * reason.map(String::length).orElse(1);
          };
        }

        public Map<K, Integer> totals(Predicate<? super K> wanted) {
          return moves.entrySet().stream()
              .filter(entry -> wanted.test(entry.getKey()))
              .collect(Collectors.toMap(Map.Entry::getKey,
                  entry -> entry.getValue().stream().mapToInt(Stock#::change).sum()));
        }

        public String report(Stock@<K> other, State state) {
          StringBuilder text = new StringBuilder();
          for (var entry : other.totals(moves::containsKey).entrySet()) {
            try {
              switch (state) {
                case NEW -> text.append(entry.getKey() + ": " + entry.getValue());
                case OPEN -> text.append(String.format("%s %d", entry.getKey(), 100 / entry.getValue()));
                default -> text.setLength(0);
              }
            } catch (ArithmeticException | IllegalStateException failure) {
              text.append(failure.getMessage());
            } finally {
              text.append(';');
            }
          }
          return text.toString();
        }
      }
      """;

  public static void main(String[] arguments) throws Exception {
    int classes = Integer.parseInt(arguments[1]);
    Path list = Path.of(arguments[0]).toAbsolutePath();
    Path folder = Files.createDirectories(list.resolveSibling("shop" + classes));
    StringBuilder names = new StringBuilder();
    for (int i = 0; i < classes; i++) {
      Path file = folder.resolve("Stock" + i + ".java");
      Files.writeString(file, TEMPLATE.replace("#", "" + i).replace("@", "" + (i + 1) % classes));
      names.append('"').append(file).append("\"\n");
    }
    Files.writeString(list, names);
  }
}
