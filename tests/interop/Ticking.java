import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Numbers events through flushes and rotations. It goes on only when a line of its input shows that
 * a follower has seen the last event. Usage: Ticking FILE, or Ticking halt to die after one flush.
 */
public class Ticking {
  @Name("demo.Tick")
  static class Tick extends Event {
    long number;
    String note = "a string that is long enough for the JDK to pool";
  }

  static final BufferedReader FOLLOWER = new BufferedReader(new InputStreamReader(System.in));
  static long ticks;

  static void tick(int count) {
    for (int i = 0; i < count; i++) {
      Tick tick = new Tick();
      tick.number = ++ticks;
      tick.commit();
    }
  }

  static void awaitFollower() throws Exception {
    while (!FOLLOWER.readLine().contains("\"number\":" + ticks + ",")) {}
  }

  public static void main(String[] arguments) throws Exception {
    Recording recording = new Recording();
    recording.start();
    tick(100);
    awaitFollower();
    if (arguments[0].equals("halt")) Runtime.getRuntime().halt(0);
    recording.setDestination(Path.of(arguments[0]));
    tick(100);
    awaitFollower();
    for (int round = 0; round < 3; round++) {
      tick(100);
      // Starting a recording ends the chunk, and so does stopping it.
      try (Recording rotation = new Recording()) {
        rotation.start();
        tick(100);
      }
    }
    awaitFollower();
    tick(100);
  }
}
