import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import jdk.jfr.consumer.EventStream;

/** Follows a repository. After each test.Tick it makes a file, which the writer waits for. */
public class Follower {
  public static void main(String[] args) throws Exception {
    try (EventStream stream = EventStream.openRepository(Path.of(args[0]))) {
      stream.setStartTime(Instant.EPOCH);
      stream.onEvent("test.Tick", event -> {
        long number = event.getLong("number");
        System.out.print(number + " ");
        try {
          Files.createFile(Path.of("seen-" + number));
        } catch (java.io.IOException twice) {
          System.out.print("again ");
        }
      });
      stream.start();
    }
  }
}
