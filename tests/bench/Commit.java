import java.nio.file.Path;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;

/** Commits so many events to a file, and prints the nanoseconds for each, once it is compiled. */
public class Commit {
  @Name("bench.Reading")
  @StackTrace(false)
  static class Reading extends Event {
    long sequence;
    long bytes;
    int status;
  }

  static void commit(long count) {
    for (long i = 0; i < count; i++) {
      Reading event = new Reading();
      event.sequence = i;
      event.bytes = i & 0xffff;
      event.status = 200;
      event.commit();
    }
  }

  public static void main(String[] args) throws Exception {
    long count = Long.parseLong(args[0]);
    try (Recording warmUp = new Recording()) {
      warmUp.start();
      for (int i = 0; i < 200; i++) commit(20_000);
    }
    try (Recording recording = new Recording()) {
      recording.start();
      long start = System.nanoTime();
      commit(count);
      System.out.println((double) (System.nanoTime() - start) / count);
      recording.stop();
      recording.dump(Path.of(args[1]));
    }
  }
}
