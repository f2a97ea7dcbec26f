import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;

/** Allocates, leaks, contends and throws for a moment, to fill a recording. Java 8. */
public class Busy {
  static final List<Object> LEAK = new ArrayList<>();

  static void churn(long until) {
    for (int i = 0; System.nanoTime() < until; i++) {
      Object garbage = new HashMap<>(Collections.singletonMap("key", new byte[2000]));
      synchronized (LEAK) {
        if (i % 500 == 0) LEAK.add(garbage);
        try {
          if (i % 20_000 == 0) Thread.sleep(25);
          if (i % 5_000 == 0) throw new Error("é\t<&>");
        } catch (InterruptedException | Error expected) {
          LEAK.add(expected);
        }
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    long until = System.nanoTime() + 1_200_000_000L;
    Thread other = new Thread(() -> churn(until), "other");
    other.start();
    churn(until);
    other.join();
  }
}
