import java.util.Random;

/** Does two kinds of work, each in a span of span_agent.c. */
public class Spans {
  static volatile Object result;

  static native long begin(long id);

  static native void end(long id, long start, String name);

  static void inSpan(long id, String name, Runnable work) {
    long start = begin(id);
    for (long until = System.nanoTime() + 400_000_000; System.nanoTime() < until; ) work.run();
    end(id, start, name);
  }

  static void sortNumbers() {
    result = new Random().ints(5000).sorted().toArray();
  }

  static void formatNumbers() {
    result = String.format("%,d", new Random().nextLong());
  }

  public static void main(String[] arguments) {
    inSpan(1, "sort", Spans::sortNumbers);
    inSpan(2, "format", Spans::formatNumbers);
  }
}
