import java.io.IOException;
import java.nio.channels.Selector;

/** One thread sleeps and one waits in native code, for as long as the main one works. */
public class Waiting {
  static volatile int earlyReturns;

  static void doze() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException ignored) {
      // the JVM ends first
    }
  }

  static void poll() {
    try (Selector selector = Selector.open()) {
      while (selector.select() == 0) earlyReturns++;
    } catch (IOException failure) {
      throw new IllegalStateException(failure);
    }
  }

  public static void main(String[] args) throws Exception {
    Contract.start("dozing", Waiting::doze);
    Contract.start("polling", Waiting::poll);
    Thread.sleep(200);
    int before = earlyReturns;
    Split.burn(300);
    System.out.println(earlyReturns - before);
  }
}
