import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Records the benchmark's inputs: samples, allocations, contended locks and string events, on
 * thousands of stacks 20 to 60 frames deep. Usage: Workload FILE MEGABYTES, where 0 means one chunk.
 */
public class Workload {
  static final int STACKS = 4_600;
  static final int REQUESTS_PER_CHUNK = 70_000;
  static final Object LOCK = new Object();
  static volatile Object garbage;

  @Name("bench.Request")
  static class Request extends Event {
    String path;
    int status;
  }

  static void serve(long route) {
    Request request = new Request();
    request.begin();
    garbage = new byte[256 + (int) (route & 4095)];
    synchronized (LOCK) {
      long sum = route;
      for (int i = 0; i < 2_000; i++) sum = sum * 31 + (sum >>> 7);
      request.status = 200 + (int) (sum & 3);
    }
    request.path = "/orders/" + Long.toString(System.nanoTime() % 1_000_000, 36);
    request.commit();
  }

  // The route's bits choose the calls, so each route has a stack of its own.
  static void route(long route, int depth) {
    if (depth == 0) serve(route);
    else if ((route & 3) == 0) parse(route >>> 2, depth - 1);
    else if ((route & 3) == 1) check(route >>> 2, depth - 1);
    else if ((route & 3) == 2) load(route >>> 2, depth - 1);
    else store(route >>> 2, depth - 1);
  }

  static void parse(long route, int depth) { route(route, depth); }
  static void check(long route, int depth) { route(route, depth); }
  static void load(long route, int depth) { route(route, depth); }
  static void store(long route, int depth) { route(route, depth); }

  static void serveMany(SplittableRandom random) {
    for (int i = 0; i < REQUESTS_PER_CHUNK / 2; i++) {
      long route = new SplittableRandom(random.nextInt(STACKS)).nextLong();
      route(route, 9 + (int) (route >>> 59) % 20);
    }
  }

  public static void main(String[] arguments) throws Exception {
    long size = Long.parseLong(arguments[1]) * 1_000_000;
    SplittableRandom random = new SplittableRandom(1);
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.enable("jdk.JavaMonitorEnter").withThreshold(Duration.ofNanos(20_000));
      recording.enable("jdk.ObjectAllocationSample").with("throttle", "10000/s");
      recording.start();
      do {
        SplittableRandom split = random.split();
        Thread other = new Thread(() -> serveMany(split), "worker");
        other.start();
        serveMany(random);
        other.join();
        if (size == 0) break;
        // Starting a recording ends the chunk.
        try (Recording rotation = new Recording()) {
          rotation.start();
        }
      } while (recording.getSize() < size);
      recording.stop();
      recording.dump(Path.of(arguments[0]));
    }
  }
}
