import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/** Writes recordings of a small shop, each with work of its own. Usage: Fleet FOLDER COUNT */
public class Fleet {
  @Name("shop.Request")
  static class Request extends Event {
    String path;
    int status;
  }

  static volatile long sink;

  static void search(int rounds) {
    for (int i = 0; i < rounds; i++) sink += Long.toString(sink + i).hashCode();
  }

  static void pay(int rounds) {
    for (int i = 0; i < rounds; i++) sink = sink * 31 + i;
  }

  static void serve(int host, int number) {
    Request request = new Request();
    request.begin();
    request.path = number % 4 == 0 ? "/pay" : "/search";
    request.status = number % 10 == 0 ? 500 : 200;
    if (number % 4 == 0) pay(100_000 + 5_000 * host);
    else search(20_000);
    if (number == 7) System.gc();
    request.commit();
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    for (int host = 0; host < Integer.parseInt(arguments[1]); host++) {
      try (Recording recording = new Recording()) {
        recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
        recording.enable("jdk.GarbageCollection");
        recording.enable("jdk.GCHeapSummary");
        recording.enable("jdk.GCPhasePause");
        recording.start();
        for (int number = 0; number < 40; number++) serve(host, number);
        recording.stop();
        recording.dump(folder.resolve("host" + host + ".jfr"));
      }
    }
  }
}
