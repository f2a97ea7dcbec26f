import java.nio.file.Paths;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Records Busy's work in several chunks. With -Dlate=true, one event type comes after the first. Java 8.
 * Usage: Rotating SETTINGS FILE. Without FILE it says "running" and goes on until it is killed.
 */
public class Rotating {
  @Name("demo.Step")
  static class Step extends Event {
    long number;
    String note = "a string that is long enough for the JDK to pool";
  }

  public static void main(String[] arguments) throws Exception {
    if (!Boolean.getBoolean("late")) FlightRecorder.register(Step.class);
    Recording recording = new Recording(Configuration.getConfiguration(arguments[0]));
    recording.start();
    for (int round = 0; round < 3; round++) {
      long until = System.nanoTime() + 60_000_000;
      Thread worker = new Thread(() -> Busy.churn(until), "worker-" + round);
      worker.start();
      Busy.churn(until);
      worker.join();
      Thread.currentThread().setName("main-" + round);
      if (round == 1) System.gc();
      if (round > 0) new Step().commit();
      // Starting a recording ends the chunk.
      try (Recording rotation = new Recording()) {
        rotation.start();
      }
    }
    if (arguments.length > 1) {
      recording.stop();
      recording.dump(Paths.get(arguments[1]));
      return;
    }
    System.out.println("running");
    for (long number = 1; ; number++) {
      Step step = new Step();
      step.number = number;
      step.commit();
      if (number % 1_000 == 0) Thread.sleep(20);
    }
  }
}
